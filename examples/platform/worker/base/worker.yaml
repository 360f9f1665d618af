apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  replicas: 1
  selector:
    matchLabels:
      app: worker
  template:
    metadata:
      labels:
        app: worker
    spec:
      containers:
        - name: worker
          image: registry.example.com/worker:1.4
          env:
            - name: REDIS_PORT
              value: "$(REDIS_PORT)"
            # The release pipeline replaces this placeholder after the compile.
            - name: CANARY
              value: "++canary++"
