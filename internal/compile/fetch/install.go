package fetch

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/purser-dev/purser/internal/files"
)

// The name under which a file or folder is written before it is renamed into place. Runs take turns,
// so one name does, and a run clears away what a killed one left.
const partial = ".purser-fetch"

// install copies the payload to output. Each file appears whole, and so does a folder that is new.
func (p *payload) install(ctx context.Context, output string, force bool) error {
	parent := filepath.Dir(output)
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return files.Cause(err)
	}
	if p.isFile {
		entry := p.entries[0]
		entry.Name = filepath.Base(output)
		return p.merge(ctx, parent, []files.Entry{entry}, force)
	}
	if _, err := os.Lstat(output); err == nil {
		return p.merge(ctx, output, p.entries, force)
	}
	staged := filepath.Join(parent, partial)
	if err := os.RemoveAll(staged); err != nil {
		return files.Cause(err)
	}
	if err := os.Mkdir(staged, 0o777); err != nil {
		return files.Cause(err)
	}
	defer os.RemoveAll(staged)
	if err := p.merge(ctx, staged, p.entries, force); err != nil {
		return err
	}
	return files.Cause(os.Rename(staged, output))
}

// merge adds entries to an existing folder. It first looks for anything that is in the way.
func (p *payload) merge(ctx context.Context, dir string, entries []files.Entry, force bool) error {
	destination, err := os.OpenRoot(dir)
	if err != nil {
		return files.Cause(err)
	}
	defer destination.Close()
	var changes []files.Entry
	for _, entry := range entries {
		if needed, err := p.changes(destination, entry, force); err != nil {
			return fmt.Errorf("%s: %w", entry.Name, files.Cause(err))
		} else if needed {
			changes = append(changes, entry)
		}
	}
	for _, entry := range changes {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := p.put(destination, entry); err != nil {
			return fmt.Errorf("%s: %w", entry.Name, files.Cause(err))
		}
	}
	return nil
}

// changes reports whether entry has to be written. An equal file is not, so that --watch does not see a change.
func (p *payload) changes(destination *os.Root, entry files.Entry, force bool) (bool, error) {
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
	case old.IsDir() || !force:
		return false, nil
	case old.Mode() != p.mode(destination, entry) || old.Size() != entry.Info.Size():
		return true, nil
	}
	before, beforeErr := digest(destination, entry.Name)
	after, err := digest(p.root, entry.Path)
	return beforeErr != nil || !bytes.Equal(before, after), err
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
		return destination.Mkdir(entry.Name, 0o777)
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

func digest(root *os.Root, name string) ([]byte, error) {
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hash.Sum(nil), err
}
