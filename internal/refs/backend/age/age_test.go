package age_test

import (
	"bytes"
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/purser-dev/purser/internal/proc/proctest"
	"github.com/purser-dev/purser/internal/refs/backend/age"
	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/pkg/refs"
)

const toOps = "recipients: [" + bt.AgeOps + "]"

func program(t *testing.T, input []byte, args ...string) []byte {
	t.Helper()
	cmd := exec.Command(proctest.Need(t, "age"), args...)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func TestTheProgramInBothDirections(t *testing.T) {
	vars := bt.AgeIdentity(t, "ops")
	backend := age.New(vars.Env())
	file, _ := base64.StdEncoding.DecodeString(bt.Seal(t, backend, bt.Draft(t, toOps)).Data)
	if got := program(t, file, "--decrypt", "--identity", vars["PURSER_AGE_KEY_FILE"]); string(got) != bt.Marker {
		t.Errorf("age printed %q", got)
	}
	file = program(t, []byte(bt.Marker), "--recipient", bt.AgeOps)
	bt.WantOpen(t, backend, refs.Record{Data: base64.StdEncoding.EncodeToString(file)}, bt.Marker)

	file[len(file)-1] ^= 1
	for _, bad := range [][]byte{file, []byte(bt.Marker + "\n")} {
		bt.WantOpenError(t, backend, refs.Record{Data: base64.StdEncoding.EncodeToString(bad)}, "damaged")
	}
}

func TestTheIdentityFile(t *testing.T) {
	record := bt.Seal(t, age.New(bt.Vars{}.Env()), bt.Draft(t, toOps))
	file := func(content string) string { return bt.WriteFile(t, "keys.txt", []byte(content)) }
	ops, dev := string(bt.Key("age-ops.txt")), string(bt.Key("age-dev.txt"))
	config := t.TempDir()
	if err := os.CopyFS(filepath.Join(config, "sops", "age"), fstest.MapFS{"keys.txt": {Data: []byte(ops)}}); err != nil {
		t.Fatal(err)
	}
	for _, vars := range []bt.Vars{
		{"SOPS_AGE_KEY_FILE": file(ops)},
		{"SOPS_AGE_KEY": ops, "SOPS_AGE_KEY_FILE": file(dev)},
		{"XDG_CONFIG_HOME": config, "AppData": config, "SOPS_AGE_KEY": dev},
		{"PURSER_AGE_KEY_FILE": file("AGE-PLUGIN-YUBIKEY-1QQQ\n" + ops)},
		{"SOPS_AGE_KEY_FILE": file(dev), "PURSER_AGE_KEY_FILE": file(ops)},
		{"PURSER_AGE_KEY_FILE": file("\ufeff" + strings.ReplaceAll(dev+"\n"+ops, "\n", " \r\n"))},
	} {
		bt.WantOpen(t, age.New(vars.Env()), record, bt.Marker)
	}
	for path, want := range map[string]string{
		"":                            "no age identity file is set",
		"absent.txt":                  "absent.txt",
		"AGE-SECRET-KEY-" + bt.Marker: "holds a key, not a path",
		file("# none\n"):              "holds no age identity",
		file(dev + bt.Marker):         "line 3",
		file(dev):                     bt.AgeOps,
	} {
		bt.WantOpenError(t, age.New(bt.Vars{"PURSER_AGE_KEY_FILE": path}.Env()), record, want)
	}
}

func TestRecipients(t *testing.T) {
	backend := age.New(bt.AgeIdentity(t, "dev").Env())
	record := bt.Seal(t, backend, bt.Draft(t, "recipients: ["+bt.AgeDev+", "+bt.AgeOps+", "+bt.AgeDev+"]"))
	bt.WantFields(t, record.Fields, `{"recipients": ["`+bt.AgeOps+`", "`+bt.AgeDev+`"]}`)
	bt.WantOpen(t, backend, record, bt.Marker)
	bt.WantMismatch(t, backend, record, toOps, "recipient mismatch: remove "+bt.AgeDev)
	bt.WantSealError(t, backend, bt.Draft(t, "null"), "--recipients")
	bt.WantSealError(t, backend, bt.Draft(t, "recipients: [age1yubikey1qqq]"), "plugins", "SSH")
	bt.WantSealError(t, backend, bt.Draft(t, "recipients: ["+bt.AgeOps+", AGE-SECRET-KEY-"+bt.Marker+"]"), "recipient 2 is not a public key")
}
