classes: [shop]
parameters:
  environment: dev
  shop:
    env:
      DEBUG: "true"
