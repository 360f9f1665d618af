package loader_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/inventory/loader"
)

// fleet returns an inventory of about a thousand values and three hundred references a target.
func fleet(targets int, stageClass, extra string) map[string]string {
	files := map[string]string{
		"classes/stage/prod.yml": "parameters: {replicas: 3, defaults: {resources: {requests: {cpu: 300m}}}}",
	}
	common := "exports: {domain: '${domain}'}\nparameters:\n  stage: prod\n  domain: ${_reclass_:name:short}.${stage}.example\n" +
		"  defaults: {resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: '1', memory: 512Mi}}}\n" +
		"  kapitan: {compile: [{input_type: jsonnet, input_paths: [main.jsonnet], output_path: out}]}\n  platform:\n"
	for i := range 100 {
		common += fmt.Sprintf("    part%d: {port: %[1]d, zones: [a, b, c], url: 'part%[1]d.${domain}'}\n", i)
	}
	files["classes/common.yml"] = common
	for i := range 60 {
		files[fmt.Sprintf("classes/service/s%d.yml", i)] = strings.ReplaceAll(`parameters:
  services:
    NAME:
      version: 1.1.0
      image: registry.${domain}/NAME:${services:NAME:version}
      replicas: ${replicas}
      args: [--listen, ':8001', --verbose]
      ports: {http: 8001, metrics: 9090}
      labels: {team: core, version: '${services:NAME:version}', stage: '${stage}'}
      resources: ${defaults:resources}
      env: {PORT: '${services:NAME:ports:http}', LOG: '${platform:part2:url}', METRICS: '${platform:part60:url}', DEBUG: 'false'}
      config: {host: 'db-NAME.${domain}', pool: 20, ttl: '${platform:part4:port}', password: '?{base64:${stage}/NAME}'}
`, "NAME", fmt.Sprint("s", i))
	}
	for i := range targets {
		classes := "common, '" + stageClass + "'"
		for j := range 12 {
			classes += fmt.Sprintf(", service.s%d", (i+5*j)%60)
		}
		files[fmt.Sprintf("targets/t%d.yml", i)] = fmt.Sprintf("classes: [%s]\nparameters: {services: {s%d: {resources: {limits: {memory: 2Gi}}}}, %s}", classes, i%60, extra)
	}
	return files
}

func BenchmarkLoad(b *testing.B) {
	for name, files := range map[string]map[string]string{
		"plain":                   fleet(200, "stage.prod", ""),
		"reference in class name": fleet(200, "stage.${stage}", ""),
		"query":                   fleet(200, "stage.prod", "peers: '$[ exports:domain ]'"),
	} {
		b.Run(name, func(b *testing.B) {
			inv := open(b, files, loader.Options{})
			names := inv.Names()
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if _, err := inv.Load(b.Context(), names[i%len(names)]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkOpen(b *testing.B) {
	dir := write(b, fleet(2000, "stage.prod", ""))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := loader.Open(loader.Options{Dir: dir}); err != nil {
			b.Fatal(err)
		}
	}
}
