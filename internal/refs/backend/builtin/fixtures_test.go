package builtin_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/internal/refs/session"
)

const fixtureValue = "password: fixture\n"

func TestFixturesStillOpen(t *testing.T) {
	embedded, err := os.ReadFile("testdata/embedded.txt")
	if err != nil {
		t.Fatal(err)
	}
	tags := map[string]string{}
	for line := range strings.Lines(string(embedded)) {
		path, tag, _ := strings.Cut(strings.TrimSpace(line), " ")
		tags[path] = tag
	}
	for _, s := range subjects() {
		for _, writer := range []string{"purser", "kapitan", "old"} {
			path := writer + "/" + s.name
			if _, err := os.Stat("testdata/refs/" + path); s.noRefFile || err != nil && writer != "purser" {
				continue
			}
			t.Run(path, func(t *testing.T) {
				p := fixtureProject(t, s)
				p.wantReveal(t, "?{"+s.typ+":"+path+"}", fixtureValue)
				if s.typ == "plain" || s.typ == "env" {
					return
				}
				p.vars = p.vars.With("VAULT_ADDR", "") // it would be embedded
				if got, err := p.compile(t.Context(), t, session.Options{Form: session.Embedded}, "?{"+s.typ+":"+path+"@password}"); got != tags[path] {
					t.Fatalf("embedded as\n%s %s\n%v", path, got, err)
				}
				p = fixtureProject(t, s)
				p.dir = t.TempDir()
				p.wantReveal(t, tags[path], "fixture")
			})
		}
	}
}

// fixtureProject gives a subject's server what it had when the fixtures were written.
func fixtureProject(t *testing.T, s subject) *project {
	if s.typ == "awskms" {
		s.start = replayAWS
	}
	p := newProject(t, s)
	p.dir = "testdata"
	if s.typ != "vaultkv" {
		return p
	}
	keys := fmt.Sprintf(`{"config": %[1]q, "password": %[1]q, "encoded": %[2]q}`, fixtureValue, base64.StdEncoding.EncodeToString([]byte(fixtureValue)))
	for path, body := range map[string]string{
		"secret/data/fixtures/app": `{"data": ` + keys + `}`, "secret/data/app/ref": `{"data": ` + keys + `}`,
		"old/fixtures/app": keys, "old/in/vault": keys,
	} {
		if err := p.vars.CallVault(http.MethodPut, path, body, nil); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

// replayAWS decrypts the blobs that moto gave for the fixtures, since moto cannot be given a key back.
func replayAWS(t *testing.T) bt.Vars {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ CiphertextBlob string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		switch request.CiphertextBlob {
		case "ZTY2MGEwNzMtNzI3YS00NmQxLThkMjEtNTZhNGNhOWQxYzJjP1VpKT/xTNgwWapOL1/oEJehrRRtG34OLEq84IMfbPf+s1CPY784kxartGs67Q==",
			"ZTY2MGEwNzMtNzI3YS00NmQxLThkMjEtNTZhNGNhOWQxYzJj85e1xZGwk4ij7fKIxSVs6qq7f6ljRYNmVl7MhOWMs/D9Y/L6KFISfhluVq7tmg==":
			_ = json.NewEncoder(w).Encode(map[string][]byte{"Plaintext": []byte(fixtureValue)})
		default:
			http.Error(w, `{"__type": "InvalidCiphertextException"}`, http.StatusBadRequest)
		}
	}))
	t.Cleanup(server.Close)
	return bt.AWSAt(server.URL)
}
