package fetch

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/purser-dev/purser/internal/proc/proctest"
	"github.com/purser-dev/purser/pkg/compile"
)

// startRegistry runs a registry that holds the artifact team/lib:v1.
func startRegistry(t *testing.T) (host string) {
	program := proctest.Need(t, "docker-registry")
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("OCI_USERNAME", "")
	t.Setenv("OCI_REGISTRY", "")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	host = listener.Addr().String()
	must(t, listener.Close())
	dir := t.TempDir()
	config := filepath.Join(dir, "config.yml")
	writeFile(t, config, fmt.Sprintf("version: 0.1\nstorage: {filesystem: {rootdirectory: %q}}\nhttp: {addr: %q}\n", dir, host))
	registry := exec.CommandContext(t.Context(), program, "serve", config)
	must(t, registry.Start())
	t.Cleanup(func() { _ = registry.Wait() })
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", host); err == nil {
			must(t, conn.Close())
			break
		} else if time.Since(start) > time.Minute {
			t.Fatal(err)
		}
	}
	push(t, host+"/team/lib:v1",
		layer{"text/plain", "docs/README", []byte("read me")},
		layer{ocispec.MediaTypeImageLayerGzip, "bundle", tgzOf(t, "lib/.env=a", "lib/run*=b")})
	return host
}

type layer struct {
	mediaType, title string
	data             []byte
}

func push(t *testing.T, reference string, layers ...layer) {
	repository, err := remote.NewRepository(reference)
	must(t, err)
	repository.PlainHTTP = true
	var options oras.PackManifestOptions
	for _, l := range layers {
		descriptor, err := oras.PushBytes(t.Context(), repository, l.mediaType, l.data)
		must(t, err)
		descriptor.Annotations = map[string]string{ocispec.AnnotationTitle: l.title}
		options.Layers = append(options.Layers, descriptor)
	}
	manifest, err := oras.PackManifest(t.Context(), repository, oras.PackManifestVersion1_1, "application/vnd.example", options)
	must(t, err)
	must(t, repository.Tag(t.Context(), manifest, repository.Reference.Reference))
}

func proxyTo(host string) *httputil.ReverseProxy {
	return httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: host})
}

