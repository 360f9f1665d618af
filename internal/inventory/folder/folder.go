// Package folder finds the files of an inventory and reads their sections. How they merge is up to a backend.
package folder

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// MaxFileBytes is the limit on one inventory file.
const MaxFileBytes = 32 << 20

// A Folder reads the files of an inventory, whatever their role. It is safe for concurrent use.
type Folder struct {
	*files.Tree          // of the project, for its paths
	Files       files.FS // which does the reading
	Root        string   // the inventory folder, absolute
}

// Open checks that the inventory folder at path, from the project folder dir, exists.
// If it does not, the error wraps fs.ErrNotExist.
func Open(fsys files.FS, dir, path string) (*Folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	path = cmp.Or(path, "inventory")
	f := &Folder{Tree: files.NewTreeOn(fsys, dir), Files: fsys}
	f.Root = f.Abs(path)
	info, err := fsys.Stat(f.Root)
	if err == nil && !info.IsDir() {
		err = errors.New("it is a file")
	}
	if err != nil {
		return nil, diag.Newf("cannot open the inventory folder %s: %w", f.Display(f.Root), files.Cause(err)).WithHint(f.whereHint(path))
	}
	return f, nil
}

func (f *Folder) whereHint(path string) string {
	for dir := f.Dir(); dir != filepath.Dir(dir) && !filepath.IsAbs(path); {
		dir = filepath.Dir(dir)
		if _, err := f.Files.Stat(filepath.Join(dir, path, "targets")); err == nil {
			return "run purser in " + dir + ", which has one"
		}
	}
	return "run purser in the project's folder, name another with --inventory-path, or start a project with purser init"
}

// Inside returns the absolute form of a path that starts at the inventory folder.
func (f *Folder) Inside(path string) string { return files.Abs(f.Root, path) }

// IsFile reports whether the absolute path leads to a regular file.
func (f *Folder) IsFile(path string) bool {
	info, err := f.Files.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// ReadFile returns the bytes of the file at an absolute path, unless it is past the limit.
func (f *Folder) ReadFile(path string) ([]byte, error) {
	var data []byte
	info, err := f.Files.Stat(path)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case info.Size() > MaxFileBytes:
		return nil, diag.Errorf(diag.Pos{File: f.Display(path)}, "the file is larger than the limit of %d MiB", MaxFileBytes>>20).
			WithHint("split it into several classes, or read the data from the component that needs it")
	default:
		data, err = f.Files.ReadFile(path)
	}
	if err != nil {
		return nil, diag.Errorf(diag.Pos{File: f.Display(path)}, "cannot read the file: %w", files.Cause(err))
	}
	return data, nil
}

// A Parsed is a files.FS that holds some files parsed already, and has no use for their warnings.
type Parsed interface {
	Parsed(path string) (document value.Value, ok bool)
}

// ReadYAML returns the file at an absolute path as it is written.
func (f *Folder) ReadYAML(path string) (document value.Value, warnings []*diag.Diagnostic, err error) {
	if fsys, ok := f.Files.(Parsed); ok {
		if document, ok := fsys.Parsed(path); ok {
			return document, nil, nil
		}
	}
	data, err := f.ReadFile(path)
	if err != nil {
		return value.Value{}, nil, err
	}
	document, err = codec.ReadYAML(data, codec.ReadOptions{File: f.Display(path), Warn: func(d *diag.Diagnostic) { warnings = append(warnings, d) }})
	return document, warnings, err
}

// ByPosition orders diagnostics by file, line and column.
func ByPosition(a, b *diag.Diagnostic) int {
	return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
}

// Bounded returns the first of one file's warnings, and one more that counts the others.
func Bounded(warnings []*diag.Diagnostic) []*diag.Diagnostic {
	const shown = 50
	if len(warnings) <= shown+1 {
		return warnings
	}
	rest := diag.Warningf(warnings[shown].Pos, "%d more warnings about this file, from here on, are not shown", len(warnings)-shown)
	return append(warnings[:shown:shown], rest)
}
