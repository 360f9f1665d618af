parameters:
  namespace: shop-${environment}
  kapitan:
    vars:
      target: ${_reclass_:name:full}
    labels:
      env: ${environment}
