local p = (import 'lib/kapitan.libjsonnet').inventory().parameters;

{
  secret: {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'shop' },
    stringData: p.credentials,
  },
}
