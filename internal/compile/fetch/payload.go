package fetch

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/suggest"

	"github.com/purser-dev/purser/internal/compile/fetch/lockfile"
)

// A payload is what one item puts at its output_path: checked files in a temporary folder.
// Links are followed, so what is installed holds none, and cannot mislead a later fetch.
type payload struct {
	root    *os.Root
	entries []files.Entry
	isFile  bool // the one entry is output_path itself
}

func filePayload(file string) (*payload, error) {
	info, err := os.Stat(file)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	return &payload{root: root, entries: []files.Entry{{Name: ".", Path: filepath.Base(file), Info: info}}, isFile: true}, nil
}

// A selection is a key of an item that names a folder in its download. If it is empty, all is taken.
type selection struct{ key, folder string }

// folderPayload lists the selected part of dir, without .git.
func folderPayload(dir string, it *item, part selection, l limits) (*payload, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	p := &payload{root: root}
	source, spent := confined{root, it}, budget{limits: l}
	folder, err := source.folder(part)
	if err == nil {
		err = files.Walk(source, folder, func(entry files.Entry) error {
			if strings.EqualFold(path.Base(entry.Name), ".git") {
				return fs.SkipDir
			}
			p.entries = append(p.entries, entry)
			if entry.Info.IsDir() {
				return spent.spend(0)
			}
			return spent.spend(entry.Info.Size())
		})
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *payload) close() {
	if p != nil {
		_ = p.root.Close() // it was only read
	}
}

func (p *payload) digests() (lockfile.Files, error) {
	digests := lockfile.Files{}
	for _, entry := range p.entries {
		if entry.Info.IsDir() {
			continue
		}
		var err error
		if digests[entry.Name], err = digest(p.root.Open(entry.Path)); err != nil {
			return nil, err
		}
	}
	return digests, nil
}

// startingWith returns the names of the small files that start with that text.
func (p *payload) startingWith(start string) (names []string) {
	for _, entry := range p.entries {
		if entry.Info.Size() < 1024 {
			if text, _ := p.root.ReadFile(entry.Path); bytes.HasPrefix(text, []byte(start)) {
				names = append(names, entry.Name)
			}
		}
	}
	return names
}

// digest reads and closes a file that was just opened.
func digest(file *os.File, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// digestOfFile returns "" unless path is a regular file that can be read.
func digestOfFile(path string) string {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		if sum, err := digest(os.Open(path)); err == nil {
			return sum
		}
	}
	return ""
}

// confined reads a download, and refuses a link that leads out of it.
type confined struct {
	root *os.Root
	it   *item
}

func (c confined) Stat(name string) (fs.FileInfo, error) {
	info, err := c.root.Stat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		if target, notLink := c.root.Readlink(name); notLink == nil {
			return nil, fmt.Errorf("the link %q leads to %q, which is not a place in the download", c.Display(name), target)
		}
	}
	return info, err
}

// ReadDir leaves out a link to nothing, which no key could exclude.
func (c confined) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(c.root.FS(), filepath.ToSlash(name))
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		if entry.Type()&fs.ModeSymlink == 0 {
			return false
		}
		link := filepath.Join(name, entry.Name())
		_, err := c.root.Stat(link)
		if errors.Is(err, fs.ErrNotExist) {
			c.it.warnings = append(c.it.warnings, c.it.warningf("%s in %s is a link to a file that does not exist, and is left out", c.Display(link), c.it.name()))
		}
		return errors.Is(err, fs.ErrNotExist)
	}), err
}

func (confined) Display(name string) string { return filepath.ToSlash(name) }

func (c confined) folder(part selection) (string, error) {
	it, key := c.it, part.key
	name := filepath.Clean(part.folder)
	if !filepath.IsLocal(name) {
		return "", it.errorAt(key, "%s %q leaves the download", key, part.folder).WithHint("write a relative path, without ..")
	}
	info, err := c.Stat(name)
	if err == nil && info.IsDir() {
		return name, nil
	}
	var folders []string
	siblings, _ := c.ReadDir(filepath.Dir(name)) // only for the hint
	for _, sibling := range siblings {
		if sibling.IsDir() {
			folders = append(folders, c.Display(filepath.Join(filepath.Dir(name), sibling.Name())))
		}
	}
	hint := suggest.Hint(part.folder, folders)
	if hint == "" && len(folders) > 0 && len(folders) <= 10 {
		hint = "it has " + strings.Join(folders, ", ")
	}
	return "", it.errorAt(key, "%s %q is not a folder in it", key, part.folder).WithHint(hint)
}
