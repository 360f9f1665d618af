classes: [platform]
parameters:
  replicas: 1
