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

// Update replaces the file at path with what content returns, or leaves it alone if that is nil.
// Other processes wait meanwhile, so content can look at the file and rely on what it sees.
// A reader finds the old file or the whole new one, even after a crash.
func (f Folder) Update(ctx context.Context, path string, content func() ([]byte, error)) error {
	resolved, err := f.Resolve(path)
	if err != nil {
		return err
	}
	failed := func(err error) error { return fmt.Errorf("cannot write %s: %w", f.Display(path), files.Cause(err)) }
	if err := os.MkdirAll(f.dir, f.mode(0o777)); err != nil {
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
	if err := f.replace(root, resolved, data, old); err != nil {
		return failed(err)
	}
	return nil
}

func (f Folder) mode(open fs.FileMode) fs.FileMode {
	if f.Secret {
		return open & 0o700
	}
	return open
}

func (f Folder) replace(root *os.Root, path string, data []byte, old fs.FileInfo) error {
	dir := filepath.Dir(path)
	if err := root.MkdirAll(dir, f.mode(0o777)); err != nil {
		return err
	}
	temporary := filepath.Join(dir, temporaryName)
	_ = root.Remove(temporary)
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, f.mode(0o666))
	if err != nil {
		return err
	}
	if old != nil && !f.Secret {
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
