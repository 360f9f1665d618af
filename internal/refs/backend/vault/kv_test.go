package vault_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	bt "github.com/purser-dev/purser/internal/refs/backend/backendtest"
	"github.com/purser-dev/purser/pkg/refs"
)

func wantStored(t *testing.T, vars bt.Vars, path, want string) {
	t.Helper()
	var reply struct{ Data json.RawMessage }
	if err := vars.CallVault("GET", path, "", &reply); err != nil {
		t.Fatal(err)
	}
	var versioned struct{ Data json.RawMessage }
	if json.Unmarshal(reply.Data, &versioned) == nil && versioned.Data != nil {
		reply.Data = versioned.Data
	}
	if string(reply.Data) != want {
		t.Errorf("%s holds %s, want %s", path, reply.Data, want)
	}
}

func TestVersion1IsWrittenAtItsOwnPathAndKeepsOtherKeys(t *testing.T) {
	vars := servers.Vault(t)
	put(t, vars, "old/"+t.Name(), `{"big": 12345678901234567890, "list": [1.50]}`)
	record := bt.Seal(t, newKV(vars), keyDraft(t, "{auth: token, engine: kv, mount: old}", "new"))
	wantStored(t, vars, "old/"+t.Name(), `{"big":12345678901234567890,"list":[1.50],"new":"`+bt.Marker+`"}`)
	bt.WantOpen(t, newKV(vars), record, bt.Marker)
}

func TestTheLocationsMountWinsAndIsRecorded(t *testing.T) {
	vars := servers.Vault(t)
	draft := bt.Draft(t, "{auth: token, mount: secret}")
	draft.Location = []string{"team", "else/where", "k"}
	record := bt.Seal(t, newKV(vars), draft)
	wantStored(t, vars, "team/data/else/where", `{"k":"`+bt.Marker+`"}`)
	bt.WantMismatch(t, newKV(vars), record, "{auth: token, mount: secret}", "")
	bt.WantOpen(t, newKV(vars), record, bt.Marker)
}

func TestAMountThatOnlyTheTagShowsToBeChosenStays(t *testing.T) {
	kv, settings := newKV(bt.Vars{}), bt.YAML("{auth: token, mount: secret}")
	record := pointer("db:k", "{auth: token, mount: team}")
	record.Location = []string{"team", "db", "k"}
	bt.WantMismatch(t, kv, record, "{auth: token, mount: secret}", "")
	again, err := kv.Rewrap(t.Context(), record, settings)
	if got := kv.Readers(again); err != nil || len(got) != 1 || got[0] != "team/db" {
		t.Errorf("it is at %q: %v", got, err)
	}
}

func TestAKeyWrittenBetweenReadAndWriteSurvives(t *testing.T) {
	vars := servers.Vault(t)
	var once sync.Once
	racing := vars.Intercept(t, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodGet {
			once.Do(func() { put(t, vars, "secret/data/"+t.Name(), `{"data": {"theirs": "1"}}`) })
		}
		return false
	})
	bt.Seal(t, newKV(racing), keyDraft(t, "{auth: token}", "ours"))
	wantStored(t, vars, "secret/data/"+t.Name(), `{"ours":"`+bt.Marker+`","theirs":"1"}`)
}

func TestConcurrentWritersLoseNoKey(t *testing.T) {
	vars := servers.Vault(t)
	one := newKV(vars)
	for settings, writer := range map[string]func() refs.Backend{
		"{auth: token}":                         func() refs.Backend { return newKV(vars) }, // as from separate processes
		"{auth: token, engine: kv, mount: old}": func() refs.Backend { return one },
	} {
		records := make([]refs.Record, 12)
		var group sync.WaitGroup
		for i := range records {
			group.Go(func() { records[i] = bt.Seal(t, writer(), keyDraft(t, settings, fmt.Sprint("key", i))) })
		}
		group.Wait()
		for _, record := range records {
			bt.WantOpen(t, newKV(vars), record, bt.Marker)
		}
	}
}

func TestADeletedSecretIsMissingAndCanBeWrittenAgain(t *testing.T) {
	vars := servers.Vault(t)
	kv, draft := newKV(vars), keyDraft(t, "{auth: token}", "k")
	record := bt.Seal(t, newKV(vars), draft)
	if err := vars.CallVault("DELETE", "secret/data/"+t.Name(), "", nil); err != nil {
		t.Fatal(err)
	}
	bt.WantOpenError(t, kv, record, "there is no secret secret/data/"+t.Name())
	bt.WantOpen(t, kv, bt.Seal(t, kv, draft), bt.Marker)
}

func TestBase64IsUndoneOnlyForAGeneratedValue(t *testing.T) {
	kv, draft := newKV(servers.Vault(t)), keyDraft(t, "{auth: token}", "k")
	encoded := base64.StdEncoding.EncodeToString([]byte(bt.Marker))
	draft.Value, draft.Base64 = []byte(encoded), true
	for generated, want := range map[bool]string{false: encoded, true: bt.Marker} {
		draft.Generated, draft.Rotated = generated, generated
		record := bt.Seal(t, kv, draft)
		if record.Base64 != generated {
			t.Errorf("generated is %t, and encoding: base64 is %t", generated, record.Base64)
		}
		bt.WantOpen(t, kv, record, want)
	}
}

