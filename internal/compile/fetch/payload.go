package fetch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/suggest"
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
	return &payload{root: root, entries: []files.Entry{{Path: filepath.Base(file), Info: info}}, isFile: true}, nil
}

// folderPayload lists dir, or the folder in it that the item's key names, without .git.
func folderPayload(dir string, it *item, key string, l limits) (*payload, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	p := &payload{root: root}
	source, spent := confined{root}, budget{limits: l}
	folder, err := source.folder(it, key)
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

// confined reads a download, and refuses a link that leads out of it.
type confined struct{ root *os.Root }

func (c confined) Stat(name string) (fs.FileInfo, error) {
	info, err := c.root.Stat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		if target, notLink := c.root.Readlink(name); notLink == nil {
			return nil, fmt.Errorf("the link %q leads to %q, which is not a place in the download", c.Display(name), target)
		}
	}
	return info, err
}

func (c confined) ReadDir(name string) ([]fs.DirEntry, error) {
	return fs.ReadDir(c.root.FS(), filepath.ToSlash(name))
}

func (confined) Display(name string) string { return filepath.ToSlash(name) }

// folder returns the folder that the item's key names, or the root if the key is not set.
func (c confined) folder(it *item, key string) (string, error) {
	name := filepath.Clean(it.text(key))
	if !filepath.IsLocal(name) {
		return "", it.errorAt(key, "%s %q leaves the download", key, it.text(key)).WithHint("write a relative path, without ..")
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
	hint := suggest.Hint(it.text(key), folders)
	if hint == "" && len(folders) > 0 && len(folders) <= 10 {
		hint = "it has " + strings.Join(folders, ", ")
	}
	return "", it.errorAt(key, "%s %q is not a folder in it", key, it.text(key)).WithHint(hint)
}
