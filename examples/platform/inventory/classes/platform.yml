parameters:
  environment: ${_reclass_:name:short}
  commit: ?{env:commit}

  kapitan:
    compile:
      - name: web
        input_type: helm
        input_paths: [charts/web]
        output_path: .
        helm_params:
          name: web
          namespace: ${environment}
        helm_values:
          replicas: ${replicas}
          commit: ${commit}
          account: "04180902"
          priority: "10"
          scrape: "true"

      - name: worker
        input_type: kustomize
        input_paths: ["worker/overlays/${environment}"]
        output_path: worker
        namespace: ${environment}
        patches:
          commit:
            target: {kind: Deployment, name: worker}
            patch:
              - op: add
                path: /metadata/labels
                value:
                  commit: ${commit}
