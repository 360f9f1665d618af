package gpg

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/pkg/refs"
)

var servers bt.Servers

func TestMain(m *testing.M) {
	defer servers.Close()
	m.Run()
}

func as(t *testing.T, user string) *Backend { return New(servers.GPG(t, user).Env()) }

func program(t *testing.T, input []byte, args ...string) (stdout []byte, stderr string) {
	t.Helper()
	cmd := exec.Command("gpg", append([]string{"--homedir", servers.GPG(t, "ops")["GNUPGHOME"], "--batch", "--status-fd", "2"}, args...)...)
	var said strings.Builder
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &said
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &said)
	}
	return stdout, said.String()
}

func recordOf(message []byte) refs.Record {
	return refs.Record{Data: base64.StdEncoding.EncodeToString(message)}
}

func TestTheProgramOpensAndVerifiesARef(t *testing.T) {
	draft := bt.Draft(t, "recipients: [{name: ops@example.com}]")
	draft.Value = []byte("café €\r\n")
	message, _ := base64.StdEncoding.DecodeString(bt.Seal(t, as(t, "ops"), draft).Data)
	got, status := program(t, message, "--decrypt")
	if !bytes.Equal(got, draft.Value) || !strings.Contains(status, "VALIDSIG "+bt.GPGOps) || bytes.HasPrefix(message, []byte("-----")) {
		t.Errorf("got %q\n%s", got, status)
	}
}

func TestTheProgramsMessagesOpenSignedOrNot(t *testing.T) {
	for _, sign := range []string{"--sign", "--no-armor"} {
		message, _ := program(t, []byte(bt.Marker), "--encrypt", sign, "--recipient", bt.GPGDev, "--recipient", bt.GPGOps)
		bt.WantOpen(t, as(t, "dev"), recordOf(message), bt.Marker) // dev cannot verify the signature
	}
}

func TestDamagedAndUnencryptedMessagesAreRefused(t *testing.T) {
	message, _ := program(t, []byte(bt.Marker), "--encrypt", "--compress-level", "0", "--recipient", bt.GPGOps)
	altered := bytes.Clone(message)
	altered[len(altered)-1] ^= 1
	unencrypted, _ := program(t, []byte(bt.Marker), "--store")
	for _, bad := range [][]byte{altered, message[:len(message)-10], unencrypted, []byte(bt.Marker), nil} {
		bt.WantOpenError(t, as(t, "ops"), recordOf(bad), "gpg cannot decrypt", "damaged")
	}
}

func TestRecipientsBecomeSortedFingerprints(t *testing.T) {
	ops := as(t, "ops")
	settings := "recipients: [{name: ops@example.com}, {name: dev@example.com}, {name: unknown, fingerprint: " + bt.GPGOps + "}]"
	record := bt.Seal(t, ops, bt.Draft(t, settings))
	want := `{"recipients": [{"fingerprint": "` + bt.GPGDev + `"}, {"fingerprint": "` + bt.GPGOps + `"}]}`
	bt.WantFields(t, record.Fields, want)
	bt.WantMismatch(t, ops, record, settings, "")

	record.Fields = bt.YAML("{note: x, recipients: [{fingerprint: " + bt.GPGOps + "}, {fingerprint: " + bt.GPGDev + "}, {fingerprint: " + bt.GPGOps + "}]}")
	embedded, _ := ops.Embed(t.Context(), record)
	bt.WantFields(t, embedded, want)

	record.Fields = bt.YAML("recipients: [{name: ops@example.com}]")
	bt.WantMismatch(t, ops, record, "recipients: [{fingerprint: 0x"+strings.ToLower(bt.GPGOps)+"}]", "")
	bt.WantMismatch(t, ops, record, "recipients: [{name: dev@example.com}]", "recipient mismatch: remove "+bt.GPGOps+"; add "+bt.GPGDev)
}

