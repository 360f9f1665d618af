// Package admin looks after refs once they exist: it writes, lists, re-encrypts, converts, rotates and prunes them.
package admin

import (
	"context"
	"strings"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// An Admin works on the refs of one project. Its results are never nil.
type Admin struct {
	Refs session.Options // with Registry and Dir set
	// Load returns the named targets, or all if there are no names. An error leaves out the targets that it is about.
	Load func(ctx context.Context, names []string) ([]*Target, error)
	// Evaluate fills in the targets' Tags, Unsure and Err.
	Evaluate func(ctx context.Context, targets []*Target) error
}

// A Target is what admin needs to know of one.
type Target struct {
	Name    string
	Secrets value.Value   // parameters.kapitan.secrets
	Named   []session.Tag // in its parameters
	Tags    []session.Tag // in its output, as they were written
	Unsure  string        // why Tags may lack some
	Err     error         // why it does not compile
}

// A run is one call of an Admin's method.
type run struct {
	Admin
	store  *session.Store
	folder reffile.Folder
	dryRun bool
	report *refs.Report

	resealed map[reffile.Origin]reffile.Origin // the old and new hash of each file that kept its value
	exposed  []exposure
}

func (a Admin) begin(dryRun bool) *run {
	store := session.NewStore(a.Refs)
	return &run{
		Admin: a, store: store, folder: store.Folder(reftypes.Type{}), dryRun: dryRun,
		report: &refs.Report{}, resealed: map[reffile.Origin]reffile.Origin{},
	}
}

func (r *run) warn(warnings ...*diag.Diagnostic) {
	r.report.Warnings = append(r.report.Warnings, warnings...)
}

// passes turns err into warnings, since one bad ref should not hide the others.
func (r *run) passes(err error) bool {
	for _, d := range diag.All(err) {
		d.Severity = diag.Warning
		r.warn(d)
	}
	return err == nil
}

func (r *run) changed(action refs.Action, typ, path, reason string) {
	r.report.Changes = append(r.report.Changes, refs.Change{Action: action, Type: typ, Path: path, Reason: reason})
}

// typeNamed returns a Type with only a name if none is registered.
func (r *run) typeNamed(name string) reftypes.Type {
	t, _ := r.Refs.Registry.Lookup(name)
	t.Name = name
	return t
}

func (r *run) parseToken(token string) (t reftypes.Type, path string, err error) {
	name, path, ok := strings.Cut(token, ":")
	if !ok || name == "" || strings.Contains(path, ":") && !r.typeNamed(name).FreePaths || strings.ContainsAny(token, "?|") {
		// The token is not repeated: it may be a whole tag, with a password among its arguments.
		return t, "", diag.Newf("a ref is named as TYPE:PATH, with exactly one colon").
			WithHint("write for example base64:db/password, without ?{ }, a hash or functions")
	}
	t, err = r.Refs.Registry.Find(name)
	return t, path, err
}

// draft returns what a backend is given for a ref: a target's settings, and the flags that add to them.
func (r *run) draft(ctx context.Context, t reftypes.Type, path, target string, keys refs.Keys) (refs.Draft, error) {
	draft := refs.Draft{Path: path}
	if target != "" {
		targets, err := r.Load(ctx, []string{target})
		if err != nil {
			return draft, err
		}
		draft.Settings = targets[0].Secrets.Get(t.Name)
	}
	if taker, ok := t.Backend.(refs.KeyTaker); ok {
		if warning := taker.TakeKeys(&draft, keys); warning != nil {
			r.warn(warning)
		}
	} else if keys.Key != "" {
		draft.Settings = draft.Settings.With("key", value.NewString(keys.Key))
	}
	return draft, nil
}

// about puts what was being done before each message of err.
func about(action string, err error) error {
	return diag.Map(err, func(d *diag.Diagnostic) { d.Message = action + ": " + d.Message })
}
