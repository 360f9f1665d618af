parameters:
  services:
    web: "${merge:${service},{port: 80}}"
    worker: "${merge:${service},{command: 'work --home ${escape:HOME}'}}"