func TestUnusableRecipients(t *testing.T) {
	for settings, want := range map[string]string{
		"null":                                   "--recipients",
		"recipients: [{email: a}]":               "neither a fingerprint nor a name",
		"recipients: [{name: expired test key}]": "has not expired",
		"recipients: [{name: --version}]":        `no key for "--version"`,
		"recipients: [{name: stranger}]":         "trusted",
	} {
		bt.WantSealError(t, as(t, "ops"), bt.Draft(t, settings), want)
	}
}

func TestManyRefsOpenAtOnce(t *testing.T) {
	ops := as(t, "ops")
	record := bt.Seal(t, ops, bt.Draft(t, "recipients: [{name: ops@example.com}]"))
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() { bt.WantOpen(t, ops, record, bt.Marker) })
	}
	group.Wait()
}

func TestAMissingOrHungProgram(t *testing.T) {
	hung := filepath.Dir(bt.WriteFile(t, "gpg", []byte("#!/bin/sh\nsleep 60\n")))
	t.Setenv("PATH", hung+string(os.PathListSeparator)+os.Getenv("PATH"))
	bt.WantOpenError(t, New(bt.Vars{"PURSER_BACKEND_TIMEOUT": "50ms"}.Env()), refs.Record{}, "gpg did not answer within 50ms")
	t.Setenv("PATH", t.TempDir())
	bt.WantOpenError(t, New(bt.Vars{}.Env()), refs.Record{}, "cannot run gpg", "GnuPG")
}

func TestKeysThatCannotBeEncryptedToArePassedOver(t *testing.T) {
	listing := "pub:r:255:22:A:1::::::scE:\nfpr:::::::::REVOKED:\npub:u:255:22:A:1::::::scSC:\nfpr:::::::::SIGNS:\n" +
		"pub:u:255:22:A:1::::::scESCD:\nfpr:::::::::DISABLED:\n" +
		"pub:u:255:22:B:1::::::scESC:\nfpr:::::::::GOOD:\nuid:r::::::::old:\nuid:u::::::::new:\nsub:u::::::::\nfpr:::::::::SUBKEY:\n"
	if got := fmt.Sprint(usableKeys(listing)); got != "[{GOOD [new]}]" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyThoseNamedCanRead(t *testing.T) {
	vars := servers.GPG(t, "newcomer")
	create := func(user, usage string) (fingerprint string) {
		output, err := exec.Command("gpg", "--homedir", vars["GNUPGHOME"], "--batch", "--status-fd", "1", "--passphrase", "", "--yes",
			"--quick-generate-key", user, "future-default", usage).Output()
		_, created, _ := strings.Cut(string(output), "KEY_CREATED ")
		if err != nil || created == "" {
			t.Fatal(err)
		}
		return strings.Fields(created)[1]
	}
	devops := create("Team <devops@example.org>", "default")
	create("Team <ops@example.org>", "sign")
	ops := create("Team <ops@example.org>", "default")
	configure := func(text string) {
		if err := os.WriteFile(filepath.Join(vars["GNUPGHOME"], "gpg.conf"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	backend, draft := New(vars.Env()), bt.Draft(t, "recipients: [{name: Ops@example.org}]")
	configure("encrypt-to " + devops + "\nhidden-encrypt-to " + bt.GPGDev + "\ngroup " + ops + " = " + devops + "\n")
	if got := backend.Readers(bt.Seal(t, backend, draft)); !slices.Equal(got, []string{ops}) {
		t.Errorf("encrypted to %s, want %s", got, ops)
	}
	configure("recipient " + devops + "\n")
	bt.WantSealError(t, backend, draft, "encrypted to 2 keys", "gpg.conf")
	bt.WantSealError(t, backend, bt.Draft(t, "recipients: [{name: Team}]"), "several people", devops, ops)
	bt.WantSealError(t, backend, bt.Draft(t, "recipients: [{fingerprint: ops@example.org}]"), "not a gpg fingerprint")
}
