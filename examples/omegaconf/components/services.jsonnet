local kapitan = import 'lib/kapitan.libjsonnet';

{ services: kapitan.inventory().parameters.services }
