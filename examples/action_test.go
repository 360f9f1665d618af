//go:build linux

package examples

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/purser-dev/purser/internal/proc/proctest"
)

// runner returns the variables of a GitHub job whose real gh reaches only api, through a socket.
func (c checkout) runner(api http.Handler) []string {
	proctest.Need(c.t, "gh")
	config, err := os.MkdirTemp("", "gh") // a socket's path must be short
	c.must(err)
	c.t.Cleanup(func() { os.RemoveAll(config) })
	socket := filepath.Join(config, "api")
	listener, err := net.Listen("unix", socket)
	c.must(err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: api}}
	server.Start()
	c.t.Cleanup(server.Close)
	c.must(os.WriteFile(filepath.Join(config, "config.yml"), []byte("version: 1\nhttp_unix_socket: "+socket+"\n"), 0o600))
	action, err := filepath.Abs("../action")
	c.must(err)
	return []string{
		"GH_CONFIG_DIR=" + config, "GH_TOKEN=dummy", "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "HTTPS_PROXY=http://127.0.0.1:1",
		"GITHUB_ACTION_PATH=" + action, "GITHUB_REPOSITORY=team/deploy", "RUNNER_TEMP=" + c.home,
		"GITHUB_PATH=" + c.home + "/path", "GITHUB_STEP_SUMMARY=" + c.home + "/summary",
	}
}

func TestActionInstallsOnlyWhatMatchesItsChecksum(t *testing.T) {
	c := checkOut(t, "")
	c.run(`printf '#!/bin/sh\necho released\n' > purser; chmod +x purser; tar -czf archive purser`)
	const name = "purser_1.0.0_linux_amd64.tar.gz"
	archive := c.read("archive")
	assets := map[string]string{name: string(archive), "SHA256SUMS": fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), name)}
	var tampered atomic.Bool
	api := http.NewServeMux()
	api.HandleFunc("GET /repos/purser-dev/purser/releases/latest", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"tag_name": "v1.0.0", "assets": [{"name": %q, "url": "https://%[2]s/assets/%[1]s"},
			{"name": "SHA256SUMS", "url": "https://%[2]s/assets/SHA256SUMS"}]}`, name, r.Host)
	})
	api.HandleFunc("GET /assets/{name}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, assets[r.PathValue("name")])
		if tampered.Load() && r.PathValue("name") == name {
			fmt.Fprint(w, "more")
		}
	})
	env := append(c.runner(api), "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "VERSION=")

	if got := c.run(`"$GITHUB_ACTION_PATH/install.sh" >/dev/null; "$(cat "$GITHUB_PATH")/purser"`, env...); got != "released\n" {
		t.Errorf("the installed program printed %q", got)
	}
	tampered.Store(true)
	if output, err := c.try(`"$GITHUB_ACTION_PATH/install.sh"`, env...); err == nil || !strings.Contains(output, "FAILED") {
		t.Errorf("a changed archive was installed: %s", output)
	}
}

type comment struct {
	ID   int    `json:"id"`
	Body string `json:"body"`
	User struct {
		Type string `json:"type"`
	} `json:"user"`
}

// A thread is the comments of pull request 7.
type thread struct {
	mu       sync.Mutex
	comments []comment
}

func (t *thread) list() []comment {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.comments)
}

func (t *thread) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	api := http.NewServeMux()
	api.HandleFunc("GET /repos/team/deploy/issues/7/comments", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(t.comments)
	})
	api.HandleFunc("POST /repos/team/deploy/issues/7/comments", func(_ http.ResponseWriter, r *http.Request) {
		posted := comment{ID: len(t.comments)}
		posted.User.Type = "Bot"
		_ = json.NewDecoder(r.Body).Decode(&posted)
		t.comments = append(t.comments, posted)
	})
	api.HandleFunc("PATCH /repos/team/deploy/issues/comments/{id}", func(_ http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		_ = json.NewDecoder(r.Body).Decode(&t.comments[id])
	})
	api.ServeHTTP(w, r)
}

func TestActionKeepsOneCommentAndLeavesOthersAlone(t *testing.T) {
	c := checkOut(t, "")
	pull := &thread{comments: []comment{{Body: "coverage is fine"}}}
	pull.comments[0].User.Type = "Bot"
	env := append(c.runner(pull), "NUMBER=7", `FOLDER=a "$(touch ran)"`)
	for _, diff := range []string{"first", "$(touch ran) `touch ran` @x"} {
		c.must(os.WriteFile(filepath.Join(c.home, "purser-diff.md"), []byte(diff), 0o600))
		c.run(`"$GITHUB_ACTION_PATH/comment.sh"; test ! -e ran`, env...)
		if comments := pull.list(); len(comments) != 2 || comments[0].Body != "coverage is fine" || !strings.HasSuffix(comments[1].Body, "-->\n"+diff) {
			t.Fatalf("the comments are %+v", comments)
		}
	}
}

func TestActionWritesTheDiffAndFailsOnlyOnAnError(t *testing.T) {
	proctest.Need(t, "git")
	c := checkOut(t, "shop")
	action, err := filepath.Abs("../action")
	c.must(err)
	base := strings.TrimSpace(c.run("git init -q; " + commit + "; git rev-parse HEAD"))
	env := []string{"BASE=" + base, "RUNNER_TEMP=" + c.home, "GITHUB_STEP_SUMMARY=" + c.home + "/summary"}
	// As on a runner, the clone lacks the base.
	script := `git clone -q --depth 1 "file://$PWD" "$HOME/clone"; trap 'rm -rf "$HOME/clone"' EXIT; cd "$HOME/clone"; ` +
		action + `/diff.sh; cat "$RUNNER_TEMP/purser-diff.md"`

	c.run("echo more >> README.md; " + commit)
	if got := c.run(script, env...); got != "**purser diff:** no differences since "+base[:7]+"\n" {
		t.Errorf("equal trees give %q", got)
	}
	c.run("sed -i 's/zones: 3/zones: 4/' inventory/targets/prod.yml; " + commit)
	const want = "```diff\n@@ prod @@\n! Deployment shop: spec.replicas 3 → 4  (inventory/targets/prod.yml:4)\n```\n"
	if got := c.run(script+`; cat "$GITHUB_STEP_SUMMARY"`, env...); strings.Count(got, want) != 2 {
		t.Errorf("the comment and the summary are:\n%s", got)
	}
	c.run("echo broken > components/shop.jsonnet; " + commit)
	if output, err := c.try(script, env...); err == nil {
		t.Errorf("a target that does not compile passes: %s", output)
	}
}
