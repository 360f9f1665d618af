package stage

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/python/fnmatch"
	"github.com/purser-dev/purser/pkg/diag"
)

// OwnFolderHint is the way out for two targets with one folder.
const OwnFolderHint = "give each its own kapitan.vars.target, or leave it out to use the target's name"

// checkShared refuses to replace a file in a folder that an unselected target has too.
// To find those is dear, so it looks only where a target of another name writes, or once wrote.
func (p *plan) checkShared() error {
	if p.Spared == nil || p.covered[""] {
		return nil
	}
	aliased := setOf(slices.Concat(p.Aliased, p.ledger.Aliased))
	var others folderSet
	for _, c := range p.changes {
		if c.Old == nil || c.Old.IsDir() || c.New == nil {
			continue
		}
		folder := path.Dir(c.Name)
		for folder != "." && !p.covered[folder] {
			folder = path.Dir(folder)
		}
		if !aliased[folder] {
			continue
		}
		if others == nil {
			others = setOf(p.Spared())
		}
		if others[folder] {
			return diag.Newf("cannot replace %s/%s: a target that is not selected is also written to %[1]s/%[3]s", Compiled, c.New.Shown(), folder).
				WithHint(OwnFolderHint)
		}
	}
	return nil
}

// An Unmatched is an input path that matches nothing, in a step that does not say that it may.
type Unmatched struct {
	Path   string
	Pos    diag.Pos
	Folder string // the step's output folder, from the staging folder
	Label  string // that as it was written
}

// key is a name in the step's output folder, so that the ledger forgets it when that folder is published again.
func (u Unmatched) key() string { return strings.TrimPrefix(u.Label, Compiled+"/") + "/\x00" + u.Path }

// couldGive reports whether the input, when it was there, could have been the source of a published file.
func (u Unmatched) couldGive(name string) bool {
	name, inside := strings.CutPrefix(Compiled+"/"+name, u.Folder+"/")
	if !inside {
		return false
	}
	base := path.Base(u.Path)
	extension := path.Ext(base)
	if mayBeFolder := strings.HasSuffix(u.Path, "/") || extension == ".d" || strings.Trim(extension, ".0123456789") == ""; mayBeFolder {
		return true
	}
	// A step may strip a suffix.
	return !strings.Contains(name, "/") && (strings.HasPrefix(base, name) || fnmatch.Match(strings.TrimSuffix(base, extension), name) || fnmatch.Match(base, name))
}

// checkUnmatched refuses to remove the output of an input that went missing. One that the last publication lacked too has none.
func (p *plan) checkUnmatched() error {
	var failures []error
	for _, u := range p.Unmatched {
		if _, known := slices.BinarySearch(p.ledger.Unmatched, u.key()); known {
			continue
		}
		var lost []string
		for _, c := range p.changes {
			if c.removesFile() && u.couldGive(c.Name) {
				lost = append(lost, Compiled+"/"+p.shown(c.Name))
			}
		}
		if len(lost) > 0 {
			failures = append(failures, diag.Errorf(u.Pos, "the input path %q matches nothing, so its output would be removed", u.Path).
				WithDetail(ListOf(lost)).
				WithHint("correct the path; to let the files go, set `ignore_missing: true` on the step, or delete the step"))
		}
	}
	return errors.Join(failures...)
}
