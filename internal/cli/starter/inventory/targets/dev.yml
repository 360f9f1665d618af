classes: [app]
parameters:
  environment: dev
