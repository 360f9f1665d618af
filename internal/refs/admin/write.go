package admin

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// Write stores a ref, or points one at a value that its store holds.
func (a Admin) Write(ctx context.Context, o refs.WriteOptions) (*refs.Report, error) {
	r := a.begin(o.DryRun)
	t, path, err := r.parseToken(o.Ref)
	if err != nil {
		return r.report, err
	}
	draft, err := r.draft(ctx, t, path, o.Target, o.Keys)
	if err != nil {
		return r.report, err
	}
	if err := r.store.CheckWritable(t, path); err != nil {
		return r.report, about("cannot store "+o.Ref, err)
	}
	if o.Value.Path == "" && o.Value.Reader == nil {
		return r.report, r.adopt(ctx, t, draft)
	}
	if draft.Value, err = reffile.ReadInput(ctx, r.Refs.Dir, o.Value); err != nil {
		return r.report, err
	}
	if !o.Binary && !utf8.Valid(draft.Value) {
		return r.report, diag.Newf("%s is not UTF-8 text", o.Value).WithHint("pass --binary to store its bytes")
	}
	return r.report, about("cannot store "+o.Ref, r.write(ctx, t, draft, o))
}

func (r *run) write(ctx context.Context, t reftypes.Type, draft refs.Draft, o refs.WriteOptions) error {
	action := refs.Written
	if t.Getter == nil && r.store.Folder(t).Has(draft.Path) {
		action = refs.Replaced
	}
	// What echo makes of an unset variable is empty too.
	if strings.Trim(string(draft.Value), "\r\n") == "" && !o.Force && (action == refs.Replaced || isKept(ctx, t, draft)) {
		return diag.Newf("%s is empty, and would replace the ref's value", o.Value).WithHint("pass --force if that is meant")
	}
	if draft.Base64 = o.Base64; o.Base64 {
		draft.Value = base64.StdEncoding.AppendEncode(nil, draft.Value)
	}
	old, oldErr := r.folder.Read(draft.Path)
	if !r.dryRun {
		if err := r.store.Write(ctx, t.Name, draft); err != nil {
			return err
		}
	}
	reason := ""
	if oldErr == nil && t.Backend != nil {
		if old.Type != "" && old.Type != t.Name {
			reason = "it had the type " + old.Type
		}
		r.outdate(ctx, t, draft.Path, old)
	}
	r.changed(action, t.Name, draft.Path, reason)
	return nil
}

// isKept counts a store that does not answer as one that has the secret.
func isKept(ctx context.Context, t reftypes.Type, draft refs.Draft) bool {
	err := refs.ErrNotFound
	if adopter, points := t.Backend.(refs.Adopter); points {
		_, err = adopter.Adopt(ctx, draft)
	} else if t.Getter != nil {
		_, err = t.Getter.Get(ctx, draft.Path)
	}
	return !errors.Is(err, refs.ErrNotFound)
}

// outdate warns of the refs that derive from a replaced one. It looks only at parameters, since a write runs no step.
func (r *run) outdate(ctx context.Context, t reftypes.Type, path string, old reffile.File) {
	if now, err := r.folder.Read(path); !r.dryRun && err == nil && t.Secrecy != refs.Encrypted && now.Data == old.Data {
		return
	}
	targets, _ := r.Load(ctx, nil) // a ref can be written without an inventory
	u, source := r.index(targets), t.ID(path)
	if derived := r.derivedFrom(u, source); len(derived) > 0 {
		r.passes(r.stamp(ctx, derived, t, source.Path, old))
		paths := strings.Join(pathsOf(derived), " ")
		r.warn(diag.Warningf(diag.Pos{}, "what derives from %s must be renewed: %s", source.Path, paths).WithHint("purser refs --rotate " + paths))
	}
}

func (r *run) adopt(ctx context.Context, t reftypes.Type, draft refs.Draft) error {
	adopter, ok := t.Backend.(refs.Adopter)
	if !ok {
		return diag.Newf("--write needs the value to store").WithHint("pass -f FILE, or -f - to read standard input")
	}
	record, err := adopter.Adopt(ctx, draft)
	if err == nil && !r.dryRun {
		err = r.folder.Save(ctx, draft.Path, session.AccessOf(t, draft), session.FileOf(t, record))
	}
	if err == nil {
		r.changed(refs.Adopted, t.Name, draft.Path, "")
	}
	return about("cannot point "+t.Name+":"+draft.Path+" at a stored value", err)
}
