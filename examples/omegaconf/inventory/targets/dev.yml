classes: [shop, base]
