package admin

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/refs/refgen"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
)

// A use is one tag of one target.
type use struct {
	target *Target
	tag    session.Tag
	rank   rank
}

// A rank says how surely a target needs a ref.
type rank uint8

const (
	asSource     rank = iota // of the tag's reveal function
	inParameters             // perhaps through a class, and never written
	inOutput
)

// A usage is who uses which ref.
type usage struct {
	targets map[string]*Target
	uses    map[reftypes.ID][]use // by target
	gaps    []*diag.Diagnostic    // why some uses may be unknown
	broken  bool                  // some target does not compile
}

// survey evaluates the named targets, or all. The error is about those that cannot be loaded, and the usage lacks them.
func (r *run) survey(ctx context.Context, names ...string) (*usage, error) {
	targets, loadErr := r.Load(ctx, names)
	if len(targets) > 0 {
		if err := r.Evaluate(ctx, targets); err != nil {
			return r.index(nil), err
		}
	}
	return r.index(targets), loadErr
}

func (r *run) index(targets []*Target) *usage {
	u := &usage{targets: map[string]*Target{}, uses: map[reftypes.ID][]use{}}
	for _, target := range targets {
		u.targets[target.Name] = target
		gap := target.Err
		if u.broken = u.broken || gap != nil; gap == nil && target.Unsure != "" {
			gap = errors.New(target.Unsure)
		}
		for _, d := range diag.All(gap) {
			d.Severity, d.Targets = diag.Warning, []string{target.Name}
			d.Message = "some tags may be unknown: " + d.Message
			u.gaps = append(u.gaps, d)
		}
		for _, tag := range target.Tags {
			r.add(u, use{target, tag, inOutput})
		}
		for _, tag := range target.Named {
			r.add(u, use{target, tag, inParameters})
		}
	}
	u.gaps = diag.Merge(u.gaps)
	return u
}

func (r *run) add(u *usage, one use) {
	// A tag that carries its ref names no path, and what is not safe to show is not listed.
	if one.tag.Path == "" || !strings.Contains(one.tag.String(), one.tag.Path) {
		return
	}
	t := r.typeNamed(one.tag.Type)
	ref := t.ID(one.tag.Path)
	u.uses[ref] = append(u.uses[ref], one)
	for _, source := range refgen.Sources(one.tag.Functions()) {
		ref = t.ID(refgen.SourcePath(source))
		u.uses[ref] = append(u.uses[ref], use{one.target, one.tag, asSource})
	}
}

// surest returns the uses of the highest rank among those that pass.
func surest(uses []use, passes func(use) bool) (best []use) {
	for _, one := range uses {
		switch {
		case !passes(one), len(best) > 0 && one.rank < best[0].rank:
		case len(best) > 0 && one.rank > best[0].rank:
			best = []use{one}
		default:
			best = append(best, one)
		}
	}
	return best
}

func isDirect(one use) bool { return one.rank != asSource }

func hasGenerator(one use) bool { return isDirect(one) && one.tag.Functions() != "" }

func targetsOf(uses []use) (targets []*Target) {
	for _, one := range uses {
		targets = append(targets, one.target)
	}
	return slices.Compact(targets)
}

func namesOf(targets []*Target) []string {
	names := make([]string, len(targets))
	for i, target := range targets {
		names[i] = target.Name
	}
	return names
}

// holders returns the targets whose settings a ref should have: the one whose folder it lies in, or else those that use it.
func (u *usage) holders(ref reftypes.ID) []*Target {
	folders := strings.Split(path.Dir(ref.Path), "/")
	if owner := u.targets[folders[0]]; owner != nil {
		return []*Target{owner}
	}
	users := targetsOf(surest(u.uses[ref], func(use) bool { return true }))
	if owners := slices.DeleteFunc(slices.Clone(users), func(t *Target) bool { return !slices.Contains(folders, t.Name) }); len(owners) > 0 {
		return owners
	}
	return users
}

// withSettings returns one of the targets for each different set of settings that they have for a type.
func withSettings(targets []*Target, typ string) (distinct []*Target) {
	seen := map[string]bool{}
	for _, target := range targets {
		settings := target.Secrets.Get(typ)
		if text, _ := settings.MarshalJSON(); !settings.IsNull() && !seen[string(text)] {
			seen[string(text)], distinct = true, append(distinct, target)
		}
	}
	return distinct
}

// unused returns the files of the refs folder that no tag leads to, by its path or through a link.
func (r *run) unused(u *usage) ([]string, error) {
	// A file system that ignores case finds a file under any spelling.
	used := map[string][]string{}
	for ref := range u.uses {
		if file, err := r.folder.Resolve(ref.Path); ref.Store == "" && err == nil {
			key := strings.ToLower(filepath.ToSlash(file))
			used[key] = append(used[key], file)
		}
	}
	paths, err := r.folder.Paths(".")
	return slices.DeleteFunc(paths, func(path string) bool {
		file, _ := r.folder.Resolve(path)
		return len(u.uses[reftypes.ID{Path: path}]) > 0 ||
			slices.ContainsFunc(used[strings.ToLower(filepath.ToSlash(file))], func(other string) bool { return r.folder.Same(file, other) })
	}), err
}
