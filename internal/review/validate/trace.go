package validate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// traces say how files were written. They are safe for concurrent use.
type traces struct {
	keep  bool // the documents
	mutex sync.Mutex
	files map[[2]string]trace
}

type trace struct {
	typed     bool // a string stays one, whatever its tags stand for
	placed    bool // its values know the lines that they come from
	documents []value.Value
}

func newTraces(keep bool) *traces { return &traces{keep: keep, files: map[[2]string]trace{}} }

func (t *traces) note(target, name string, documents []value.Value, keepsBare bool) {
	found := trace{typed: !keepsBare, placed: !keepsBare && slices.ContainsFunc(documents, isPlaced)}
	if t.keep && found.placed {
		found.documents = documents
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.files[[2]string{target, name}] = found
}

func isPlaced(document value.Value) bool {
	return slices.ContainsFunc(document.Items(), isPlaced) ||
		slices.ContainsFunc(document.Entries(), func(e value.Entry) bool { return e.Key.Pos().Line > 0 })
}

func (t *traces) of(target, name string) trace {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.files[[2]string{target, name}]
}

// locate gives findings the lines of the sources that wrote them. It runs their targets again,
// since keeping every value of the first run would make memory grow with the output.
func (r *run) locate(ctx context.Context, outputs []*output) error {
	again := map[string]*output{}
	for _, o := range outputs {
		if !r.unsure[o.target] && slices.ContainsFunc(o.findings, func(f finding) bool { return r.traces.of(o.target, f.file).placed }) {
			again[o.target] = o
		}
	}
	kept := newTraces(true)
	options := engine.PreviewOptions{Targets: slices.Sorted(maps.Keys(again)), Trace: kept.note}
	return r.Project.Preview(ctx, r.Compile, options, func(map[string]engine.Preview) error {
		for target, o := range again {
			for i, f := range o.findings {
				o.findings[i].pos = f.placeIn(kept.of(target, f.file).documents)
			}
		}
		return nil
	})
}

// placeIn returns the position of the value at fault, or of the nearest one around it that has any.
func (f finding) placeIn(documents []value.Value) diag.Pos {
	in, path := instance{root: value.NewList(documents...)}, slices.Concat(f.route, f.path)
	for end := len(path); end >= len(f.route); end-- {
		p := in.at(path[:end]...)
		pos := p.written()
		if f.unknown {
			pos = cmp.Or(p.key.Pos(), pos)
		}
		if pos.Line > 0 {
			return pos
		}
	}
	return diag.Pos{}
}
