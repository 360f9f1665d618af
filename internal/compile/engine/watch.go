package engine

import (
	"context"
	"path/filepath"

	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/compile"
)

// A Watch compiles a project again and again, and knows what the last compile read.
type Watch struct {
	project Project
	reads   map[files.Read]files.Digest
	stamps  files.Stamps
	polled  bool
	// What differed at the first look after the compile before the last.
	earlier map[files.Read]difference
}

// A difference is what a compile read, and what was there afterwards.
type difference struct{ read, after files.Digest }

// Watch returns a Watch that has not compiled yet.
func (p Project) Watch() *Watch { return &Watch{project: p} }

// Compile is Project.Compile.
func (w *Watch) Compile(ctx context.Context, options compile.Options) (*compile.Result, error) {
	return w.project.compileAndFetch(ctx, options, w)
}

// Changed looks again at everything that the last compile read or wrote, and names something that differs.
//
// The same difference after two compiles in a row is their own doing, such as a file
// that one step makes, another reads and a third removes.
func (w *Watch) Changed() (path string, changed bool) {
	tree := files.NewTree(w.project.Dir)
	found := map[files.Read]difference{}
	for read, digest := range w.reads {
		now := w.stamps.Current(tree, read)
		if now == digest {
			continue
		}
		found[read] = difference{digest, now}
		if !w.polled && w.earlier[read] == found[read] {
			w.reads[read] = now
		} else {
			path, changed = tree.Display(read.Path), true
		}
	}
	if !w.polled {
		w.earlier, w.polled = found, true
	}
	return path, changed
}

func (w *Watch) reset() {
	if w != nil {
		w.reads, w.stamps, w.polled = map[files.Read]files.Digest{}, files.Stamps{}, false
	}
}

// watchOutput makes a watch notice that output is deleted.
func (r *run) watchOutput(jobs []*job) {
	if r.watch == nil {
		return
	}
	reader := files.NewTree(r.project.Dir).NewReader("")
	for _, j := range jobs {
		for _, file := range j.files {
			if file.Mode.IsDir() && stage.Within(file.Name, j.folder) && file.Label == "" {
				reader.Look(files.Read{Op: files.OpList, Path: filepath.Join(r.shared.Published, file.Name)})
			}
		}
	}
	r.keepReads(reader.Reads())
}
