classes: [shop, resilient]
parameters:
  environment: prod
  zones: 3
  shop:
    env:
      PUBLIC_URL: https://shop.example.com
