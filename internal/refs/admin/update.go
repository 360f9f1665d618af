package admin

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// Files from before Kapitan wrote a type are gpg's.
const oldestType = "gpg"

// Update encrypts one ref again, or converts it to another type.
func (a Admin) Update(ctx context.Context, o refs.UpdateOptions) (*refs.Report, error) {
	r := a.begin(o.DryRun)
	t, path, err := r.parseToken(o.Ref)
	if err != nil {
		return r.report, err
	}
	u := r.index(nil)
	err = about("cannot update "+o.Ref, r.update(ctx, u, t, t.ID(path), o))
	r.warnOfExposure(u)
	return r.report, errors.Join(err, r.restamp(ctx))
}

// update fills in u as far as it needs to know the targets.
func (r *run) update(ctx context.Context, u *usage, t reftypes.Type, ref reftypes.ID, o refs.UpdateOptions) error {
	if t.Backend == nil {
		return diag.Newf("a %s ref has no ref file", t.Name).WithHint("store the value with --write")
	}
	file, err := r.existing(ref.Path)
	if err != nil {
		return err
	}
	if _, rekeys := t.Backend.(refs.Rekeyer); !rekeys && cmp.Or(file.Type, t.Name) == t.Name {
		return diag.Newf("it has that type already, and there is no key to change").WithHint("name the type that it is to have, such as age; --write replaces a value")
	}
	draft, err := r.draft(ctx, t, ref.Path, o.Target, o.Keys)
	if err != nil {
		return err
	}
	if t.Secrecy == refs.Encrypted && o.Target == "" && reflect.ValueOf(o.Keys).IsZero() {
		surveyed, err := r.survey(ctx)
		*u = *surveyed
		r.passes(err)
		if draft.Settings, err = settingsOf(ctx, t, ref, &file, u.holders(ref)); err != nil {
			return err
		}
	} else {
		targets, _ := r.Load(ctx, nil) // the flags do without an inventory
		*u = *r.index(targets)
	}
	if !slices.ContainsFunc(draft.Location, func(field string) bool { return field != "" }) {
		draft.Location = locationOf(u.uses[ref])
	}
	return r.reseal(ctx, u, t, draft, file, "")
}

func (r *run) existing(path string) (reffile.File, error) {
	if _, err := r.folder.Resolve(path); err == nil && !r.folder.Has(path) {
		paths, _ := r.folder.Paths(".")
		return reffile.File{}, diag.Newf("there is no file %s", r.folder.Display(path)).WithHint(reffile.Hint(path, paths))
	}
	return r.folder.Read(path)
}

func locationOf(uses []use) []string {
	if located := surest(uses, func(one use) bool { return isDirect(one) && one.tag.Location() != nil }); len(located) > 0 {
		return located[0].tag.Location()
	}
	return nil
}

// reseal gives a ref file the type t and the draft's settings, and keeps its value.
func (r *run) reseal(ctx context.Context, u *usage, t reftypes.Type, draft refs.Draft, old reffile.File, reason string) error {
	from, action, path := r.typeNamed(cmp.Or(old.Type, t.Name)), refs.Reencrypted, draft.Path
	if from.Backend == nil {
		return diag.Newf("its file has the type %s, which is not known", from.Name)
	}
	if from.Name != t.Name {
		action, reason = refs.Converted, "it had the type "+from.Name
	}
	if r.dryRun {
		r.changed(action, t.Name, path, reason)
		return nil
	}
	var file reffile.File
	err := r.folder.Update(ctx, path, session.AccessOf(t, draft), func() (_ []byte, err error) {
		// Under the folder's lock, so that this cannot bring back a value that was replaced meanwhile.
		if now, err := r.folder.Read(path); err != nil || now.Data != old.Data {
			return nil, cmp.Or(err, errors.New("its file has just changed; run the command again"))
		}
		if file, err = sealAgain(ctx, from, t, draft, old); err != nil {
			return nil, err
		}
		file.Origin, file.Revision = old.Origin, old.Revision
		if from.Name == t.Name && t.Secrecy == refs.Encrypted {
			file.KeepValueOf(old, path)
		}
		return file.Bytes()
	})
	if err != nil {
		return err
	}
	r.changed(action, t.Name, path, reason)
	r.resealed[old.AsOrigin(path)] = file.AsOrigin(path)
	r.noteExposure(path, readers(from, old), readers(t, file))
	if from.Secrecy != refs.Encrypted {
		return r.stamp(ctx, r.derivedFrom(u, reftypes.ID{Path: path}), t, path, old)
	}
	return nil
}

func sealAgain(ctx context.Context, from, to reftypes.Type, draft refs.Draft, old reffile.File) (reffile.File, error) {
	record := old.Record()
	if from.Name == to.Name {
		record.Settings, record.Location = draft.Settings, draft.Location
		if rewrapper, ok := to.Backend.(refs.Rewrapper); ok {
			if again, err := rewrapper.Rewrap(ctx, record, draft.Settings); !errors.Is(err, errors.ErrUnsupported) {
				return session.FileOf(to, again), err
			}
		}
	}
	secret, err := from.Backend.Open(ctx, record)
	if err != nil {
		return reffile.File{}, err
	}
	// The ref must reveal as the same text, also where a backend has undone the base64 or a type holds only text.
	_, encoded := reffile.DecodeBase64(string(secret))
	draft.Value, draft.Base64 = secret, old.Base64 && encoded
	file, err := session.Seal(ctx, to, draft)
	if err != nil || from.Name == to.Name {
		return file, err
	}
	// Whoever converts need not be able to decrypt, so only a wrong answer counts.
	record = file.Record()
	record.Settings = draft.Settings
	if back, err := to.Backend.Open(ctx, record); err == nil && !bytes.Equal(back, secret) {
		return file, diag.Newf("with these settings %s does not keep the value, so the secret would be lost", to.Name).WithHint("name a real key")
	}
	return file, nil
}

// An exposure is a ref whose old file, which version control keeps, has readers that the new one has not.
type exposure struct {
	path    string
	readers []string
}

func (r *run) noteExposure(path string, before, after []string) {
	if slices.Contains(after, anyone) {
		if !slices.Contains(before, anyone) {
			r.warn(diag.Warningf(diag.Pos{}, "%s is not encrypted any more: anyone who can read the file has the value", r.folder.Display(path)))
		}
		return
	}
	if lost := slices.DeleteFunc(before, func(reader string) bool { return slices.Contains(after, reader) }); len(lost) > 0 {
		r.exposed = append(r.exposed, exposure{path, lost})
	}
}

func (r *run) warnOfExposure(u *usage) {
	if len(r.exposed) == 0 {
		return
	}
	lost := map[string]bool{}
	var generated, typed, steps []string
	for _, e := range r.exposed {
		for _, reader := range e.readers {
			lost[reader] = true
		}
		if slices.ContainsFunc(u.uses[reftypes.ID{Path: e.path}], hasGenerator) {
			generated = append(generated, e.path)
		} else {
			typed = append(typed, e.path)
		}
	}
	if len(generated) > 0 {
		steps = append(steps, "purser refs --rotate "+strings.Join(generated, " "))
	}
	if len(typed) > 0 {
		steps = append(steps, "purser refs --write, with a value from its issuer, for: "+strings.Join(typed, " "))
	}
	what := "ciphertext"
	if lost[anyone] {
		what = "file"
	}
	r.warn(diag.Warningf(diag.Pos{}, "git still holds the old %s, which %s can open, so rotate these refs:", what, strings.Join(slices.Sorted(maps.Keys(lost)), ", ")).
		WithDetail(strings.Join(steps, "\n")))
}
