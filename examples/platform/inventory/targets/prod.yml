classes: [platform]
parameters:
  replicas: 3
