package fetch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
)

// The name under which a file or folder is written before it is renamed into place. Runs take turns,
// so one name does, and a run clears away what a killed one left.
const partial = ".purser-fetch"

// An installation brings a payload to an output path.
type installation struct {
	*payload
	overwrite bool
	remove    []string // files below the output path; "." is the path itself
	fixed     []string // folders that must stay the folders that they are
}

// apply makes each file appear whole, and a folder too where the system can exchange it for a new one.
func (in installation) apply(output string) (changed bool, err error) {
	parent := filepath.Dir(output)
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return false, files.Cause(err)
	}
	// A download that was a file may become a folder, and the other way round.
	if in.isFile != slices.Contains(in.remove, ".") {
		removeFiles(output, in.remove)
		in.remove = nil
	}
	if in.isFile {
		entry := in.entries[0]
		entry.Name = filepath.Base(output)
		return in.merge(parent, []files.Entry{entry}, nil)
	}
	staged := filepath.Join(parent, partial)
	if _, err := os.Lstat(output); err == nil {
		return in.merge(output, in.entries, func() bool { return in.exchange(output, staged) })
	}
	defer os.RemoveAll(staged)
	if err := errors.Join(os.RemoveAll(staged), os.Mkdir(staged, 0o777)); err != nil {
		return false, files.Cause(err)
	}
	if _, err := in.merge(staged, in.entries, nil); err != nil {
		return false, err
	}
	return true, files.Cause(os.Rename(staged, output))
}

// exchange changes a twin of the folder, and then swaps the two. It reports whether that could be done.
func (in installation) exchange(output, twin string) bool {
	for _, dir := range in.fixed {
		if _, holds := files.Below(output, dir); holds {
			return false
		}
	}
	defer os.RemoveAll(twin)
	if os.RemoveAll(twin) != nil || linkTree(output, twin) != nil {
		return false
	}
	_, err := in.merge(twin, in.entries, nil)
	return err == nil && files.Exchange(twin, output) == nil
}

// linkTree makes a tree of hard links.
func linkTree(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		twin := to + strings.TrimPrefix(path, from)
		info, err := entry.Info()
		switch {
		case err != nil:
			return err
		case files.IsPrecious(entry.Name()) || path == from && !entry.IsDir():
			return errors.ErrUnsupported
		case entry.IsDir():
			return errors.Join(os.Mkdir(twin, 0o700), os.Chmod(twin, info.Mode()))
		case entry.Type()&fs.ModeSymlink != 0:
			target, err := os.Readlink(path)
			return errors.Join(err, os.Symlink(target, twin))
		}
		return os.Link(path, twin)
	})
}

// merge changes an existing folder. It first looks for anything that is in the way.
// atOnce, if it is not nil, may make several changes in a better way.
func (in installation) merge(dir string, entries []files.Entry, atOnce func() (done bool)) (changed bool, err error) {
	destination, err := os.OpenRoot(dir)
	if err != nil {
		return false, files.Cause(err)
	}
	defer destination.Close()
	var changes []files.Entry
	for _, entry := range entries {
		if needed, err := in.changes(destination, entry); err != nil && !in.makesWayFor(entry) {
			return false, fmt.Errorf("%s: %w", entry.Name, files.Cause(err))
		} else if needed || err != nil {
			changes = append(changes, entry)
		}
	}
	count := len(changes) + len(in.remove)
	if count > 1 && atOnce != nil && atOnce() {
		return true, nil
	}
	if err := removeBelow(destination, in.remove); err != nil {
		return true, err
	}
	for _, entry := range changes {
		if err := in.put(destination, entry); err != nil {
			return true, fmt.Errorf("%s: %w", entry.Name, files.Cause(err))
		}
	}
	return count > 0, nil
}

// makesWayFor reports whether a file goes that lies on the way to entry, or inside it.
func (in installation) makesWayFor(entry files.Entry) bool {
	return slices.ContainsFunc(in.remove, func(name string) bool { return stage.Within(entry.Name, name) || stage.Within(name, entry.Name) })
}

// removeFiles removes what it can of those files, and then their folder if that is empty.
func removeFiles(dir string, names []string) {
	if root, err := os.OpenRoot(dir); err == nil {
		_ = removeBelow(root, names)
		_ = root.Close()
	}
	if len(names) > 0 {
		_ = os.Remove(dir)
	}
}

// removeBelow removes files, and the folders that are empty without them.
func removeBelow(root *os.Root, names []string) error {
	for _, name := range names {
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w", name, files.Cause(err))
		}
		for name = path.Dir(name); name != "." && root.Remove(name) == nil; {
			name = path.Dir(name)
		}
	}
	return nil
}

// changes reports whether entry has to be written. An equal file is not, so that --watch does not see a change.
func (in installation) changes(destination *os.Root, entry files.Entry) (bool, error) {
	stat := destination.Lstat // a link in a file's place is replaced, not written through
	if entry.Info.IsDir() {
		stat = destination.Stat
	}
	old, err := stat(entry.Name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return true, nil
	case err != nil:
		return false, err
	case old.IsDir() && !entry.Info.IsDir():
		return false, errors.New("a folder is in the place of this file")
	case !old.IsDir() && entry.Info.IsDir():
		return false, errors.New("a file is in the place of this folder")
	case old.IsDir() || !in.overwrite:
		return false, nil
	case old.Mode() != in.mode(destination, entry) || old.Size() != entry.Info.Size():
		return true, nil
	}
	before, beforeErr := digest(destination.Open(entry.Name))
	after, err := digest(in.root.Open(entry.Path))
	return beforeErr != nil || before != after, err
}

// mode returns the permissions of the installed file. A plain download has none, so it keeps those of the file it replaces.
func (p *payload) mode(destination *os.Root, entry files.Entry) fs.FileMode {
	if p.isFile {
		if old, err := destination.Lstat(entry.Name); err == nil && old.Mode().IsRegular() {
			return old.Mode().Perm()
		}
	}
	return entry.Info.Mode().Perm()
}

func (p *payload) put(destination *os.Root, entry files.Entry) error {
	if entry.Info.IsDir() {
		return destination.MkdirAll(entry.Name, 0o777)
	}
	if err := destination.MkdirAll(path.Dir(entry.Name), 0o777); err != nil { // it may have gone with the old files
		return err
	}
	content, err := p.root.Open(entry.Path)
	if err != nil {
		return err
	}
	defer content.Close()
	temp := path.Join(path.Dir(entry.Name), partial)
	if err := destination.RemoveAll(temp); err != nil {
		return err
	}
	if err = createFile(destination, temp, p.mode(destination, entry), content); err == nil {
		err = destination.Rename(temp, entry.Name)
	}
	if err != nil {
		_ = destination.Remove(temp) // the first error is the one to report
	}
	return err
}

func createFile(root *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if closeErr := file.Close(); err == nil {
		return closeErr
	}
	return err
}
