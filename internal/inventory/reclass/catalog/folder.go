package catalog

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// MaxFileBytes is the limit on one inventory file.
const MaxFileBytes = 32 << 20

// Files reads files by absolute path.
type Files interface {
	ReadFile(path string) ([]byte, error)
	Stat(path string) (fs.FileInfo, error)
	ReadDir(path string) ([]fs.DirEntry, error)
}

type osFiles struct{}

func (osFiles) ReadFile(path string) ([]byte, error)       { return os.ReadFile(path) }
func (osFiles) Stat(path string) (fs.FileInfo, error)      { return os.Stat(path) }
func (osFiles) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// Options says where an inventory is. The fields are those of inventory.Options.
type Options struct {
	Dir, Path                         string
	ComposeTargetName, ClassWildcards bool
	Files                             Files
}

// A Folder reads the files below an inventory folder, whatever their role.
type Folder struct {
	options Options
	root    string
}

// OpenFolder checks that the inventory folder exists. If it does not, the error wraps fs.ErrNotExist.
func OpenFolder(o Options) (*Folder, error) {
	var err error
	if o.Dir, err = filepath.Abs(o.Dir); err != nil {
		return nil, err
	}
	if o.Path == "" {
		o.Path = "inventory"
	}
	if o.Files == nil {
		o.Files = osFiles{}
	}
	f := &Folder{o, absolute(o.Dir, o.Path)}
	info, err := o.Files.Stat(f.root)
	if err == nil && !info.IsDir() {
		err = errors.New("it is a file")
	}
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "cannot open the inventory folder %s: %w", f.Display(f.root), files.Cause(err)).WithHint(f.whereHint())
	}
	return f, nil
}

func (f *Folder) whereHint() string {
	for dir := f.options.Dir; dir != filepath.Dir(dir) && !filepath.IsAbs(f.options.Path); {
		dir = filepath.Dir(dir)
		if _, err := os.Stat(filepath.Join(dir, f.options.Path, "targets")); err == nil {
			return "run purser in " + dir + ", which has one"
		}
	}
	return "run purser in the project's folder, name another with --inventory-path, or start a project with purser init"
}

// Root returns the absolute path of the inventory folder.
func (f *Folder) Root() string { return f.root }

// Display returns the name of an absolute path for positions and messages.
func (f *Folder) Display(path string) string {
	if rel, ok := files.Below(f.options.Dir, path); ok {
		return filepath.ToSlash(rel)
	}
	return path
}

// ReadFile returns the bytes of the file at an absolute path, unless it is past the limit.
func (f *Folder) ReadFile(path string) ([]byte, error) {
	var data []byte
	info, err := f.options.Files.Stat(path)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case info.Size() > MaxFileBytes:
		return nil, diag.Errorf(diag.Pos{File: f.Display(path)}, "the file is larger than the limit of %d MiB", MaxFileBytes>>20).
			WithHint("split it into several classes, or read the data from the component that needs it")
	default:
		data, err = f.options.Files.ReadFile(path)
	}
	if err != nil {
		return nil, diag.Errorf(diag.Pos{File: f.Display(path)}, "cannot read the file: %w", files.Cause(err))
	}
	return data, nil
}

// ReadYAML returns the file at an absolute path as it is written.
func (f *Folder) ReadYAML(path string) (document value.Value, warnings []*diag.Diagnostic, err error) {
	data, err := f.ReadFile(path)
	if err != nil {
		return value.Value{}, nil, err
	}
	document, err = codec.ReadYAML(data, codec.ReadOptions{File: f.Display(path), Warn: func(d *diag.Diagnostic) { warnings = append(warnings, d) }})
	return document, warnings, err
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// ByPosition orders diagnostics by file, line and column.
func ByPosition(a, b *diag.Diagnostic) int {
	return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
}
