# A class holds parameters that targets share. A target's own parameters win.
parameters:
  app:
    name: hello
    namespace: hello-${environment}
    replicas: 1
    # KAPITAN_VAR_image_tag, or else the default in refs/image_tag.
    image: nginx:?{env:image_tag}
  kapitan:
    labels:
      env: ${environment}
    compile:
      - input_type: jsonnet
        input_paths: [components/app.jsonnet]
        output_path: manifests
        output_type: yaml
