package fetch

import (
	"net/http"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/proc/proctest"
)

func chartYAML(version string) string { return "apiVersion: v2\nname: web\nversion: " + version + "\n" }

func chartRepository(t *testing.T) (url string) {
	proctest.Need(t, "helm")
	for _, variable := range []string{"HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"} {
		t.Setenv(variable, t.TempDir())
	}
	served := map[string][]byte{"/index.yaml": []byte(`apiVersion: v1
entries:
  web:
  - {apiVersion: v2, name: web, version: 2.0.0, urls: [web-2.0.0.tgz]}
  - {apiVersion: v2, name: web, version: 1.0.0, urls: [web-1.0.0.tgz]}
`)}
	for _, version := range []string{"1.0.0", "2.0.0"} {
		served["/web-"+version+".tgz"] = tgzOf(t, "web/Chart.yaml="+chartYAML(version), "web/.helmignore=")
	}
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if body, ok := served[r.URL.Path]; ok {
			_, _ = w.Write(body)
		} else {
			http.NotFound(w, r)
		}
	})
}

func TestHelmPullsAndSkipsAnExistingChart(t *testing.T) {
	url := chartRepository(t)
	const list = `
- {type: helm, source: "%[1]s", chart_name: web, version: 1.0.0, output_path: pinned}
- {type: helm, source: "%[1]s", chart_name: web, output_path: latest}`
	p := newProject(t)
	p.write("latest/mine", "")
	must(t, p.fetch(list, url))
	want := contents{"pinned/Chart.yaml": chartYAML("1.0.0"), "pinned/.helmignore": "", "latest/mine": ""}
	p.want(want)

	p.Force = true
	must(t, p.fetch(list, url))
	want["latest/Chart.yaml"], want["latest/.helmignore"] = chartYAML("2.0.0"), ""
	p.want(want)
}

func TestHelmFailures(t *testing.T) {
	url := strings.Replace(chartRepository(t), "//", "//me:hunter2@", 1)
	p := newProject(t)
	err := p.fetch(`[{type: helm, source: "%s", chart_name: web, version: 3.0.0, output_path: out}]`, url)
	wantError(t, err, "cannot fetch web from http://127.0.0.1", "helm pull failed", `version "3.0.0" not found`)
	if strings.Contains(shown(err), "hunter2") {
		t.Errorf("the password is shown:\n%s", shown(err))
	}
	wantError(t, p.fetch(`[{type: helm, source: "%s", chart_name: --help, output_path: out}]`, url), `"--help" not found`)
	wantError(t, p.fetch(`[{type: helm, source: "%s", chart_name: web, helm_path: tools/helm, output_path: out}]`, url), "install Helm")
	p.want(contents{})
}
