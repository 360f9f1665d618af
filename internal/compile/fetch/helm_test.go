package fetch

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/proc/proctest"
	"github.com/purser-dev/purser/pkg/compile"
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
		served["/web-"+version+".tgz"] = tgzOf(t, "web/Chart.yaml="+chartYAML(version), "web/.helmignore=", "web/templates/"+version+"=")
	}
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if body, ok := served[r.URL.Path]; ok {
			_, _ = w.Write(body)
		} else {
			http.NotFound(w, r)
		}
	})
}

const webChart = `[{type: helm, source: "%s", chart_name: web, version: "%s", output_path: web}]`

func chartFiles(version string) contents {
	return contents{"web/Chart.yaml": chartYAML(version), "web/.helmignore": "", "web/templates/" + version: "", "web/mine": ""}
}

func TestChartFollowsItsVersion(t *testing.T) {
	url, p := chartRepository(t), newProject(t)
	p.write("web/mine", "")
	must(t, p.fetch(webChart, url, "1.0.0"))
	p.want(chartFiles("1.0.0"))
	wantError(t, p.compile(webChart, url, "2.0.0"), `purser.lock has web with version "1.0.0", and the inventory asks for "2.0.0"`, "--fetch")
	must(t, p.fetch(webChart, url, "2.0.0"))
	p.want(chartFiles("2.0.0"))

	// A chart that was fetched before there was a lock.
	p.remove("purser.lock")
	p.CacheDir = ""
	must(t, p.fetch(webChart, url, "1.0.0"))
	p.want(chartFiles("1.0.0"))
}

func TestChartOfAnotherVersionThanTheLockIsReplaced(t *testing.T) {
	url, stale, fresh := chartRepository(t), newProject(t), newProject(t)
	stale.write("web/mine", "")
	must(t, stale.fetch(webChart, url, "1.0.0"))
	must(t, fresh.fetch(webChart, url, "2.0.0"))
	stale.write("purser.lock", fresh.lock())
	stale.CacheDir = fresh.CacheDir
	wantError(t, stale.compile(webChart, url, "2.0.0"), "web holds version 1.0.0", "--fetch")
	must(t, stale.fetch(webChart, url, "2.0.0"))
	stale.want(chartFiles("2.0.0"))
}

func TestTwoVersionsCannotShareAFolder(t *testing.T) {
	const both = `[{type: helm, source: "%[1]s", chart_name: web, version: 1.0.0, output_path: web},
  {type: helm, source: "%[1]s", chart_name: web, version: 2.0.0, output_path: web}]`
	wantError(t, newProject(t).fetch(both, chartRepository(t)), "this dependency has no effect")
}

func TestChartWithoutAVersionStaysUntilForced(t *testing.T) {
	url, p := chartRepository(t), newProject(t)
	p.CacheDir = ""
	p.write("web/mine", "")
	p.write("web/Chart.yaml", chartYAML("1.0.0"))
	must(t, p.fetch(webChart, url, ""))
	p.remove("web/Chart.yaml")
	must(t, p.fetch(webChart, url, ""))
	p.want(chartFiles("1.0.0"))
	p.Fetch = compile.FetchAfresh
	must(t, p.fetch(webChart, url, ""))
	p.want(chartFiles("2.0.0"))
}

func TestHelmGetsItsPasswordInAFile(t *testing.T) {
	repository := proxyTo(strings.TrimPrefix(chartRepository(t), "http://"))
	url := serve(t, needsPassword(repository))
	arguments := recordArguments(t, "helm")
	p := newProject(t)
	p.write("web/mine", "")
	must(t, p.fetch(webChart, withLogin(url), "1.0.0"))
	p.want(chartFiles("1.0.0"))
	wantNoPassword(t, arguments(), p.lock())
}

func TestChartInARegistry(t *testing.T) {
	chartRepository(t)
	host := startRegistry(t)
	archive := filepath.Join(t.TempDir(), "web-1.0.0.tgz")
	writeFile(t, archive, string(tgzOf(t, "web/Chart.yaml="+chartYAML("1.0.0"))))
	if output, err := exec.Command("helm", "push", "--plain-http", archive, "oci://"+host+"/charts").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	const list = `[{type: helm, source: "%s", chart_name: web, version: 1.0.0, insecure: true, output_path: web}]`
	p := newProject(t)
	wantError(t, p.fetch(list, "oci://"+host+"/charts"), "such as oci://"+host+"/charts/web")
	front := withLogin(serve(t, needsPassword(proxyTo(host))))
	must(t, p.fetch(list, strings.Replace(front, "http", "oci", 1)+"/charts/web"))
	p.want(contents{"web/Chart.yaml": chartYAML("1.0.0")})
}

func TestHelmFailures(t *testing.T) {
	url := strings.Replace(chartRepository(t), "//", "//me:hunter2@", 1)
	p := newProject(t)
	err := p.fetch(`[{type: helm, source: "%s", chart_name: web, version: 3.0.0, output_path: out}]`, url)
	wantError(t, err, "cannot fetch web from http://127.0.0.1", "helm pull failed", `3.0.0 not found`)
	if strings.Contains(shown(err), "hunter2") {
		t.Errorf("the password is shown:\n%s", shown(err))
	}
	wantError(t, p.fetch(`[{type: helm, source: "%s", chart_name: --help, output_path: out}]`, withoutLogin(url)), `"--help" not found`)
	wantError(t, p.fetch(`[{type: helm, source: "%s", chart_name: web, helm_path: tools/helm, output_path: out}]`, url), "install Helm")
	p.want(contents{})
}