func TestValuesThatOthersWrote(t *testing.T) {
	vars := servers.Vault(t)
	put(t, vars, "secret/data/a%20b%3Fc", `{"data": {"port": 5432, "on": true, "map": {"a": 1}, "empty": "", "null": null, "password": "`+bt.Marker+`"}}`)
	kv := newKV(vars)
	for key, want := range map[string]string{"port": "5432", "on": "true", "map": `{"a":1}`, "password\n": bt.Marker} {
		bt.WantOpen(t, kv, pointer("a b?c:"+key, "{auth: token}"), want)
	}
	for key, want := range map[string]string{"empty": "is empty", "null": "is empty", "pasword": `did you mean "password"?`, "a:b": "VAULT_PATH:KEY", "\x00": "damaged"} {
		bt.WantOpenError(t, kv, pointer("a b?c:"+key, "{auth: token}"), want)
	}
	record := pointer("a b?c:password", "{auth: token}")
	record.Base64 = true
	bt.WantOpenError(t, kv, record, "is not base64")
	bt.WantOpenError(t, kv, pointer("a b?c:port", "{auth: token, engine: kv}"), "the mount's version")
}

func TestWhatCouldNotBeRevealedIsNotWritten(t *testing.T) {
	kv := newKV(bt.Vars{})
	bt.WantSealError(t, kv, bt.Draft(t, "{auth: token}"), "no key", "--vault-key")
	bt.WantSealError(t, kv, keyDraft(t, "{auth: token}", "a:b"), "colons")
	bt.WantSealError(t, kv, keyDraft(t, "{auth: token}", "a "), "white space")
}

func TestARefStaysInsideTheSecretEngines(t *testing.T) {
	kv := newKV(servers.Vault(t))
	for path, mount := range map[string]string{"lookup-self:id": "auth/token", "../sys/mounts:type": "old", "token/lookup-self:id": "root/auth", "mounts:x": "/sys"} {
		bt.WantOpenError(t, kv, pointer(path, "{auth: token, engine: kv, mount: "+mount+"}"), "not a path in a Vault secret engine")
	}
}

func TestAGeneratorKeepsALiveKeyUnlessItRotates(t *testing.T) {
	vars := servers.Vault(t)
	for _, mount := range []string{"secret", "old"} { // the second is version 1, which the settings do not say
		draft := keyDraft(t, "{auth: token, mount: "+mount+"}", "k")
		_, err := newKV(vars).Adopt(t.Context(), draft)
		if !errors.Is(err, refs.ErrNotFound) {
			t.Errorf("adopting nothing: %v", err)
		}
		bt.Seal(t, newKV(vars), draft)
		adopted, _ := newKV(vars).Adopt(t.Context(), draft)
		bt.WantOpen(t, newKV(vars), adopted, bt.Marker)

		draft.Value, draft.Generated, draft.Base64 = []byte("bmV3"), true, true
		bt.WantOpen(t, newKV(vars), bt.Seal(t, newKV(vars), draft), bt.Marker)
		draft.Rotated = true
		bt.WantOpen(t, newKV(vars), bt.Seal(t, newKV(vars), draft), "new")
	}
	wantStored(t, vars, "old/"+t.Name(), `{"k":"bmV3"}`)
}

func TestASecretIsReadOnceForAllItsKeys(t *testing.T) {
	vars := servers.Vault(t)
	put(t, vars, "secret/data/"+t.Name(), `{"data": {"a": "1", "b": "2"}}`)
	var reads atomic.Int32
	kv := newKV(vars.Intercept(t, func(http.ResponseWriter, *http.Request) bool { reads.Add(1); return false }))
	var group sync.WaitGroup
	for key, want := range map[string]string{"a": "1", "b": "2"} {
		group.Go(func() { bt.WantOpen(t, kv, pointer(t.Name()+":"+key, "{auth: token}"), want) })
	}
	if group.Wait(); reads.Load() != 1 {
		t.Errorf("%d reads", reads.Load())
	}
}

func TestARefMovesToItsTargetsMountAndReplacesNothing(t *testing.T) {
	vars := servers.Vault(t)
	kv := newKV(vars)
	old := bt.Seal(t, kv, keyDraft(t, "{auth: token}", "k"))
	bt.WantMismatch(t, kv, old, "{auth: token, mount: old}", "mount mismatch: it has secret, and the target has old")
	moved, err := kv.Rewrap(t.Context(), old, bt.YAML("{auth: token, mount: old}"))
	if err != nil {
		t.Fatal(err)
	}
	bt.WantMismatch(t, kv, moved, "{auth: token, mount: old}", "")
	bt.WantOpen(t, newKV(vars), moved, bt.Marker)
	if got := kv.Readers(moved); len(got) != 1 || got[0] != "old/"+t.Name() {
		t.Errorf("its readers are those of %q", got)
	}

	put(t, vars, "team/data/"+t.Name(), `{"data": {"k": "theirs"}}`)
	_, err = kv.Rewrap(t.Context(), old, bt.YAML("{auth: token, mount: team}"))
	bt.WantError(t, err, "holds another value")
	wantStored(t, vars, "team/data/"+t.Name(), `{"k":"theirs"}`)
}
