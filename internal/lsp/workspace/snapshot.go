package workspace

import (
	"slices"
	"sync/atomic"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/lsp/source"
	"github.com/purser-dev/purser/pkg/value"
)

// A Snapshot is a project at one moment. It works things out on first use, and is safe for concurrent use.
type Snapshot struct {
	*files.Tree // for the project's paths
	Buffers     Buffers
	Project     engine.Project // its inventory runs none of the repository's code
	SearchPaths []string
	Options     loader.Options
	Files       []loader.File // the targets, and then the classes
	// Inventory reads each file as far as it parses, and skips a class that is absent, so that it answers during typing.
	// It is nil if there are no Files.
	Inventory *loader.Inventory

	disk                 *disk
	typed                *loader.Inventory // as a compile would find it, were the buffers saved
	settingsErr, openErr error
	targets              int
	byPath, classes      map[string]int // the place in Files

	documents   []atomic.Pointer[source.Document]
	hierarchies []atomic.Pointer[hierarchy]
}

func newSnapshot(w *Workspace, buffers Buffers, fsys files.FS) *Snapshot {
	s := &Snapshot{Tree: files.NewTreeOn(fsys, w.Dir), Buffers: buffers, Project: w.project, SearchPaths: w.searchPaths, disk: &w.disk, settingsErr: w.settingsErr}
	s.open()
	return s
}

func (s *Snapshot) open() {
	s.Project.Inventory.Files = s.FS()
	s.Options = s.Project.Inventory
	s.Options.Migrated = false // positions must be those of the text that the editor shows
	if s.typed, s.openErr = loader.Open(s.Options); s.typed == nil {
		return
	}
	lenient := s.Options
	lenient.Files, lenient.SkipMissingClasses = mended{s.FS(), s}, true
	if s.Inventory, _ = loader.Open(lenient); s.Inventory == nil { // its faults are those of typed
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
	next := &Snapshot{Tree: files.NewTreeOn(overlay, s.Dir()), Project: s.Project, SearchPaths: s.SearchPaths, disk: s.disk}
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
	if slices.ContainsFunc(changed, isOther) || !slices.EqualFunc(s.Files, previous.Files, func(a, b loader.File) bool { return a.Path == b.Path }) {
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
