package jinja

import (
	"fmt"
	"strings"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
	"github.com/purser-dev/purser/internal/lang/jinja/syntax"
)

// A loop is the variable loop. It reads ahead only when it is asked something
// that needs it, because the body may change what the later items are.
type loop struct {
	stmt              *syntax.For
	around            *frame
	over              py.Value
	next              py.Next
	ahead             []py.Value
	index, depth      int // from 1
	length            int // 0 until it is known
	previous, current py.Value
	lastChanged       py.Value
}

func (f *frame) loop(s *syntax.For, over py.Value, depth int) {
	if f.mark(s.Over.At()); s.Test != nil {
		over = f.passing(s, over)
	}
	l := &loop{stmt: s, around: f, over: over, next: py.Iter(over), depth: depth + 1}
	body := f.inner()
	for l.advance() {
		body.begin(s.Body)
		if s.HasLoop {
			body.set("loop", l)
		}
		body.assign(s.Target, l.current)
		body.run(s.Body.Stmts)
		f.mark(s.Pos)
		f.step()
	}
	if l.index == 0 && s.Else != nil {
		body.runScope(s.Else)
	}
}

// passing yields the items that pass the loop's test.
func (f *frame) passing(s *syntax.For, over py.Value) py.Value {
	test := f.inner()
	return f.stream(over, func(item py.Value) py.Value {
		if _, unpacks := s.Target.(*syntax.Tuple); unpacks {
			item = py.NewTuple(py.Items(item)...)
		}
		if test.assign(s.Target, item); test.truth(s.Test) {
			return item
		}
		return nil
	})
}

func (l *loop) advance() bool {
	var item py.Value
	if len(l.ahead) > 0 {
		item, l.ahead = l.ahead[0], l.ahead[1:]
	} else if item = l.next(); item == nil {
		return false
	}
	l.index, l.previous, l.current = l.index+1, l.current, item
	return true
}

func (l *loop) peek() py.Value {
	if len(l.ahead) == 0 {
		item := l.next()
		if item == nil {
			return nil
		}
		l.ahead = append(l.ahead, item)
	}
	return l.ahead[0]
}

func (*loop) Type() string { return "loop" }

func (l *loop) Len() int {
	if l.length == 0 {
		var sized bool
		if l.length, sized = py.Length(l.over); !sized {
			l.ahead = append(l.ahead, py.Items(l.over)...)
			l.length = l.index + len(l.ahead)
		}
	}
	return l.length
}

func (l *loop) Wrap() (string, py.Value, string) {
	return fmt.Sprintf("<LoopContext %d/%d", l.index, l.Len()), nil, ">"
}

func (*loop) Names() []string {
	return strings.Fields("index index0 revindex revindex0 first last length depth depth0 previtem nextitem cycle changed")
}

func (l *loop) Attr(name string) py.Value {
	switch name {
	case "index":
		return py.Int(l.index)
	case "index0":
		return py.Int(l.index - 1)
	case "revindex":
		return py.Int(l.Len() - l.index + 1)
	case "revindex0":
		return py.Int(l.Len() - l.index)
	case "first":
		return py.Bool(l.index == 1)
	case "last":
		return py.Bool(l.peek() == nil)
	case "length":
		return py.Int(l.Len())
	case "depth":
		return py.Int(l.depth)
	case "depth0":
		return py.Int(l.depth - 1)
	case "previtem":
		return py.Or(l.previous, py.Absent("the first item has no previous item"))
	case "nextitem":
		return py.Or(l.peek(), py.Absent("the last item has no next item"))
	case "cycle":
		return &py.Func{Name: name, Run: l.cycle}
	case "changed":
		return &py.Func{Name: name, Run: l.changed}
	}
	return nil
}

func (l *loop) cycle(a py.Args) py.Value {
	if a.NoKeywords(); len(a.Positional) == 0 {
		panic(py.Errorf("cycle needs at least one value"))
	}
	return a.Positional[(l.index-1)%len(a.Positional)]
}

func (l *loop) changed(a py.Args) py.Value {
	a.NoKeywords()
	now := py.NewTuple(a.Positional...)
	if l.lastChanged != nil && py.Equal(l.lastChanged, now) {
		return py.Bool(false)
	}
	l.lastChanged = now
	return py.Bool(true)
}

func (l *loop) Call(a py.Args) py.Value {
	if !l.stmt.Recursive {
		panic(py.Errorf("this loop cannot be called").WithHint("add the word recursive to its for tag"))
	}
	f, over := l.around, a.Bind(1, "iterable")[0]
	f.enter("called")
	text := f.capture(func() { f.loop(l.stmt, over, l.depth) })
	f.leave()
	return rendered(text, f.escapes())
}
