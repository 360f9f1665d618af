package migrate

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/pkg/diag"
)

// A Migration is the new text of an inventory's files. As an FS it shows them so, whether they are written or not.
type Migration struct {
	files.FS
	Messages []*diag.Diagnostic

	folder  *folder.Folder
	changes []change
	texts   map[string][]byte // by the path in the inventory
}

type change struct {
	path     string // behind any links
	old, new []byte
}

// Plan reads every YAML file of the inventory, and writes nothing.
func Plan(f *folder.Folder) (*Migration, error) {
	m := &Migration{FS: f.Files, folder: f, texts: map[string][]byte{}}
	listing := f.List(f.Root, folder.Everywhere)
	errs, planned := []error{listing.Err}, map[string]bool{}
	var doubts []*diag.Diagnostic
	for _, source := range listing.Sources {
		name := f.Display(source.Path())
		data, err := f.ReadFile(source.Path())
		if isMigrated(string(data)) {
			note := diag.Notef(diag.Pos{}, "nothing is migrated, since %s is in omegaconf's syntax already", name).WithHint("leave out --migrate")
			return &Migration{FS: f.Files, Messages: []*diag.Diagnostic{note}}, nil
		}
		r := rewriter{name: name}
		text := r.rewrite(string(data))
		m.Messages, doubts = append(m.Messages, folder.Bounded(r.warnings)...), append(doubts, folder.Bounded(r.doubts)...)
		if err == nil && text != string(data) {
			err = m.add(source.Path(), change{old: data, new: []byte(text)}, planned)
		}
		errs = append(errs, err)
	}
	if len(m.changes) > 0 {
		m.Messages = append(m.Messages, doubts...)
	}
	return m, errors.Join(errs...)
}

func (m *Migration) add(path string, c change, planned map[string]bool) (err error) {
	if c.path, err = m.EvalSymlinks(path); err != nil {
		return err
	}
	if !m.isBelow(m.folder.Dir(), c.path) && !m.isBelow(m.folder.Root, c.path) {
		return diag.Errorf(diag.Pos{File: m.folder.Display(path)}, "nothing is migrated, since this file lies outside the project, at %s", c.path).
			WithHint("other projects may use it: copy it here, or name a folder that holds it with --inventory-path")
	}
	if m.texts[path] = c.new; !planned[c.path] {
		planned[c.path], m.changes = true, append(m.changes, c)
	}
	return nil
}

func (m *Migration) isBelow(dir, path string) bool {
	dir, err := m.EvalSymlinks(dir)
	_, below := files.Below(dir, path)
	return err == nil && below
}

// ReadFile implements files.FS.
func (m *Migration) ReadFile(path string) ([]byte, error) {
	if text, ok := m.texts[path]; ok {
		return text, nil
	}
	return m.FS.ReadFile(path)
}

// Write rewrites all files on the disk, or none: each new text is beside its file before the first is renamed.
func (m *Migration) Write() error {
	var staged []string
	defer func() {
		for _, name := range staged {
			_ = os.Remove(name) // it is gone if it was renamed
		}
	}()
	for _, c := range m.changes {
		name, err := m.stage(c)
		if staged = append(staged, name); err != nil {
			return m.failure(c, err)
		}
	}
	for i, c := range m.changes {
		if err := os.Rename(staged[i], c.path); err != nil {
			errs := []error{m.failure(c, err)}
			for _, done := range m.changes[:i] {
				errs = append(errs, os.WriteFile(done.path, done.old, 0))
			}
			return errors.Join(errs...)
		}
	}
	note := diag.Notef(diag.Pos{}, "--migrate rewrote %d of the inventory's files", len(m.changes)).WithHint("review the change, and leave out --migrate from now on")
	if note.Urgent = true; len(m.changes) > 0 {
		m.Messages = append(m.Messages, note)
	}
	return nil
}

func (m *Migration) stage(c change) (name string, err error) {
	info, err := m.Stat(c.path)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(filepath.Dir(c.path), ".#migrate-") // listings skip such a name
	if err != nil {
		return "", err
	}
	_, err = file.Write(c.new)
	return file.Name(), errors.Join(err, file.Chmod(info.Mode()&fs.ModePerm), file.Close())
}

func (m *Migration) failure(c change, err error) error {
	return diag.Newf("nothing is migrated, since %s cannot be written: %w", m.folder.Display(c.path), files.Cause(err))
}
