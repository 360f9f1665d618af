package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/internal/refs/redact"
)

var servers bt.Servers

// closingServers stops the servers before testscript.Main exits.
type closingServers struct{ *testing.M }

func (m closingServers) Run() int {
	defer servers.Close()
	return m.M.Run()
}

// TestEachBackend runs every script in testdata/scripts/backends/each once for each type of ref.
// %NAME% in a script's files is the variable NAME. The condition [has:NAME] is true if the type has that variable.
func TestEachBackend(t *testing.T) {
	for typ, start := range backendVariables() {
		t.Run(typ, func(t *testing.T) {
			t.Parallel()
			runBackendScripts(t, "testdata/scripts/backends/each", start(t).With("TYPE", typ))
		})
	}
}

// TestOneBackend runs the scripts in testdata/scripts/backends/TYPE, for what is particular to that type.
func TestOneBackend(t *testing.T) {
	for _, typ := range []string{"gpg", "vaultkv", "vaulttransit", "azkms"} {
		t.Run(typ, func(t *testing.T) {
			t.Parallel()
			runBackendScripts(t, "testdata/scripts/backends/"+typ, backendVariables()[typ](t).With("TYPE", typ))
		})
	}
}

// TestStores runs the scripts for the types that have no ref file. Each finds a real Vault, moto and Google's fake.
func TestStores(t *testing.T) {
	t.Parallel()
	aws := servers.AWS(t)
	err := errors.Join(
		aws.CallAWS("secretsmanager", "secretsmanager.CreateSecret", fmt.Sprintf(`{"Name": "shop/db", "SecretString": %q}`, bt.Document), nil),
		aws.CallAWS("secretsmanager", "secretsmanager.CreateSecret", `{"Name": "rds!db-1+ro", "SecretString": "{\"user\": \"reader\"}"}`, nil),
		aws.CallAWS("ssm", "AmazonSSM.PutParameter", fmt.Sprintf(`{"Name": "/shop/db", "Value": %q, "Type": "SecureString"}`, bt.Marker), nil),
	)
	if err != nil {
		t.Fatal(err)
	}
	vars := servers.Vault(t)
	maps.Copy(vars, aws)
	maps.Copy(vars, bt.NewGoogle(t).Vars)
	runBackendScripts(t, "testdata/scripts/backends/stores", vars)
}

func TestPluginBackend(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	runBackendScripts(t, "testdata/scripts/backends/plugin", bt.Vars{"EXAMPLES": examples})
}

// backendVariables starts each type's server. Beside its own variables, a type has:
//
//	FIRST, SECOND  a target's settings, with one key and with another (REKEY: --update's flag for the second)
//	SERVICE        its name in errors
//	WRONG          NAME=VALUE, which makes its credentials or key useless
//	ADDRESS        its server, which the variable named ENDPOINT also holds
func backendVariables() map[string]func(t *testing.T) bt.Vars {
	remote := func(vars bt.Vars, endpoint, service, wrong string) bt.Vars {
		address := strings.Trim(strings.TrimPrefix(vars[endpoint], "http://"), "/")
		return vars.With("ENDPOINT", endpoint, "ADDRESS", address, "SERVICE", service, "WRONG", wrong)
	}
	keys := func(vars bt.Vars, first, second string) bt.Vars {
		return vars.With("FIRST", "{key: '"+first+"'}", "SECOND", "{key: '"+second+"'}", "REKEY", "--key="+second)
	}
	vault := func(t *testing.T) bt.Vars {
		return remote(servers.Vault(t), "VAULT_ADDR", "Vault", "VAULT_SECRET_ID=wrong")
	}
	return map[string]func(t *testing.T) bt.Vars{
		"gpg": func(t *testing.T) bt.Vars {
			return servers.GPG(t, "ops").With("SERVICE", "gpg", "WRONG", "GNUPGHOME="+servers.GPG(t, "nobody")["GNUPGHOME"],
				"FIRST", "{recipients: [{name: ops@example.com}]}", "SECOND", "{recipients: [{fingerprint: "+bt.GPGOps+"}, {name: dev@example.com}]}",
				"REKEY", "-R=dev@example.com", "DEV_HOME", servers.GPG(t, "dev")["GNUPGHOME"])
		},
		"age": func(t *testing.T) bt.Vars {
			both := bt.WriteFile(t, "keys.txt", append(bt.Key("age-ops.txt"), bt.Key("age-dev.txt")...))
			return bt.Vars{"SOPS_AGE_KEY_FILE": both, "SERVICE": "age identity", "WRONG": "PURSER_AGE_KEY_FILE=secret.yml",
				"FIRST": "{recipients: [" + bt.AgeOps + "]}", "SECOND": "{recipients: [" + bt.AgeDev + "]}", "REKEY": "-R=" + bt.AgeDev}
		},
		"vaultkv": func(t *testing.T) bt.Vars { return vault(t).With("FIRST", "{auth: approle}", "IN_VAULT", "yes") },
		"vaulttransit": func(t *testing.T) bt.Vars {
			return vault(t).With("FIRST", "{auth: approle, crypto_key: first}", "SECOND", "{auth: approle, crypto_key: second}")
		},
		"awskms": func(t *testing.T) bt.Vars {
			return keys(remote(servers.AWS(t), "AWS_ENDPOINT_URL", "AWS KMS", "AWS_REGION=us-east-1"), "alias/first", "alias/second")
		},
		"gkms": func(t *testing.T) bt.Vars {
			vars := remote(bt.NewGoogle(t).Vars, "CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDKMS", "Google Cloud KMS", "GOOGLE_APPLICATION_CREDENTIALS=secret.yml")
			return keys(vars, bt.GoogleRing+"first", bt.GoogleRing+"second")
		},
		"azkms": func(t *testing.T) bt.Vars {
			if runtime.GOOS != "linux" {
				t.Skip("only Linux takes the fake's CA from SSL_CERT_FILE")
			}
			azure := bt.NewAzure(t)
			vars := bt.Vars{
				"KEY_VAULT": azure.Address, "SSL_CERT_FILE": bt.WriteFile(t, "ca.pem", azure.CA), "NOT_EMBEDDED": "yes",
				"AZURE_TOKEN_CREDENTIALS": "AzureCLICredential", // the rest of the chain probes metadata addresses
				"PROGRAMS":                filepath.Dir(bt.WriteFile(t, "az", []byte(bt.AzureCLI))),
			}
			vars = remote(vars, "KEY_VAULT", "Azure Key Vault", "AZURE_TOKEN_CREDENTIALS=EnvironmentCredential")
			return keys(vars, azure.Address+"/keys/first/v1", "https://"+azure.Address+"/keys/second/v1")
		},
	}
}

