package stage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/files"
)

// A swap changes compiled/ step by step, and keeps what it displaces in the attic.
type swap struct {
	*plan
	attic   string
	allowed fs.FileMode
	undo    []func() error
	used    int // names in the attic
}

func (s *swap) apply() error {
	for _, f := range s.ignores {
		if err := s.rewrite(f.name(), f.old, f.during); err != nil {
			return err
		}
	}
	if err := s.changeEach(s.exchangeTargets()); err != nil {
		return err
	}
	for _, f := range s.ignores {
		if err := s.rewrite(f.name(), f.during, f.final); err != nil {
			return err
		}
	}
	return nil
}

func (s *swap) changeEach(changes []Change) error {
	// What is in the way goes first. On some file systems that includes a name in another case.
	coming, inTheWay := map[string]bool{}, folderSet{}
	for _, c := range changes {
		if c.New != nil {
			coming[strings.ToLower(c.Name)] = true
		}
	}
	for _, c := range changes {
		if c.Old != nil && coming[strings.ToLower(c.Name)] && (c.New == nil || c.New.Mode.IsDir() || !c.Old.Mode().IsRegular()) {
			inTheWay[c.Name] = true
		}
	}
	if err := s.removeAll(changes, func(c Change) bool { return inTheWay.holds(c.Name) }); err != nil {
		return err
	}
	placed := make([]bool, len(changes))
	for i, c := range changes {
		if c.New == nil || placed[i] {
			continue
		}
		// A folder that cannot move, as from another file system, is made anew.
		if first, whole := stagedWhole(changes, c); whole && s.moveFolder(c) == nil {
			for n := range c.New.holds {
				placed[first+n] = true
			}
		} else if err := s.place(c, c.Old != nil && !inTheWay[c.Name]); err != nil {
			return s.failure("write", c.Name, err)
		}
	}
	return s.removeAll(changes, func(c Change) bool { return c.New == nil && !inTheWay.holds(c.Name) })
}

// removeAll goes last first, and one by one: a folder in a container image's lower layer cannot be renamed.
func (s *swap) removeAll(changes []Change, chosen func(Change) bool) error {
	for _, c := range slices.Backward(changes) {
		if c.Old != nil && chosen(c) {
			if err := s.remove(c); err != nil {
				return s.failure("remove", c.Name, err)
			}
		}
	}
	return nil
}

func (s *swap) remove(c Change) error {
	path := s.path(c.Name)
	if c.Old.IsDir() {
		return s.step(os.Remove(path), func() error { return os.Mkdir(path, c.Old.Mode().Perm()) })
	}
	saved := s.nextInAttic()
	return s.step(os.Rename(path, saved), func() error { return os.Rename(saved, path) })
}

func (s *swap) place(c Change, replaces bool) error {
	path := s.path(c.Name)
	undo := func() error { return os.Remove(path) }
	if c.New.Mode.IsDir() {
		return s.step(os.Mkdir(path, fs.ModePerm), undo)
	}
	if replaces {
		saved := s.nextInAttic()
		if os.Link(path, saved) != nil { // not every file system has hard links
			if err := copyFile(path, saved, c.Old.Mode().Perm()); err != nil {
				return err
			}
		}
		undo = func() error { return os.Rename(saved, path) }
	}
	return s.step(os.Rename(c.New.staged, path), undo)
}

func (s *swap) moveFolder(c Change) error {
	path := s.path(c.Name)
	return s.step(os.Rename(c.New.staged, path), func() error { return os.Rename(path, c.New.staged) })
}

// stagedWhole reports whether c is a new folder whose staged form holds just what is wanted in it,
// so that one rename can place it. first is the index of the first change inside it.
func stagedWhole(changes []Change, c Change) (first int, whole bool) {
	if c.Old != nil || !c.New.Mode.IsDir() || c.New.staged == "" {
		return 0, false
	}
	first, end := below(changes, c.Name)
	for _, member := range changes[first:end] {
		if member.New == nil || member.New.staged != c.New.staged+filepath.FromSlash(member.Name[len(c.Name):]) {
			return 0, false
		}
	}
	return first, end-first == c.New.holds && countBelow(c.New.staged) == c.New.holds
}

// below returns the range of the changes inside a folder.
func below(changes []Change, folder string) (first, end int) {
	byName := func(c Change, name string) int { return strings.Compare(c.Name, name) }
	first, _ = slices.BinarySearchFunc(changes, folder+"/", byName)
	end, _ = slices.BinarySearchFunc(changes, folder+string('/'+1), byName)
	return first, end
}

// countBelow exposes a staged file that has vanished, as by a cleaner of the temporary folder.
func countBelow(dir string) (count int) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if count++; entry.IsDir() {
			count += countBelow(filepath.Join(dir, entry.Name()))
		}
	}
	return count
}

func (s *swap) nextInAttic() string {
	s.used++
	return filepath.Join(s.attic, "old-"+strconv.Itoa(s.used))
}

func (s *swap) step(err error, undo func() error) error {
	if err == nil {
		s.undo = append(s.undo, undo)
	}
	return err
}

func (s *swap) takeBack() error {
	var failures []error
	for _, undo := range slices.Backward(s.undo) {
		if err := undo(); err != nil {
			failures = append(failures, fmt.Errorf("cannot restore the old output: %w", files.Cause(err)))
		}
	}
	return errors.Join(failures...)
}
