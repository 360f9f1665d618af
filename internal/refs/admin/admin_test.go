package admin

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// keyed stands for every remote type. Its data is the key, a slash and the value. The key "void" keeps nothing.
type keyed struct{ last refs.Draft }

func keyIn(settings value.Value) string { return settings.Get("key").Text() }

func (k *keyed) Seal(_ context.Context, draft refs.Draft) (refs.Record, error) {
	k.last = draft
	key := keyIn(draft.Settings)
	switch key {
	case "revoked", "":
		return refs.Record{}, errors.New("the key is revoked")
	case "void":
		draft.Value = nil
	}
	return refs.Record{Data: key + "/" + string(draft.Value), Base64: draft.Base64, Fields: value.NewMap(value.Field("key", value.NewString(key)))}, nil
}

func (*keyed) Open(_ context.Context, record refs.Record) ([]byte, error) {
	secret, ok := strings.CutPrefix(record.Data, keyIn(record.Fields)+"/")
	if !ok {
		return nil, errors.New("wrong key")
	}
	return []byte(secret), nil
}

func (*keyed) Mismatch(_ context.Context, record refs.Record, settings value.Value) (string, error) {
	if keyIn(record.Fields) == keyIn(settings) {
		return "", nil
	}
	return keyIn(record.Fields) + " is not " + keyIn(settings), nil
}

func (*keyed) Readers(record refs.Record) []string { return []string{keyIn(record.Fields)} }

type fixture struct {
	Admin
	backend *keyed
	files   map[string]string
}

// newFixture takes ref files by path, and targets as YAML with the keys secrets and tags.
func newFixture(t *testing.T, files, targets map[string]string) fixture {
	t.Helper()
	f, registry := fixture{backend: &keyed{}, files: files}, reftypes.New()
	f.Refs = session.Options{Dir: t.TempDir(), Registry: registry, LookupEnv: func(string) (string, bool) { return "", false }}
	err := errors.Join(registry.Register("gpg", f.backend), registry.Register("kms", f.backend))
	for path, text := range files {
		name := filepath.Join(f.Refs.Dir, "refs", path)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666))
	}
	var all []*Target
	for name, text := range targets {
		document, readErr := codec.ReadYAML([]byte(text), codec.ReadOptions{})
		err = errors.Join(err, readErr)
		all = append(all, &Target{Name: name, Secrets: document.Get("secrets"), Tags: session.TagsIn(registry, document.Get("tags"))})
	}
	if err != nil {
		t.Fatal(err)
	}
	slices.SortFunc(all, func(a, b *Target) int { return strings.Compare(a.Name, b.Name) })
	f.Load = func(_ context.Context, names []string) ([]*Target, error) {
		return slices.DeleteFunc(slices.Clone(all), func(t *Target) bool { return names != nil && !slices.Contains(names, t.Name) }), nil
	}
	f.Evaluate = func(context.Context, []*Target) error { return nil }
	return f
}

func (f fixture) expectFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(filepath.Join(f.Refs.Dir, "refs", path)); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func (f fixture) expectUntouched(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		f.expectFile(t, path, f.files[path])
	}
}

func expectSaid(t *testing.T, all []*diag.Diagnostic, wants ...string) {
	t.Helper()
	if len(all) != len(wants) {
		t.Fatalf("got %v, want %q", all, wants)
	}
	for i, d := range all {
		if !strings.Contains(d.Message+"\n"+d.Detail, wants[i]) {
			t.Errorf("got %q and %q, want %q", d.Message, d.Detail, wants[i])
		}
	}
}

const (
	oldKMS = "{data: old/v, key: old, type: kms}"
	newKMS = "data: new/v\nencoding: original\nkey: new\ntype: kms\n"
)

func TestTheKeyFlagBeatsTheTarget(t *testing.T) {
	f := newFixture(t, nil, map[string]string{"prod": "secrets: {kms: {key: new}}"})
	for flag, want := range map[string]string{"flag": "flag", "": "new"} {
		_, err := f.Write(t.Context(), refs.WriteOptions{
			Ref: "kms:a", Value: refs.Input{Reader: strings.NewReader("v")}, Base64: true, Target: "prod", Keys: refs.Keys{Key: flag},
		})
		if d := f.backend.last; err != nil || keyIn(d.Settings) != want || string(d.Value) != "dg==" || !d.Base64 || d.Generated {
			t.Errorf("got %+v, %v", d, err)
		}
	}
}

