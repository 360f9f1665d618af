package revision

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Something ignored that is larger than this, such as a virtual environment, is linked and not copied.
const mostCopied, mostCopiedBytes = 256, 8 << 20

// A Checkout is a commit on the disk, in surroundings that look like the work tree's.
type Checkout struct {
	root, top string
	shared    map[string]bool
}

// Shares reports whether the checkout has the work tree's file, although the commit has none.
func (c Checkout) Shares(path string) bool { return c.shared[path] }

// Path returns where the checkout has what the work tree has at an absolute path. Any other path stays.
func (c Checkout) Path(path string) string {
	if !isBelow(c.top, path) {
		return path
	}
	return c.mirror(path)
}

// Prefix returns what Path puts before a path.
func (c Checkout) Prefix() string { return c.root }

func (c Checkout) mirror(path string) string {
	return filepath.Join(c.root, path[len(filepath.VolumeName(path)):])
}

// CheckOut writes the commit's files below the empty folder root. Git has no other version of what it ignores,
// so the checkout gets that from the work tree, and also each new file for which shared is true.
func (r *Revision) CheckOut(ctx context.Context, root string, shared func(path string) bool) (Checkout, error) {
	c := Checkout{root, r.top, map[string]bool{}}
	err := os.MkdirAll(c.mirror(r.top), fs.ModePerm)
	for i := 0; err == nil && i < len(r.entries); i++ {
		switch e := r.entries[i]; {
		case e.state == folder:
			err = os.Mkdir(c.mirror(e.path), fs.ModePerm)
		case e.state == same:
			err = c.copy(e.path)
		case e.state == stored:
			err = c.restore(e)
		case e.state == ignored || shared(e.path):
			c.shared[e.path] = true
			err = c.borrow(e.path, e.path == r.output || filepath.Base(e.path) == ".git")
		}
		err = errors.Join(err, ctx.Err())
	}
	c.surround()
	return c, err
}

// surround lets a relative path that leaves the repository lead where it does from the work tree.
func (c Checkout) surround() {
	for dir := c.top; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		neighbours, _ := os.ReadDir(dir) // whoever needs one reports that it is missing
		for _, e := range neighbours {
			path := filepath.Join(dir, e.Name())
			_ = os.Symlink(path, c.mirror(path))
		}
	}
}

// copy makes no hard link, through which a program could change the work tree.
func (c Checkout) copy(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	content, err := contentOf(path, info)
	if err != nil {
		return err
	}
	return c.write(path, info.Mode(), content)
}

func (c Checkout) restore(e entry) error {
	content, err := e.content()
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	switch e.Mode {
	case filemode.Symlink:
		mode = fs.ModeSymlink
	case filemode.Executable:
		mode = fs.ModePerm
	}
	if now, err := os.Lstat(e.path); err == nil && e.repository.anyMode && now.Mode().IsRegular() && mode.IsRegular() {
		mode = now.Mode()
	}
	return c.write(e.path, mode, content)
}

func (c Checkout) write(path string, mode fs.FileMode, content []byte) error {
	if mode&fs.ModeSymlink != 0 {
		return os.Symlink(c.Path(string(content)), c.mirror(path))
	}
	file, err := os.OpenFile(c.mirror(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

// borrow prefers a copy, since kustomize and refs refuse a link that leads out of their folders.
func (c Checkout) borrow(path string, link bool) error {
	if err := os.MkdirAll(filepath.Dir(c.mirror(path)), fs.ModePerm); err != nil {
		return err
	}
	if !link && c.copySmall(path) == nil {
		return nil
	}
	return errors.Join(os.RemoveAll(c.mirror(path)), os.Symlink(path, c.mirror(path)))
}

func (c Checkout) copySmall(top string) error {
	var folders, others []string
	size := int64(0)
	err := filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
		switch {
		case err != nil:
			return err
		case len(folders)+len(others) > mostCopied || size+info.Size() > mostCopiedBytes || info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0:
			return errors.ErrUnsupported
		case info.IsDir():
			folders = append(folders, path)
		default:
			others, size = append(others, path), size+info.Size()
		}
		return nil
	})
	for i := 0; err == nil && i < len(folders); i++ {
		err = os.MkdirAll(c.mirror(folders[i]), fs.ModePerm)
	}
	for i := 0; err == nil && i < len(others); i++ {
		err = c.copy(others[i])
	}
	return err
}
