classes: [shop, base]
parameters:
  domain: example.com
