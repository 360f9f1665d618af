package fetch

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/compile/fetch/lockfile"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/proc/worktree"
	"github.com/purser-dev/purser/pkg/diag"
)

const fetchHint = "run `purser compile --fetch`"

// Verify fails if the lock, or the files in this checkout, are of another version than the inventory asks for.
// It reads the lock from project, and changes nothing. A project without a lock passes.
func (f *Fetcher) Verify(ctx context.Context, project *files.Reader, dependencies Dependencies) error {
	items, overruled := f.distinct(dependencies.Selected)
	if len(items) == 0 {
		return nil
	}
	s, err := f.readState(project, dependencies, items)
	if err != nil {
		return err
	}
	f.absent = slices.DeleteFunc(slices.Clone(items), func(it *item) bool {
		entries, err := os.ReadDir(it.output)
		return err == nil && len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist)
	})
	if s.lockText == nil {
		return nil
	}
	for _, d := range overruled {
		if d.Severity == diag.Warning {
			f.Warnings = append(f.Warnings, d)
		} else {
			err = errors.Join(err, d)
		}
	}
	claimed := s.claims()
	for _, it := range items {
		if problem := s.disagreement(it); problem != nil {
			err = errors.Join(err, problem.WithHint(fetchHint))
		} else if names := s.strangers(ctx, it); len(names) > 0 {
			err = errors.Join(err, it.errorAt("output_path", "%s has files that differ from those in %s, and may be of another version", it.OutputPath, lockfile.Name).
				WithDetail(listFiles(names)).WithHint("move the folder away and "+fetchHint+"; if they are your edits, add them to git"))
		} else {
			s.warnOfEdits(it, claimed)
		}
	}
	return err
}

func (s *state) disagreement(it *item) *diag.Diagnostic {
	entry := s.lock[it.Key]
	switch {
	case entry != nil && entry.Pin != it.Pin:
		key, locked, asked := firstDifference(entry.Pin, it.Pin)
		return it.errorAt(key, "%s has %s with %s %s, and the inventory asks for %s", lockfile.Name, it.OutputPath, key, locked, asked)
	case entry != nil && len(s.outdated(it)) > 0:
		return it.errorAt("output_path", "%s holds an older version of %s than %s records", it.OutputPath, it.name(), lockfile.Name)
	case entry != nil && holdsOtherChart(it, entry):
		return it.errorAt("output_path", "%s holds version %s of %s, and %s records %s", it.OutputPath, chartVersion(it.output), it.name(), lockfile.Name, entry.ChartVersion)
	case entry != nil:
		return nil
	case slices.ContainsFunc(s.predecessors(s.lock, it), func(e *lockfile.Entry) bool { return e.OutputPath == it.OutputPath }):
		return it.errorAt("source", "%s has %s from another source than the inventory asks for", lockfile.Name, it.OutputPath)
	case slices.Contains(s.absent, it):
		return it.errorAt("source", "%s is not in %s, and has not been fetched into %s", it.name(), lockfile.Name, it.OutputPath)
	}
	s.Warnings = append(s.Warnings, it.warningf("%s is not in %s, so its version is unknown", it.OutputPath, lockfile.Name).WithHint(fetchHint))
	return nil
}

// firstDifference returns a key of two pins that differ, and its values for a message.
func firstDifference(a, b lockfile.Pin) (key, inA, inB string) {
	values := func(p lockfile.Pin) []string {
		return []string{p.Type, p.Ref, p.Version, p.SHA256, p.ChartName, p.Subdir, p.Subpath, p.MediaType, strconv.FormatBool(p.Submodules), strconv.FormatBool(p.Unpack)}
	}
	keys := []string{"type", "ref", "version", "sha256", "chart_name", "subdir", "subpath", "media_type", "submodules", "unpack"}
	i := 0
	for i < len(keys)-1 && values(a)[i] == values(b)[i] {
		i++
	}
	return keys[i], strconv.Quote(values(a)[i]), strconv.Quote(values(b)[i])
}

// differing returns the files of an item's entry that have other content than the lock allows, and those that are missing.
func (s *state) differing(it *item, claimed map[string][]string) (edited, missing []string) {
	entry := s.lock[it.Key]
	if entry == nil || slices.Contains(s.absent, it) {
		return nil, nil
	}
	for name := range entry.Files {
		file := filepath.Join(it.output, name)
		if now := digestOfFile(file); now == "" {
			missing = append(missing, path.Join(it.OutputPath, name))
		} else if !slices.Contains(claimed[file], now) {
			edited = append(edited, path.Join(it.OutputPath, name))
		}
	}
	return edited, missing
}

// strangers returns the differing files that nothing shows to be edits: purser did not install the locked
// version in this checkout, and git does not track them. A stale cache of a CI job leaves such files.
func (s *state) strangers(ctx context.Context, it *item) []string {
	entry, installed := s.lock[it.Key], s.installed[it.Key]
	repository, inGit := worktree.Find(files.Resolve(s.OutputPath))
	if entry == nil || !inGit || installed != nil && maps.Equal(installed.Files, entry.Files) {
		return nil
	}
	edited, _ := s.differing(it, s.claims())
	if len(edited) == 0 {
		return nil
	}
	tracked, err := repository.Tracked(ctx)
	return slices.DeleteFunc(edited, func(name string) bool { return err != nil || tracked[name] || !filepath.IsLocal(name) })
}

// warnOfEdits names the files that are not as they were fetched.
func (s *state) warnOfEdits(it *item, claimed map[string][]string) {
	edited, missing := s.differing(it, claimed)
	if len(edited) > 0 {
		s.Warnings = append(s.Warnings, it.warningf("%s has files that differ from those in %s", it.OutputPath, lockfile.Name).
			WithDetail(listFiles(edited)).WithHint("unless you edited them, delete them and "+fetchHint))
	}
	if len(missing) > 0 {
		s.Warnings = append(s.Warnings, it.warningf("%s lacks files that %s lists", it.OutputPath, lockfile.Name).
			WithDetail(listFiles(missing)).WithHint("unless you left them out, "+fetchHint))
	}
}

// Explain adds to the errors of a compile that Verify found dependencies which were never fetched.
func (f *Fetcher) Explain(err error) error {
	if len(f.absent) == 0 || err == nil {
		return err
	}
	return diag.Map(err, func(d *diag.Diagnostic) {
		named := slices.IndexFunc(f.absent, func(it *item) bool { return strings.Contains(d.Subject(), path.Base(it.OutputPath)) })
		hint := "the dependency " + f.absent[max(named, 0)].OutputPath + " has not been fetched: " + fetchHint
		switch {
		case len(d.Targets) == 0:
		case named >= 0 || d.Hint == "":
			d.Hint = hint
		default:
			d.Hint += "; also, " + hint
		}
	})
}
