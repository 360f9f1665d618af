// Package fleet writes the benchmark repository: many targets that each deploy
// a dozen of 60 services to one of 3 environments and 8 regions.
package fleet

import (
	"embed"
	"encoding/base64"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// DefaultSeed is the seed of the published figures.
const DefaultSeed = 1

const (
	services          = 60
	servicesPerTarget = 12
	regions           = 8
	settingsPerArea   = 40
)

var (
	environments = []string{"dev", "staging", "prod"}
	areas        = []string{"dns", "logging", "metrics", "network", "storage", "backup", "policy", "ingress"}

	//go:embed template
	template embed.FS
)

// Write creates the repository in dir. The seed decides which services each target runs.
func Write(dir string, targets int, seed uint64) error {
	return write(dir, files(targets, rand.New(rand.NewPCG(seed, 0))))
}

func write(dir string, texts map[string]string) error {
	components, err := fs.Sub(template, "template")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, components); err != nil {
		return err
	}
	for name, text := range texts {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func files(targets int, rng *rand.Rand) map[string]string {
	f := map[string]string{}
	class := func(name, text string) {
		f["inventory/classes/"+strings.ReplaceAll(name, ".", "/")+".yml"] = text
	}
	class("common", fmt.Sprintf(common, "platform."+strings.Join(areas, ", platform.")))
	for _, area := range areas {
		class("platform."+area, areaClass(area))
	}
	for i, env := range environments {
		class("env."+env, fmt.Sprintf(envClass, env, i+1))
	}
	for i := range regions {
		class(fmt.Sprintf("region.r%d", i), fmt.Sprintf(regionClass, i))
	}
	for i := range services {
		name := fmt.Sprintf("svc%02d", i)
		class("service."+name, fmt.Sprintf(serviceClass, name, 8000+i, i))
		for _, env := range environments {
			secret := base64.StdEncoding.EncodeToString([]byte(name + "-" + env + "-password"))
			f["refs/"+env+"/"+name] = "data: " + secret + "\nencoding: original\ntype: base64\n"
		}
	}
	for i := range targets {
		classes := []string{"common", "env." + environments[i%len(environments)], fmt.Sprintf("region.r%d", i%regions)}
		picked := rng.Perm(services)[:servicesPerTarget]
		for _, s := range picked {
			classes = append(classes, fmt.Sprintf("service.svc%02d", s))
		}
		name := fmt.Sprintf("t%04d", i)
		f["inventory/targets/"+name+".yml"] = fmt.Sprintf(target, strings.Join(classes, ", "), name, picked[0], 2+rng.IntN(9))
	}
	return f
}

func areaClass(area string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "parameters:\n  platform:\n    %s:\n", area)
	for i := range settingsPerArea {
		value := [...]string{fmt.Sprint(300 + i), "true", area + "-${region}.${domain}", "[a, b, c]"}[i%4]
		fmt.Fprintf(&b, "      setting_%d: %s\n", i, value)
	}
	return b.String()
}

const common = `classes: [%s]
parameters:
  namespace: ${target_name}-${environment}
  domain: ${environment}.example.com
  registry: registry.example.com/${region}
  labels:
    environment: ${environment}
    region: ${region}
  tolerations:
    - {key: fleet, operator: Exists}
  defaults:
    resources:
      requests: {cpu: 100m, memory: 128Mi}
      limits: {cpu: "1", memory: 512Mi}
    probes:
      live: {periodSeconds: 10, failureThreshold: 3}
      ready: {periodSeconds: 5, initialDelaySeconds: 2}
  kapitan:
    vars:
      target: ${target_name}
    labels:
      env: ${environment}
    compile:
      - input_type: jsonnet
        input_paths: [components/namespace.jsonnet, components/services.jsonnet]
        output_path: manifests
        output_type: yaml
      - input_type: jsonnet
        input_paths: [components/dns.jsonnet]
        output_path: terraform
        output_type: json
`

const envClass = `parameters:
  environment: %[1]s
  default_replicas: %[2]d
  tolerations:
    - {key: %[1]s, operator: Exists}
  defaults:
    resources:
      requests: {cpu: %[2]d00m}
`

const regionClass = `parameters:
  region: region-%[1]d
  platform:
    network:
      setting_0: 10.%[1]d.0.0/16
`

const serviceClass = `parameters:
  services:
    %[1]s:
      version: 1.%[3]d.0
      image: ${registry}/%[1]s:${services:%[1]s:version}
      host: %[1]s.${region}.${domain}
      replicas: ${default_replicas}
      args: [--listen, ":%[2]d", "--config=/etc/%[1]s/app.properties"]
      ports: {http: %[2]d, metrics: 9090}
      labels: {team: team-%[3]d, version: "${services:%[1]s:version}"}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
        example.com/runbook: Read the runbook of %[1]s before restarting it in ${environment}, and tell the team that is on call in ${region}.
      resources: ${defaults:resources}
      probes: ${defaults:probes}
      env:
        PORT: ${services:%[1]s:ports:http}
        PUBLIC_URL: https://${services:%[1]s:host}
        LOG_ENDPOINT: ${platform:logging:setting_2}
        METRICS_ENDPOINT: ${platform:metrics:setting_6}
        ENVIRONMENT: ${environment}
        DEBUG: "false"
      config:
        database.host: db-%[1]s.${domain}
        database.pool: 20
        cache.ttl: ${platform:storage:setting_4}
        feature.tracing: ${platform:metrics:setting_1}
      secrets:
        password: ?{base64:${environment}/%[1]s}
`

const target = `classes: [%s]
parameters:
  target_name: %s
  services:
    svc%02d:
      replicas: %d
      resources:
        limits: {memory: 2Gi}
`
