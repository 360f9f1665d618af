package jsonnet

import (
	"strconv"
	"strings"
)

// A walk goes through a value to write it out. It counts depth and size, and knows where it is.
type walk struct {
	*evaluation
	path   []step
	visits int
}

type step struct {
	name  string
	index int // -1 for a field
	at    mark
}

// intoField returns a field's value. Call up when it is written.
func (w *walk) intoField(o *object, r ref) val {
	m := o.member(r)
	w.down(step{m.name, -1, m.key})
	return w.field(nil, o, r)
}

// intoItem is intoField for an array.
func (w *walk) intoItem(a *array, i int) val {
	w.down(step{"", i, a.from})
	return w.force(nil, &a.items[i])
}

func (w *walk) down(s step) {
	w.path = append(w.path, s)
	w.enter(nil)
	if w.visits++; w.visits > maxItems {
		panic(failf(nil, "more than %d values would be written out", maxItems))
	}
}

func (w *walk) up() {
	w.path = w.path[:len(w.path)-1]
	w.leave()
}

// buffer returns an empty buffer for a writer, which written takes back.
func (e *evaluation) buffer() (out []byte) {
	out, e.spare = e.spare[:0], nil
	return out
}

func (e *evaluation) written(out []byte) *text {
	checkTextSize(nil, len(out))
	e.spare = out
	return &text{flat: string(out), from: e.here()}
}

// withRoom checks the size of what has been written. It doubles a buffer before append would
// add a quarter, which makes five times the final size in garbage.
func withRoom(out []byte) []byte {
	checkTextSize(nil, len(out))
	if len(out) < cap(out)/4*3 {
		return out
	}
	return append(make([]byte, 0, 2*cap(out)+64), out...)
}

func unwritable(fn *function) *failure {
	return failf(fn.from, "a function cannot be written out").withHint("call it, or hide its field with ::")
}

// where returns the path, as in spec.ports[0].name.
func (w *walk) where() string {
	var path strings.Builder
	for i, s := range w.path {
		switch {
		case i == shownFrames:
			return path.String() + "..."
		case s.index >= 0:
			path.WriteString("[" + strconv.Itoa(s.index) + "]")
		case i > 0:
			path.WriteString("." + s.name)
		default:
			path.WriteString(s.name)
		}
	}
	return path.String()
}

func (w *walk) describe() string {
	if len(w.path) == 0 {
		return ""
	}
	return "while evaluating " + w.where()
}
