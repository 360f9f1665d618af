package reffile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/files/dirlock"
)

// Writers take turns, so one name serves them all, and the next write removes what a killed one left.
// No ref can have it, since a tag cannot hold a ~.
const temporaryName = ".purser-new~"

// Access is the mode of a new file, before the umask.
type Access fs.FileMode

// The kinds of Access.
const (
	Shared         Access = 0o666 // or the mode of the file that it replaces
	Private        Access = 0o600
	PrivateProgram Access = 0o700
)

// Save is Write for a ref file.
func (f Folder) Save(ctx context.Context, path string, access Access, file File) error {
	data, err := file.Bytes()
	if err != nil {
		return err
	}
	return f.Write(ctx, path, access, data)
}

// Write is Update for content that does not depend on the old file.
func (f Folder) Write(ctx context.Context, path string, access Access, data []byte) error {
	return f.Update(ctx, path, access, func() ([]byte, error) { return append([]byte{}, data...), nil })
}

// Remove deletes the file or link at path, and the folders that this leaves empty.
func (f Folder) Remove(path string) error {
	root, err := os.OpenRoot(f.dir)
	if err == nil {
		defer root.Close()
		err = root.Remove(path)
	}
	if err != nil {
		return fmt.Errorf("cannot delete %s: %w", f.Display(path), files.Cause(err))
	}
	for dir := filepath.Dir(path); dir != "." && root.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return nil
}

// Update replaces the file at path with what content returns, or leaves it alone if that is nil.
// Other processes wait meanwhile, so content can look at the file and rely on what it sees.
// A reader finds the old file or the whole new one, even after a crash.
func (f Folder) Update(ctx context.Context, path string, access Access, content func() ([]byte, error)) error {
	resolved, err := f.Resolve(path)
	if err != nil {
		return err
	}
	failed := func(err error) error { return fmt.Errorf("cannot write %s: %w", f.Display(path), files.Cause(err)) }
	if err := os.MkdirAll(f.dir, f.folderMode()); err != nil {
		return failed(err)
	}
	unlock, err := dirlock.Lock(ctx, f.dir)
	if err != nil {
		return err
	}
	defer unlock()
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return failed(err)
	}
	defer root.Close()
	// What can be refused is refused first, since content may change a remote store.
	old, err := root.Stat(resolved)
	if err == nil && old.IsDir() {
		err = errors.New("it is a folder")
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return failed(err)
	}
	data, err := content()
	if data == nil || err != nil {
		return err
	}
	if err := f.replace(root, resolved, access, data, old); err != nil {
		return failed(err)
	}
	return nil
}

func (f Folder) folderMode() fs.FileMode {
	if f.Secret {
		return 0o700
	}
	return 0o777
}

func (f Folder) replace(root *os.Root, path string, access Access, data []byte, old fs.FileInfo) error {
	dir := filepath.Dir(path)
	if err := root.MkdirAll(dir, f.folderMode()); err != nil {
		return err
	}
	temporary := filepath.Join(dir, temporaryName)
	_ = root.Remove(temporary)
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fs.FileMode(access))
	if err != nil {
		return err
	}
	if old != nil && access == Shared {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	if err = writeAndClose(file, data); err == nil {
		err = root.Rename(temporary, path)
	}
	if err != nil {
		_ = root.Remove(temporary)
		return err
	}
	syncFolders(root, dir)
	return nil
}

func writeAndClose(file *os.File, data []byte) error {
	_, err := file.Write(data)
	if err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		return closeErr
	}
	return err
}

// syncFolders makes the new names durable, where the system can sync a folder.
func syncFolders(root *os.Root, dir string) {
	if folder, err := root.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
	if dir != "." {
		syncFolders(root, filepath.Dir(dir))
	}
}
