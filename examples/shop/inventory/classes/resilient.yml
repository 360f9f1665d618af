parameters:
  shop:
    replicas: ${zones}
