package jsonnet

import (
	"slices"
	"strconv"
	"strings"
)

// A writer's buffer grows to this size.
const pageBytes = 256 << 10

// A walk goes through a value to write it out. It counts depth and size, and knows where it is.
type walk struct {
	*evaluation
	extent
	path  []step
	pages [][]byte // what has been written, but for the writer's buffer
	bytes int      // of the pages, or of the strings that were exported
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
	w.countField(o, r, m.field)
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
	w.descend()
}

func (w *walk) up() {
	w.path = w.path[:len(w.path)-1]
	w.leave()
	w.ascend()
}

// buffer returns an empty buffer for a writer, which written takes back.
func (e *evaluation) buffer() (out []byte) {
	out, e.spare = e.spare[:0], nil
	return out
}

func (e *evaluation) written(out []byte) *text {
	checkTextSize(nil, len(out))
	e.spend(len(out), byteWork)
	e.spare = out
	return &text{flat: string(out), from: e.here()}
}

// withRoom doubles a small buffer before append would add a quarter, which makes five times the final size
// in garbage. It puts a large one aside, so that what has been written is copied only once, by whole.
func (w *walk) withRoom(out []byte) []byte {
	switch {
	case len(out) < cap(out)/4*3 && len(out) < pageBytes:
		return out
	case len(out) < pageBytes/2:
		return append(make([]byte, 0, 2*cap(out)+64), out...)
	}
	w.addBytes(len(out))
	w.pages = append(w.pages, out)
	return make([]byte, 0, pageBytes)
}

func (w *walk) addBytes(count int) {
	if w.bytes += count; w.bytes > maxTextBytes {
		panic(failf(nil, "the text of a value would be longer than %d MB", maxTextBytes>>20))
	}
}

// whole returns all that was written, given the buffer.
func (w *walk) whole(out []byte) []byte {
	if w.pages == nil {
		return out
	}
	return slices.Concat(append(w.pages, out)...)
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
