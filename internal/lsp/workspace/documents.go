package workspace

import (
	"context"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/lsp/source"
)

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
	var inv *loader.Inventory
	s.documents[i].CompareAndSwap(nil, source.Parse(s.typed, file, s.read(file.Path), func(text string) loader.Outline {
		if trial == nil {
			options := s.Options
			trial = files.NewOverlay(s.FS(), nil)
			options.Files = trial
			inv, _ = loader.Open(options) // its faults are those of typed
		}
		if inv == nil {
			return loader.Outline{}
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

// Class returns the one with that name, or nil.
func (s *Snapshot) Class(name string) *source.Document {
	if i, listed := s.classes[name]; listed {
		return s.document(i)
	}
	return nil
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
