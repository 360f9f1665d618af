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
	dir, attic string
	undo       []func() error
}

func (s *swap) apply(changes []Change) error {
	// What is in the way goes first. On some file systems that includes a name in another case.
	coming := map[string]bool{}
	for _, c := range changes {
		if c.New != nil {
			coming[strings.ToLower(c.Name)] = true
		}
	}
	inTheWay := func(c Change) bool {
		return c.Old != nil && coming[strings.ToLower(c.Name)] && (c.New == nil || c.New.Mode.IsDir() || !c.Old.Mode().IsRegular())
	}
	if err := s.removeAll(changes, inTheWay); err != nil {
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
		} else if err := s.place(c, c.Old != nil && !inTheWay(c)); err != nil {
			return fmt.Errorf("cannot write %s/%s: %w", Compiled, c.Name, files.Cause(err))
		}
	}
	var gone []string
	for _, c := range changes {
		if inTheWay(c) {
			gone = append(gone, c.Name)
		}
	}
	return s.removeAll(changes, func(c Change) bool {
		return c.New == nil && !slices.ContainsFunc(gone, func(folder string) bool { return Within(c.Name, folder) })
	})
}

func (s *swap) removeAll(changes []Change, chosen func(Change) bool) error {
	var folders []string
	for _, c := range changes {
		if chosen(c) && c.Old.IsDir() {
			folders = append(folders, c.Name)
		}
	}
	// Last first, and one by one: a folder in a container image's lower layer cannot be renamed.
	for _, c := range slices.Backward(changes) {
		inChosenFolder := func(folder string) bool { return Within(c.Name, folder) }
		if c.Old == nil || !chosen(c) && !slices.ContainsFunc(folders, inChosenFolder) {
			continue
		}
		if err := s.remove(c); err != nil {
			return fmt.Errorf("cannot remove %s/%s: %w", Compiled, c.Name, files.Cause(err))
		}
	}
	return nil
}

func (s *swap) remove(c Change) error {
	path := filepath.Join(s.dir, c.Name)
	if c.Old.IsDir() {
		return s.step(os.Remove(path), func() error { return os.Mkdir(path, c.Old.Mode().Perm()) })
	}
	saved := s.nextInAttic()
	return s.step(os.Rename(path, saved), func() error { return os.Rename(saved, path) })
}

func (s *swap) place(c Change, replaces bool) error {
	path := filepath.Join(s.dir, c.Name)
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
	path := filepath.Join(s.dir, c.Name)
	return s.step(os.Rename(c.New.staged, path), func() error { return os.Rename(path, c.New.staged) })
}

// stagedWhole reports whether c is a new folder whose staged form holds just what is wanted in it,
// so that one rename can place it. first is the index of the first change inside it.
func stagedWhole(changes []Change, c Change) (first int, whole bool) {
	if c.Old != nil || !c.New.Mode.IsDir() || c.New.staged == "" {
		return 0, false
	}
	byName := func(c Change, name string) int { return strings.Compare(c.Name, name) }
	first, _ = slices.BinarySearchFunc(changes, c.Name+"/", byName)
	end := first
	for ; end < len(changes) && Within(changes[end].Name, c.Name); end++ {
		member := changes[end]
		if member.New == nil || member.New.staged != filepath.Join(c.New.staged, member.Name[len(c.Name):]) {
			return 0, false
		}
	}
	return first, end-first == c.New.holds && countBelow(c.New.staged) == c.New.holds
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

func (s *swap) nextInAttic() string { return filepath.Join(s.attic, "old-"+strconv.Itoa(len(s.undo))) }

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
			failures = append(failures, fmt.Errorf("cannot restore the old output: %w", err))
		}
	}
	return errors.Join(failures...)
}
