classes: [app]
parameters:
  environment: prod
  app:
    replicas: 3
