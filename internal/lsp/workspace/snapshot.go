package workspace

import (
	"context"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/lsp/source"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/project"
	"github.com/purser-dev/purser/pkg/value"
)

// A Snapshot is a project at one moment. It works things out on first use, and is safe for concurrent use.
type Snapshot struct {
	*files.Tree // for the project's paths
	Buffers     Buffers
	Project     *project.Project
	Options     inventory.Options
	Files       []inventory.File // the targets, and then the classes
	// Inventory reads each file as far as it parses, and skips a class that is absent, so that it answers during typing.
	// It is nil if there are no Files.
	Inventory *inventory.Inventory

	disk                 *disk
	typed                *inventory.Inventory // as a compile would find it, were the buffers saved
	settingsErr, openErr error
	targets              int
	byPath, classes      map[string]int // the place in Files

	documents   []atomic.Pointer[source.Document]
	hierarchies []atomic.Pointer[hierarchy]
}

func newSnapshot(w *Workspace, buffers Buffers, fsys files.FS) *Snapshot {
	s := &Snapshot{Tree: files.NewTreeOn(fsys, w.Dir), Buffers: buffers, Project: w.project.Draft(fsys), disk: &w.disk, settingsErr: w.settingsErr}
	s.open()
	return s
}

func (s *Snapshot) open() {
	s.Options = s.Project.InventoryOptions()
	s.Options.Migrated = false // positions must be those of the text that the editor shows
	if s.typed, s.openErr = inventory.Open(s.Options); s.typed == nil {
		return
	}
	lenient := s.Options
	lenient.Files, lenient.SkipMissingClasses = mended{s.FS(), s}, true
	if s.Inventory, _ = inventory.Open(lenient); s.Inventory == nil { // its faults are those of typed
		return
	}
	s.Files = s.typed.Files()
	s.byPath, s.classes = make(map[string]int, len(s.Files)), map[string]int{}
	for i, file := range s.Files {
		if s.byPath[file.Path] = i; file.IsTarget {
			s.targets++
		} else {
			s.classes[file.Name] = i
		}
	}
	s.documents, s.hierarchies = make([]atomic.Pointer[source.Document], len(s.Files)), make([]atomic.Pointer[hierarchy], s.targets)
}

// With returns the project as it would be with these texts, by path, and without the file at gone.
func (s *Snapshot) With(texts map[string]string, gone string) *Snapshot {
	overlay := files.NewOverlay(s.FS(), func(path string) bool { return path == gone })
	for path, text := range texts {
		overlay.PutText(path, text)
	}
	next := &Snapshot{Tree: files.NewTreeOn(overlay, s.Dir()), Project: s.Project.Draft(overlay), disk: s.disk}
	next.open()
	return next
}

// mended is an FS in which each target and class is its Document. Parsing them again would be most of a hover's work.
type mended struct {
	files.FS
	snapshot *Snapshot
}

// Parsed implements folder.Parsed.
func (m mended) Parsed(path string) (value.Value, bool) {
	if i, listed := m.snapshot.byPath[path]; listed {
		return m.snapshot.document(i).Root.Value, true
	}
	return value.Value{}, false
}

// inherit takes over what the changed files and buffers cannot have altered.
//
// A document depends on its own text, on which files there are, and on settings. A hierarchy that
// is not volatile depends on those too, but of the texts only on the entries of classes in it.
func (s *Snapshot) inherit(previous *Snapshot, changed []string) {
	for _, buffers := range []Buffers{s.Buffers, previous.Buffers} {
		for path := range buffers {
			if s.Buffers[path] != previous.Buffers[path] {
				changed = append(changed, path)
			}
		}
	}
	isOther := func(path string) bool { _, listed := s.byPath[path]; return !listed }
	if slices.ContainsFunc(changed, isOther) || !slices.EqualFunc(s.Files, previous.Files, func(a, b inventory.File) bool { return a.Path == b.Path }) {
		return
	}
	edited, relinked := make([]bool, len(s.Files)), make([]bool, len(s.Files))
	for _, path := range changed {
		edited[s.byPath[path]] = true
	}
	for i := range s.Files {
		if old := previous.documents[i].Load(); !edited[i] {
			s.documents[i].Store(old)
		} else {
			relinked[i] = old == nil || !slices.EqualFunc(old.Entries, s.document(i).Entries, func(a, b source.Entry) bool { return a.Written == b.Written })
		}
	}
	for i := range s.hierarchies {
		if h := previous.hierarchies[i].Load(); h != nil && !h.volatile && !slices.ContainsFunc(h.files, func(file int) bool { return relinked[file] }) {
			s.hierarchies[i].Store(h)
		}
	}
}

// Document returns the target or class at path, also if a link leads there. It is nil for any other file.
func (s *Snapshot) Document(path string) *source.Document {
	if i, listed := s.byPath[path]; listed {
		return s.document(i)
	}
	info, err := os.Stat(path)
	for i := 0; i < len(s.Files) && err == nil; i++ {
		if other, err := s.disk.Stat(s.Files[i].Path); err == nil && os.SameFile(info, other) {
			return s.document(i)
		}
	}
	return nil
}

func (s *Snapshot) document(i int) *source.Document {
	if d := s.documents[i].Load(); d != nil {
		return d
	}
	file := s.Files[i]
	var trial *files.Overlay
	var inv *inventory.Inventory
	s.documents[i].CompareAndSwap(nil, source.Parse(s.typed, file, s.read(file.Path), func(text string) inventory.Outline {
		if trial == nil {
			options := s.Options
			trial = files.NewOverlay(s.FS(), nil)
			options.Files = trial
			inv, _ = inventory.Open(options) // its faults are those of typed
		}
		if inv == nil {
			return inventory.Outline{}
		}
		trial.PutText(file.Path, text)
		return inv.Outline(file)
	}))
	return s.documents[i].Load()
}

// read returns the text that an editor has for a file. One that the inventory refuses to read is empty.
func (s *Snapshot) read(path string) string {
	if buffer := s.Buffers[path]; buffer != nil {
		return buffer.Text
	}
	if info, err := s.FS().Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > folder.MaxFileBytes {
		return ""
	}
	data, _ := s.FS().ReadFile(path)
	return string(files.Text(data))
}

// Text returns that of any file of the project.
func (s *Snapshot) Text(path string) *source.Text {
	if i, listed := s.byPath[path]; listed {
		return s.document(i).Text
	}
	return source.NewText(s.read(path))
}

// Documents returns that of each of Files.
func (s *Snapshot) Documents(ctx context.Context) ([]*source.Document, error) {
	all := make([]*source.Document, len(s.Files))
	return all, Each(ctx, len(all), func(i int) { all[i] = s.document(i) })
}

// Each calls work on all processors for each number below count, in order, until ctx ends.
func Each(ctx context.Context, count int, work func(i int)) error {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0)) {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < count && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	group.Wait()
	return context.Cause(ctx)
}

// Class returns the one with that name, or nil.
func (s *Snapshot) Class(name string) *source.Document {
	if i, listed := s.classes[name]; listed {
		return s.document(i)
	}
	return nil
}
