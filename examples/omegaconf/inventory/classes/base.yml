parameters:
  stage: ${_kapitan_.name.short}
  # Each service starts from this. The backslash puts the name off until the copy stands under its own key.
  service:
    name: \${parentkey:}
    port: 8080
    replicas: ${ifelse:${equal:${stage},prod},3,1}
    url: \${.name}.${oc.select:domain,internal}:${.port}
  kapitan:
    compile:
      - input_type: jsonnet
        input_paths: [components/services.jsonnet]
        output_path: .
