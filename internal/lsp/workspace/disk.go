package workspace

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/purser-dev/purser/internal/files"
)

// A larger file is read each time.
const keptBytes = 1 << 20

// A disk is a files.FS that keeps its answers until refresh finds them out of date.
// So the server needs no editor to tell it of a checkout or of another program's edit.
type disk struct {
	files.Disk
	mu      sync.RWMutex
	entries map[string]*entry
}

// An entry is what is known of one path.
type entry struct {
	info fs.FileInfo
	err  error

	mu       sync.Mutex
	settled  bool // any later change gives another stamp
	data     []byte
	children []fs.DirEntry
}

func (d *disk) entry(path string) *entry {
	d.mu.RLock()
	e := d.entries[path]
	d.mu.RUnlock()
	if e != nil {
		return e
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if e = d.entries[path]; e == nil {
		e = &entry{}
		e.info, e.err = os.Stat(path)
		d.entries[path] = e
	}
	return e
}

func (d *disk) Stat(path string) (fs.FileInfo, error) {
	e := d.entry(path)
	return e.info, e.err
}

func (d *disk) ReadFile(path string) (data []byte, err error) {
	e := d.entry(path)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.data != nil {
		return e.data, nil
	}
	if data, err = os.ReadFile(path); err == nil && len(data) <= keptBytes {
		e.data = bytes.Clone(data) // which drops the spare room
	}
	return data, err
}

func (d *disk) ReadDir(path string) (children []fs.DirEntry, err error) {
	e := d.entry(path)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.children != nil {
		return e.children, nil
	}
	if children, err = os.ReadDir(path); err == nil {
		e.children = children
	}
	return children, err
}

// refresh forgets what has changed. It returns those files, and whether there is any change, if only of a folder.
func (d *disk) refresh() (changed []string, differs bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.entries, func(path string, e *entry) bool {
		if e.isCurrent(path) {
			return false
		}
		if differs = true; e.err != nil || !e.info.IsDir() {
			changed = append(changed, path)
		}
		return true
	})
	return changed, differs
}

func (e *entry) isCurrent(path string) bool {
	now := time.Now()
	info, err := os.Stat(path)
	if err != nil || e.err != nil {
		return err != nil && e.err != nil
	}
	stamp := files.StampOf(info)
	if stamp != files.StampOf(e.info) {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.settled {
		return true
	}
	e.settled = stamp.SettledAt(now)
	if e.data != nil {
		data, _ := os.ReadFile(path)
		return bytes.Equal(data, e.data)
	}
	if e.children != nil {
		children, _ := os.ReadDir(path)
		return slices.EqualFunc(children, e.children, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() })
	}
	return true
}

// namesOf returns the paths by which the file at path has been read. Links give it others.
func (d *disk) namesOf(path string) (names []string) {
	info, err := os.Stat(path)
	d.mu.RLock()
	defer d.mu.RUnlock()
	for name, e := range d.entries {
		if name == path || err == nil && e.err == nil && e.info.Size() == info.Size() && os.SameFile(e.info, info) {
			names = append(names, name)
		}
	}
	return names
}