func TestUpdateKeepsTheValueAndItsEncoding(t *testing.T) {
	f := newFixture(t, map[string]string{"token": "{data: old/dg==, encoding: base64, key: old, type: kms}", "open": "{data: v, type: plain}"},
		map[string]string{"prod": "{secrets: {kms: {key: new}}, tags: '?{kms:open}'}"})
	for _, c := range [][3]string{
		{"kms:token", "revoked", "revoked"}, {"kms:tokn", "a", "no file refs/tokn"}, {"plain:open", "", "has that type already"},
		{"kms:../token", "a", "leaves"}, {"gpg:token", "void", "would be lost"}, {"file:token", "", "has no ref file"},
	} {
		_, err := f.Update(t.Context(), refs.UpdateOptions{Ref: c[0], Keys: refs.Keys{Key: c[1]}})
		expectSaid(t, diag.All(err), c[2])
	}
	f.expectUntouched(t, "token", "open")

	for _, o := range []refs.UpdateOptions{{Ref: "kms:token", Target: "prod"}, {Ref: "kms:open"}} {
		if _, err := f.Update(t.Context(), o); err != nil {
			t.Fatal(err)
		}
	}
	f.expectFile(t, "token", "data: new/dg==\nencoding: base64\nkey: new\ntype: kms\n# encrypted again: 3a01a0a5:06358992\n")
	f.expectFile(t, "open", newKMS)

	report, err := f.Update(t.Context(), refs.UpdateOptions{Ref: "base64:open"})
	expectSaid(t, append(report.Warnings, diag.All(err)...), "refs/open is not encrypted any more")
	f.expectFile(t, "open", "data: dg==\nencoding: original\ntype: base64\n")
}

func TestValidateAndUpdateTargets(t *testing.T) {
	f := newFixture(t, map[string]string{
		"prod/agrees": newKMS, "prod/plain": "{data: v, type: plain}", "prod/0-lost": "{data: other/v, key: old, type: kms}",
		"prod/deep/a": oldKMS, "shared/a": oldKMS, "targets/prod/a": oldKMS, "nobodys": oldKMS, "contested": oldKMS,
		"prod/untyped": "{data: old/v, key: old}", "README": "Refs live here.",
	}, map[string]string{
		"prod":  "{secrets: {kms: {key: new}}, tags: '?{kms:shared/a||random} ?{kms:targets/prod/a} ?{kms:contested}'}",
		"prod2": "{secrets: {kms: {key: new, spare: 1}}, tags: '?{kms:shared/a}'}",
		"dev":   "{secrets: {kms: {key: dev}}, tags: '?{kms:targets/prod/a} ?{kms:prod/deep/a} ?{kms:contested}'}",
	})
	const contested, untyped = "the targets dev and prod use it", "cannot check gpg:prod/untyped: type mismatch"
	report, err := f.ValidateTargets(t.Context())
	expectSaid(t, diag.All(err), contested, "prod/0-lost does not match", "prod/deep/a does not match", untyped, "shared/a does not", "targets/prod/a does not")
	expectSaid(t, report.Warnings, "refs/nobodys")
	if report, _ := f.UpdateTargets(t.Context(), refs.UpdateTargetsOptions{Force: true, DryRun: true}); len(report.Changes) != 5 || report.Checked != 7 {
		t.Errorf("got %+v", report)
	}
	f.expectUntouched(t, "prod/deep/a", "shared/a")

	report, err = f.UpdateTargets(t.Context(), refs.UpdateTargetsOptions{})
	expectSaid(t, diag.All(err), contested, "cannot update kms:prod/0-lost: wrong key", untyped)
	expectSaid(t, report.Warnings, "refs/nobodys", "which old can open, so rotate these refs:\npurser refs --rotate shared/a\n")
	for path, hashes := range map[string]string{"prod/deep/a": "ae4cf9d3:a27db9e5", "shared/a": "d5924d9f:887e6e5d", "targets/prod/a": "ed250361:1fcdab6e"} {
		f.expectFile(t, path, newKMS+"# encrypted again: "+hashes+"\n")
	}
	f.expectUntouched(t, "prod/plain", "prod/0-lost", "nobodys", "contested", "prod/untyped")
}

func TestATargetWithAFolderOfRefsNeedsSecrets(t *testing.T) {
	_, err := newFixture(t, map[string]string{"dev/a": "{data: v, type: plain}"}, map[string]string{"dev": "{}"}).ValidateTargets(t.Context())
	expectSaid(t, diag.All(err), "dev has refs in refs/dev but no parameters.kapitan.secrets")
}

func TestARotationThatCannotFinishChangesNothing(t *testing.T) {
	f := newFixture(t, map[string]string{"key": "{data: YQ==, type: base64}", "sum": oldKMS, "a": "data: a", "b": "data: b", "two": "data: c"}, map[string]string{
		"prod": "{secrets: {kms: {key: revoked}}, tags: '?{base64:key||random} ?{kms:sum||reveal:key|sha256} ?{plain:a||reveal:b} ?{plain:b||reveal:a} ?{plain:two||rsa}'}",
		"dev":  "{tags: '?{plain:two||basicauth:a}'}",
	})
	for path, want := range map[string]string{"key": "cannot rotate sum: the key is revoked", "a": "cycle", "two": "different generators, in dev and prod"} {
		report, err := f.Rotate(t.Context(), refs.RotateOptions{Paths: []string{path}})
		if expectSaid(t, diag.All(err), want); len(report.Changes) > 0 {
			t.Errorf("changed %v", report.Changes)
		}
	}
	f.expectUntouched(t, "key", "sum", "a", "b", "two")
	if report, err := f.Rotate(t.Context(), refs.RotateOptions{Paths: []string{"two"}, Target: "dev"}); err != nil || len(report.Changes) != 1 {
		t.Errorf("got %+v, %v", report, err)
	}
}
