local kap = import 'lib/kapitan.libjsonnet';
local app = kap.inventory().parameters.app;
local labels = { 'app.kubernetes.io/name': app.name };

// Each key becomes a file.
{
  deployment: {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: app.name, namespace: app.namespace, labels: labels },
    spec: {
      replicas: app.replicas,
      selector: { matchLabels: labels },
      template: {
        metadata: { labels: labels },
        spec: { containers: [{ name: app.name, image: app.image }] },
      },
    },
  },
}
