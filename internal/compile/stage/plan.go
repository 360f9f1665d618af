package stage

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// ErrOvertaken means that a file which a skipped target relied on changed during the run.
var ErrOvertaken = errors.New("compiled/ changed during the run")

// A Publication is the state that compiled/ must reach.
type Publication struct {
	Dir     string   // compiled/, absolute
	Folders []string // the parts of it to replace; "" is all of it
	Files   map[string]File
	// Spared returns the folders of other targets. It is asked only before a sub-folder would be removed.
	Spared func() []string
}

// A Change is one difference between compiled/ and a Publication.
type Change struct {
	Name string
	Old  fs.FileInfo // nil if there is nothing yet
	New  *File       // nil if it goes
}

// IsFile reports whether a file, rather than only a folder, comes, goes or changes.
func (c Change) IsFile() bool {
	return c.Old != nil && !c.Old.IsDir() || c.New != nil && !c.New.Mode.IsDir()
}

// plan returns the changes sorted by name, so a folder comes before what it holds.
func (p Publication) plan() ([]Change, error) {
	listing, err := List(p.Dir, p.Folders)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for name, file := range p.Files {
		old := listing[name]
		switch {
		case holds(p.Dir, old, file):
			continue
		case file.kept != nil && !file.Mode.IsDir():
			return nil, ErrOvertaken
		case old != nil && !old.IsDir() && !p.covers(name):
			return nil, fmt.Errorf("%s/%s is not a folder, and does not belong to the selected targets", Compiled, name)
		}
		changes = append(changes, Change{name, old, &file})
	}
	for _, name := range p.stale(listing) {
		changes = append(changes, Change{Name: name, Old: listing[name]})
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Name, b.Name) })
	return changes, nil
}

func (p Publication) covers(name string) bool {
	return slices.ContainsFunc(p.Folders, func(folder string) bool { return Within(name, folder) })
}

func (p Publication) stale(listing Listing) []string {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(listing)), func(name string) bool {
		_, wanted := p.Files[name]
		return wanted || !p.covers(name)
	})
	// Another target's folder inside a selected one may also hold some of the selected target's files.
	inSubFolder := func(name string) bool { return listing[name].IsDir() || !slices.Contains(p.Folders, path.Dir(name)) }
	if p.Spared == nil || !slices.ContainsFunc(names, inSubFolder) {
		return names
	}
	spared := p.Spared()
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(spared, func(other string) bool {
			return Within(other, name) && listing[other] != nil || Within(name, other) && !p.coversInside(other, name)
		})
	})
}

// coversInside reports whether name belongs to a selected target whose folder lies inside other.
func (p Publication) coversInside(other, name string) bool {
	return slices.ContainsFunc(p.Folders, func(folder string) bool { return Within(folder, other) && Within(name, folder) })
}
