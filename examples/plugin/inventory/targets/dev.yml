parameters:
  credentials:
    api-token: ?{home:shop/api-token}
    session-key: ?{home:shop/session-key||random}
  kapitan:
    vars:
      target: dev
    compile:
      - input_type: jsonnet
        input_paths: [components/secret.jsonnet]
        output_path: .
        output_type: yaml
