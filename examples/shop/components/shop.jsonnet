local kap = import 'lib/kapitan.libjsonnet';
local p = kap.inventory().parameters;

local labels = { 'app.kubernetes.io/name': 'shop' };
local metadata = { name: 'shop', namespace: p.namespace, labels: labels };

{
  deployment: {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: metadata,
    spec: {
      replicas: p.shop.replicas,
      selector: { matchLabels: labels },
      template: {
        metadata: { labels: labels },
        spec: {
          containers: [{
            name: 'shop',
            image: p.shop.image,
            ports: [{ containerPort: p.shop.port }],
            env: [{ name: name, value: p.shop.env[name] } for name in std.objectFields(p.shop.env)],
            envFrom: [{ secretRef: { name: 'shop' } }],
          }],
        },
      },
    },
  },

  service: {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: metadata,
    spec: { selector: labels, ports: [{ port: 80, targetPort: p.shop.port }] },
  },

  secret: {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: metadata,
    stringData: p.shop.secrets,
  },
}