func TestOCI(t *testing.T) {
	host := startRegistry(t)

	t.Run("layers, subpath and media type, from one download", func(t *testing.T) {
		var blobs atomic.Int32
		front := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.URL.Path, "/blobs/") {
				blobs.Add(1)
			}
			proxyTo(host).ServeHTTP(w, r)
		})
		p := newProject(t)
		must(t, p.fetch(`
- {type: oci, source: "%[1]s/team/lib:v1", insecure: true, output_path: all}
- {type: oci, source: "%[1]s/team/lib:v1", insecure: true, output_path: sub, subpath: lib}
- {type: oci, source: "%[1]s/team/lib:v1", insecure: true, output_path: text, media_type: text/plain}`, strings.TrimPrefix(front, "http://")))
		p.want(contents{
			"all/docs/README": "read me", "all/lib/.env": "a", "all/lib/run*": "b",
			"sub/.env": "a", "sub/run*": "b", "text/docs/README": "read me",
		})
		if blobs.Load() != 2 {
			t.Errorf("%d layers were downloaded, want 2", blobs.Load())
		}
	})

	t.Run("failures", func(t *testing.T) {
		push(t, host+"/team/lib:escapes", layer{"text/plain", "../x", []byte("x")})
		p := newProject(t)
		for fields, want := range map[string]string{
			`v2", insecure: true`:                  "the registry does not have it",
			`v1"`:                                  "set insecure: true",
			`v1", insecure: true, subpath: src`:    "it has docs, lib",
			`v1", insecure: true, media_type: a/b`: "tar+gzip, text/plain",
			`escapes", insecure: true`:             `the path "../x" leaves output_path`,
		} {
			wantError(t, p.fetch(`[{type: oci, output_path: out, source: "%s/team/lib:%s}]`, host, fields), want)
		}
		p.want(contents{})
	})

	t.Run("a moved tag", func(t *testing.T) {
		const list = `[{type: oci, source: "%s/team/lib:moving", insecure: true, output_path: out}]`
		p := newProject(t)
		p.CacheDir = ""
		push(t, host+"/team/lib:moving", layer{"text/plain", "one", nil})
		must(t, p.fetch(list, host))
		push(t, host+"/team/lib:moving", layer{ocispec.MediaTypeImageLayer, "two", []byte("no tar")})
		p.remove("out")
		must(t, p.fetch(list, host))
		p.want(contents{"out/one": ""})
		p.Fetch = compile.FetchAfresh
		must(t, p.fetch(list, host))
		p.want(contents{"out/two": "no tar"})
	})

	t.Run("a tar layer that cannot be read", func(t *testing.T) {
		whole := tgzOf(t, "a=1")
		for want, l := range map[string]layer{
			"is damaged":         {ocispec.MediaTypeImageLayerGzip, "a", whole[:len(whole)/3]},
			"cannot be unpacked": {ocispec.MediaTypeImageLayerZstd, "a", []byte("\x28\xb5\x2f\xfd")},
		} {
			push(t, host+"/team/lib:bad", l)
			wantError(t, newProject(t).fetch(`[{type: oci, source: "%s/team/lib:bad", insecure: true, output_path: out}]`, host), want)
		}
	})

	t.Run("a changed layer", func(t *testing.T) {
		proxy := proxyTo(host)
		proxy.ModifyResponse = func(response *http.Response) error {
			body, err := io.ReadAll(response.Body)
			response.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte("read me"), []byte("READ ME"))))
			return err
		}
		front := strings.TrimPrefix(serve(t, proxy.ServeHTTP), "http://")
		wantError(t, newProject(t).fetch(`[{type: oci, source: "%s/team/lib:v1", insecure: true, output_path: out}]`, front), "is damaged")
	})

	t.Run("TLS and login", func(t *testing.T) {
		front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); password != "hunter2" {
				w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			proxyTo(host).ServeHTTP(w, r)
		}))
		front.Config.ErrorLog = log.New(io.Discard, "", 0)
		front.StartTLS()
		defer front.Close()
		ca := filepath.Join(t.TempDir(), "ca.pem")
		writeFile(t, ca, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})))
		p := newProject(t)
		fetch := func(output, verify string) error {
			p.remove("purser.lock") // or each output would take the place of the last
			p.CacheDir = ""
			return p.fetch(`[{type: oci, source: "%s/team/lib:v1", subpath: docs, output_path: %s, tls_verify: %s}]`, front.Listener.Addr(), output, verify)
		}
		wantError(t, fetch("out", "true"), "set tls_verify to its CA file")
		wantError(t, fetch("out", ca), "asks for a login", "OCI_USERNAME")
		t.Setenv("OCI_USERNAME", "me")
		t.Setenv("OCI_PASSWORD", "wrong")
		wantError(t, fetch("out", ca), "401 Unauthorized", "OCI_USERNAME")
		t.Setenv("OCI_PASSWORD", "hunter2")
		p.unselected = `[{type: oci, source: "registry.invalid/lib", output_path: other}]`
		wantError(t, fetch("out", ca), "OCI_REGISTRY does not name")
		t.Setenv("OCI_REGISTRY", "registry.invalid")
		wantError(t, fetch("out", ca), "OCI_REGISTRY does not name")
		t.Setenv("OCI_REGISTRY", front.Listener.Addr().String())
		must(t, fetch("trusted", ca))
		must(t, fetch("unchecked", "false"))

		t.Setenv("OCI_PASSWORD", "wrong")
		docker := t.TempDir()
		t.Setenv("DOCKER_CONFIG", docker)
		writeFile(t, filepath.Join(docker, "config.json"), `{"credsStore": "absent"}`)
		wantError(t, fetch("out", ca), "docker-credential-absent")
		writeFile(t, filepath.Join(docker, "config.json"), fmt.Sprintf(`{"auths": {%q: {"auth": "bWU6aHVudGVyMg=="}}}`, front.Listener.Addr()))
		must(t, fetch("docker", ca))
		p.want(contents{"trusted/README": "read me", "unchecked/README": "read me", "docker/README": "read me"})
	})
}
