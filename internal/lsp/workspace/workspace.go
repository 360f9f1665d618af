// Package workspace holds the projects that an editor works on: the disk with the unsaved buffers over it,
// and what has been worked out from them. It runs none of their code and writes nothing.
package workspace

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/compile/wiring"
	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/compile"
)

// A Buffer is a file that is open in the editor. It must not be changed.
type Buffer struct {
	URI     string
	Version int32
	Text    string
}

// Buffers are the open files, by path. They must not be changed.
type Buffers map[string]*Buffer

// A Workspace is one project. It is safe for concurrent use.
type Workspace struct {
	Dir string

	mu           sync.Mutex
	disk         disk
	unsaved      *Buffer // .kapitan, if it was open at the last Snapshot
	settingsText []byte
	settingsErr  error
	project      engine.Project
	searchPaths  []string
	inventoryDir string
	current      *Snapshot
}

// readSettings opens the project again if .kapitan has changed. While that has a fault, the earlier settings hold.
func (w *Workspace) readSettings() {
	fsys := files.NewOverlay(files.Disk{}, nil)
	if w.unsaved != nil {
		fsys.PutText(w.settingsFile(), w.unsaved.Text)
	}
	text, _ := fsys.ReadFile(w.settingsFile()) // Open says what is wrong
	if w.project.Dir != "" && bytes.Equal(text, w.settingsText) {
		return
	}
	options := config.Project{Dir: w.Dir, LookupEnv: withoutRefValues}
	err := w.open(fsys, options)
	if err != nil && w.project.Dir == "" {
		options.IgnoreSettings = true
		_ = w.open(fsys, options) // nothing is left that can fail
	}
	w.settingsText, w.settingsErr, w.current = text, err, nil
	w.inventoryDir = files.Abs(w.Dir, w.project.Inventory.Path)
}

func (w *Workspace) settingsFile() string { return filepath.Join(w.Dir, config.FileName) }

func (w *Workspace) open(fsys files.FS, options config.Project) error {
	opened, complete, err := options.Open(fsys)
	if err != nil {
		return err
	}
	compileOptions, err := complete(compile.Options{})
	if err != nil {
		return err
	}
	opened.Inventory.Types, opened.Inventory.NoCode = wiring.Settings(opened.Refs.Registry), true
	w.project, w.searchPaths = opened, engine.SearchPaths(compileOptions)
	return nil
}

// withoutRefValues keeps a resolver that reads the environment from showing the value of an env ref.
func withoutRefValues(name string) (string, bool) {
	text, set := os.LookupEnv(name)
	if set && strings.HasPrefix(name, "KAPITAN_VAR_") {
		text = "(hidden)"
	}
	return text, set
}

func (w *Workspace) inventoryHolds(path string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.readSettings()
	_, below := files.Below(w.inventoryDir, path)
	return below
}

// Snapshot returns the project as it is now, with the buffers that open returns. It is the same one until something changes.
func (w *Workspace) Snapshot(open func() Buffers) *Snapshot {
	w.mu.Lock()
	defer w.mu.Unlock()
	all := open()
	w.unsaved = all[w.settingsFile()]
	w.readSettings()
	changed, differs := w.disk.refresh()
	buffers, previous := w.own(all), w.current
	if previous != nil && !differs && maps.Equal(buffers, previous.Buffers) {
		return previous
	}
	w.current = newSnapshot(w, buffers, w.overlay(buffers))
	if previous != nil {
		w.current.inherit(previous, changed)
	}
	return w.current
}

// own returns the buffers that matter to the project, under each path by which it knows them.
func (w *Workspace) own(open Buffers) Buffers {
	own := Buffers{}
	for path, buffer := range open {
		for _, name := range w.disk.namesOf(path) {
			if own[name] = open[name]; own[name] == nil {
				own[name] = buffer
			}
		}
		if _, below := files.Below(w.inventoryDir, path); below || path == w.settingsFile() {
			own[path] = buffer
		}
	}
	return own
}

func (w *Workspace) overlay(buffers Buffers) files.FS {
	overlay := files.NewOverlay(&w.disk, nil)
	for path, buffer := range buffers {
		overlay.PutText(path, buffer.Text)
	}
	return overlay
}
