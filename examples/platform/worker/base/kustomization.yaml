resources:
  - redis.yaml
  - worker.yaml
vars:
  - name: REDIS_PORT
    objref: {apiVersion: v1, kind: Service, name: redis}
    fieldref: {fieldpath: spec.ports.0.port}
