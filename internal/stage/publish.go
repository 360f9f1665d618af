package stage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/dirlock"
)

// workFolder exists in compiled/ only while a run publishes from another file system, or after it was killed.
const workFolder = ".purser-publishing"

// Publish brings compiled/ to the state of p, and returns what changed.
//
// Runs take turns. Every file is put in place by a rename, so it is always whole,
// and if one step fails the earlier ones are taken back.
func (a *Area) Publish(ctx context.Context, p Publication) (changes []Change, err error) {
	if err := os.MkdirAll(p.Dir, fs.ModePerm); err != nil {
		return nil, fmt.Errorf("cannot make the folder %s: %w", p.Dir, cause(err))
	}
	unlock, err := dirlock.Lock(ctx, p.Dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	work := filepath.Join(p.Dir, workFolder)
	if _, err := os.Lstat(work); err == nil {
		if err := removeTree(work); err != nil {
			return nil, fmt.Errorf("cannot clean up after a run that was killed: %w", err)
		}
	}
	if changes, err = p.plan(); err != nil || len(changes) == 0 {
		return nil, err
	}
	defer func() { _ = removeTree(work) }() // or else the next run does
	s := swap{dir: p.Dir}
	if s.attic, err = a.bringNear(ctx, work, changes); err != nil {
		return nil, err
	}
	if err := s.apply(changes); err != nil {
		return nil, errors.Join(err, s.takeBack())
	}
	return changes, nil
}

// bringNear makes sure that the new files are on the file system of work, and returns a private folder there.
func (a *Area) bringNear(ctx context.Context, work string, changes []Change) (string, error) {
	attic := filepath.Join(a.dir, "attic")
	if os.Mkdir(attic, 0o700) == nil && os.Rename(attic, work) == nil && os.Rename(work, attic) == nil {
		return attic, context.Cause(ctx)
	}
	if err := os.MkdirAll(work, 0o700); err != nil {
		return "", fmt.Errorf("cannot write to %s: %w", filepath.Dir(work), cause(err))
	}
	for i, change := range changes {
		if change.New == nil || change.New.Mode.IsDir() {
			continue
		}
		if ctx.Err() != nil {
			break
		}
		near := filepath.Join(work, "new-"+strconv.Itoa(i))
		if err := copyFile(change.New.staged, near, change.New.Mode); err != nil {
			return "", fmt.Errorf("cannot write %s/%s: %w", Compiled, change.Name, cause(err))
		}
		change.New.staged = near
	}
	return work, context.Cause(ctx)
}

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
	for _, c := range changes {
		if c.New == nil {
			continue
		}
		if err := s.place(c, c.Old != nil && !inTheWay(c)); err != nil {
			return fmt.Errorf("cannot write %s/%s: %w", Compiled, c.Name, cause(err))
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
			return fmt.Errorf("cannot remove %s/%s: %w", Compiled, c.Name, cause(err))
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