func runBackendScripts(t *testing.T, dir string, vars bt.Vars) {
	vars = vars.With("DOWN", bt.Down(t), "HUNG", bt.Hung(t), "MARKER", bt.Marker)
	testscript.RunT(scriptT{t}, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"replace": replace, "discreet": discreet, "tripwire": tripwire},
		Condition:           func(name string) (bool, error) { return vars[strings.TrimPrefix(name, "has:")] != "", nil },
		Setup: func(env *testscript.Env) error {
			// Scripts share one Vault, so each keeps to a path of its own.
			own := vars.With("OWN", filepath.Base(env.WorkDir))
			if own["IN_VAULT"] != "" {
				own["LOCATION"] = "::" + own["OWN"] + ":generated"
			}
			env.Values["t"] = env.T()
			var replacements []string
			for name, text := range own.With("LOCATION", own["LOCATION"]) {
				env.Setenv(name, text)
				replacements = append(replacements, "%"+name+"%", text)
			}
			if programs := vars["PROGRAMS"]; programs != "" {
				env.Setenv("PATH", programs+string(os.PathListSeparator)+env.Getenv("PATH"))
			}
			if err := replaceIn(env.WorkDir, replacements...); err != nil {
				return err
			}
			return setUp(env, false)
		},
	})
}

func replaceIn(root string, pairs ...string) error {
	replacer := strings.NewReplacer(pairs...)
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(replacer.Replace(string(content))), 0o600)
	})
}

// replace OLD NEW PATH… changes text in files and folders.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	for _, path := range args[2:] {
		ts.Check(replaceIn(ts.MkAbs(path), args[0], args[1]))
	}
}

// discreet fails if the last command showed the marker secret or a credential, in any form.
func discreet(ts *testscript.TestScript, _ bool, _ []string) {
	shown := ts.ReadFile("stdout") + ts.ReadFile("stderr")
	for _, secret := range []string{bt.Marker, ts.Getenv("VAULT_TOKEN"), ts.Getenv("VAULT_SECRET_ID"), ts.Getenv("AWS_SECRET_ACCESS_KEY"), "test-access-token", "AGE-SECRET-KEY"} {
		if redact.Hide(shown, secret) != shown {
			ts.Fatalf("the output shows %q", secret)
		}
	}
}

// tripwire sets TRIPWIRE to an address. The script fails if anything connects to it.
func tripwire(ts *testscript.TestScript, _ bool, _ []string) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	ts.Check(err)
	ts.Setenv("TRIPWIRE", listener.Addr().String())
	t := ts.Value("t").(testing.TB)
	ts.Defer(func() {
		defer listener.Close()
		_ = listener.SetDeadline(time.Now().Add(20 * time.Millisecond)) // a connection would be waiting already
		if conn, err := listener.Accept(); err == nil {
			conn.Close()
			t.Error("purser made a connection")
		}
	})
}
