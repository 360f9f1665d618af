package admin

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/purser-dev/purser/internal/refs/envref"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	anyone      = "anyone"
	unknownType = "unknown"
)

// List returns the refs that targets use and the refs folder holds. With a target, it returns only that target's.
func (a Admin) List(ctx context.Context, target string) (*refs.Listing, error) {
	r := a.begin(false)
	entries, err := r.list(ctx, target)
	if err != nil {
		entries = nil
	}
	slices.SortFunc(entries, func(x, y refs.Entry) int { return cmp.Or(cmp.Compare(x.Path, y.Path), cmp.Compare(x.Type, y.Type)) })
	return &refs.Listing{Entries: entries, Warnings: r.report.Warnings}, err
}

func (r *run) list(ctx context.Context, target string) (entries []refs.Entry, err error) {
	var names []string
	if target != "" {
		names = []string{target}
	}
	u, err := r.survey(ctx, names...)
	if err != nil {
		return nil, err
	}
	r.warn(u.gaps...)
	for _, ref := range slices.SortedFunc(maps.Keys(u.uses), reftypes.ID.Compare) {
		entries = append(entries, r.usedEntries(ref, u.uses[ref])...)
	}
	if target == "" {
		unused, err := r.unusedEntries(u)
		if entries = append(entries, unused...); err != nil {
			return nil, err
		}
	}
	return entries, r.describeEnv(entries)
}

// usedEntries returns an entry for each type that tags give to a ref.
func (r *run) usedEntries(ref reftypes.ID, uses []use) []refs.Entry {
	var file *reffile.File
	if ref.Store == "" && r.folder.Has(ref.Path) {
		if read, err := r.folder.Read(ref.Path); r.passes(err) {
			file = &read
		}
	}
	byType, direct := map[string][]use{}, surest(uses, isDirect)
	for _, one := range uses {
		name := one.tag.Type
		if one.rank == asSource && file != nil && r.typeNamed(file.Type).Backend != nil {
			name = file.Type
		} else if one.rank == asSource && len(direct) > 0 {
			name = direct[0].tag.Type
		}
		byType[name] = append(byType[name], one)
	}
	var entries []refs.Entry
	for name, uses := range byType {
		t := r.typeNamed(name)
		entry := refs.Entry{
			Type: name, Path: ref.Path, Status: r.status(t, ref.Path, file),
			Targets: namesOf(targetsOf(uses)), Generator: slices.ContainsFunc(uses, hasGenerator),
		}
		if file != nil {
			entry.Readers = readers(r.typeNamed(cmp.Or(file.Type, name)), *file)
		}
		entries = append(entries, entry)
	}
	return entries
}

func (r *run) status(t reftypes.Type, path string, file *reffile.File) refs.Status {
	if t.Backend == nil && t.Source != refs.Mounted {
		return refs.Unchecked
	}
	folder := r.store.Folder(t)
	switch _, err := folder.Resolve(path); {
	case !r.passes(err) || !folder.Has(path):
		return refs.Missing
	case file != nil && !canRead(t, r.typeNamed(file.Type)):
		return refs.Mismatched
	}
	return refs.Present
}

// canRead reports whether a tag's type suits a file's. The unencrypted types read each other's files, as in Kapitan.
func canRead(tag, file reftypes.Type) bool {
	return file.Backend == nil || tag.Name == file.Name || tag.Secrecy != refs.Encrypted && file.Secrecy != refs.Encrypted
}

func readers(t reftypes.Type, file reffile.File) []string {
	if auditor, ok := t.Backend.(refs.Auditor); ok {
		return auditor.Readers(file.Record())
	}
	if t.Secrecy != refs.Encrypted {
		return []string{anyone}
	}
	return nil
}

func (r *run) unusedEntries(u *usage) (entries []refs.Entry, err error) {
	paths, err := r.unused(u)
	for _, path := range paths {
		entry := refs.Entry{Type: unknownType, Path: path, Status: refs.Unused, Targets: []string{}}
		if len(u.gaps) > 0 {
			entry.Status = refs.Unchecked
		}
		if file, err := r.folder.Read(path); r.passes(err) && r.typeNamed(file.Type).Backend != nil {
			entry.Type, entry.Readers = file.Type, readers(r.typeNamed(file.Type), file)
		}
		entries = append(entries, entry)
	}
	return entries, err
}

func (r *run) describeEnv(entries []refs.Entry) error {
	s := r.store.NewSession(value.Value{}, nil)
	defer func() { r.warn(s.Usage().Notes...) }()
	for i := range entries {
		entry := &entries[i]
		if r.typeNamed(entry.Type).Source != refs.Environment || entry.Status == refs.Mismatched {
			continue
		}
		env, err := s.Environment()
		if err != nil {
			return err
		}
		var stored *string
		if file, err := r.folder.Read(entry.Path); err == nil {
			stored = &file.Data
		}
		answer := env.Lookup(entry.Path, stored)
		entry.Variable, entry.EnvFile = answer.Variable, answer.File
		entry.Source = [...]string{envref.Nowhere: "none", envref.Process: "environment", envref.File: "env-file", envref.Default: "default"}[answer.Origin]
		switch {
		case len(entry.Targets) == 0:
		case answer.Found():
			entry.Status = refs.Present
		default:
			entry.Status = refs.Missing
		}
	}
	return nil
}

// Unused returns a warning for each file that List calls unused, or a note for each reason why it cannot tell.
func (a Admin) Unused(ctx context.Context) ([]*diag.Diagnostic, error) {
	r := a.begin(false)
	u, err := r.survey(ctx)
	if err != nil || len(u.gaps) > 0 {
		for _, gap := range u.gaps {
			gap.Severity = diag.Note
		}
		return u.gaps, err
	}
	paths, err := r.unused(u)
	for _, path := range paths {
		warning := diag.Warningf(diag.Pos{File: r.folder.Display(path)}, "no target uses the ref %s", path)
		warning.Private = true
		r.warn(warning.WithHint("purser refs --prune deletes such refs"))
	}
	return r.report.Warnings, err
}
