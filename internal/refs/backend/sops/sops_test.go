package sops_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/proc/proctest"
	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/internal/refs/backend/sops"
)

var servers bt.Servers

func TestMain(m *testing.M) {
	defer servers.Close()
	m.Run()
}

func TestRefusedKeyIsNotAnUnreachableOne(t *testing.T) {
	program, vault := proctest.Need(t, "sops"), servers.Vault(t)
	env := vault.With("HOME", t.TempDir(), "VAULT_MAX_RETRIES", "0").Export(t)
	file := bt.WriteFile(t, "a.yaml", []byte("a: b\n"))
	key := vault["VAULT_ADDR"] + "/v1/transit/keys/second"
	if output, err := exec.Command(program, "encrypt", "--in-place", "--hc-vault-transit", key, file).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	store := sops.New(env)
	bt.WantGet(t, store, file, "a: b\n")
	t.Setenv("VAULT_TOKEN", "wrong")
	bt.WantGetError(t, store, file, "none of the keys", "403")
	sealed, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, address := range []string{bt.Down(t), "127.0.0.1:1"} {
		moved := strings.ReplaceAll(string(sealed), vault["VAULT_ADDR"], "http://"+address)
		bt.WantGetError(t, store, bt.WriteFile(t, "moved.yaml", []byte(moved)), "sops cannot reach the service")
	}
}

func TestEachFormatAndEachFailure(t *testing.T) {
	program, dir := proctest.Need(t, "sops"), t.TempDir()
	env := bt.Vars{"SOPS_AGE_KEY": string(bt.Key("age-ops.txt")), "SOPS_AGE_KEY_FILE": os.DevNull, "HOME": dir, "XDG_CONFIG_HOME": dir}.Export(t)
	env.Dir = dir
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	store := sops.New(env)
	for name, texts := range map[string][2]string{
		"-a.yaml": {"a: b\n", "a: b\n"}, "a.pem": {"text\n", "text\n"}, "a.env": {"A=b #c\n", "{\n\t\"A\": \"b #c\"\n}\n"},
	} {
		write(name, texts[0])
		if output, err := exec.Command(program, "encrypt", "--in-place", "--age", bt.AgeOps, filepath.Join(dir, name)).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		bt.WantGet(t, store, name, texts[1])
	}
	bt.WantMissing(t, store, "absent.yaml", "there is no sops file absent.yaml")
	write("clear.env", bt.Marker)
	bt.WantGetError(t, store, "clear.env", "not encrypted")
	t.Setenv("SOPS_AGE_KEY", string(bt.Key("age-dev.txt")))
	bt.WantGetError(t, store, "a.pem", "none of the keys", bt.AgeOps)
	t.Setenv("PATH", dir)
	bt.WantGetError(t, store, "a.pem", "cannot run sops", "on PATH")
}
