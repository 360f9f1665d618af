classes: [shop, resilient]
parameters:
  environment: staging
  zones: 2
