package jinja

import (
	"math/rand/v2"
	"strings"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

func builtinGlobals() map[string]py.Value {
	globals := map[string]py.Value{"dict": py.DictType{}}
	for name, run := range map[string]func(py.Args) py.Value{
		"range":     newRange,
		"namespace": func(a py.Args) py.Value { return &namespace{new(py.Dict).Update(a)} },
		"cycler":    newCycler,
		"joiner":    newJoiner,
		"lipsum":    lipsum,
	} {
		globals[name] = &py.Func{Name: name, Run: run}
	}
	return globals
}

func newRange(a py.Args) py.Value {
	p := a.Unnamed(1, "start", "stop", "step")
	if p[1] == nil {
		return py.NewRange(0, py.Index(p[0]), 1)
	}
	return py.NewRange(py.Index(p[0]), py.Index(p[1]), py.IntOr(p[2], 1))
}

// A namespace has attributes that set can change from inside a loop.
type namespace struct{ attrs *py.Dict }

func (*namespace) Type() string                       { return "namespace" }
func (n *namespace) Attr(name string) py.Value        { return n.attrs.Field(name) }
func (n *namespace) Names() []string                  { return n.attrs.Names() }
func (n *namespace) Wrap() (string, py.Value, string) { return "<Namespace ", n.attrs, ">" }

type cycler struct {
	items []py.Value
	place int
}

func newCycler(a py.Args) py.Value {
	if a.NoKeywords(); len(a.Positional) == 0 {
		panic(py.Errorf("cycler needs at least one value"))
	}
	return &cycler{items: a.Positional}
}

func (*cycler) Type() string { return "cycler" }

func (c *cycler) Attr(name string) py.Value {
	switch name {
	case "current":
		return c.items[c.place]
	case "items":
		return py.NewTuple(c.items...)
	case "pos":
		return py.Int(c.place)
	case "next":
		return &py.Func{Name: name, Run: func(a py.Args) py.Value {
			a.None()
			item := c.items[c.place]
			c.place = (c.place + 1) % len(c.items)
			return item
		}}
	case "reset":
		return &py.Func{Name: name, Run: func(a py.Args) py.Value {
			a.None()
			c.place = 0
			return py.None{}
		}}
	}
	return nil
}

// A joiner gives nothing when it is first called, and its separator after that.
type joiner struct {
	separator py.Value
	used      bool
}

func newJoiner(a py.Args) py.Value {
	return &joiner{separator: py.Or(a.Bind(0, "sep")[0], py.Str(", "))}
}

func (*joiner) Type() string { return "joiner" }

func (j *joiner) Attr(name string) py.Value {
	return map[string]py.Value{"sep": j.separator, "used": py.Bool(j.used)}[name]
}

func (j *joiner) Call(a py.Args) py.Value {
	if a.None(); j.used {
		return j.separator
	}
	j.used = true
	return py.Str("")
}

// lipsum writes paragraphs of random filler.
func lipsum(a py.Args) py.Value {
	p := a.Bind(0, "n", "html", "min", "max")
	html, fewest, most := py.Truth(py.Or(p[1], py.Bool(true))), py.IntOr(p[2], 20), py.IntOr(p[3], 100)
	if py.CheckItems(most); fewest < 0 || most <= fewest {
		panic(py.Errorf("lipsum needs 0 <= min < max"))
	}
	a.Untracked("randomness")
	words := strings.Fields("lorem ipsum dolor sit amet consectetur adipiscing elit sed tempor labore magna aliqua enim minim veniam")
	start, end, gap := "", ".", "\n\n"
	if html {
		start, end, gap = "<p>", ".</p>", "\n"
	}
	var b py.Builder
	for i := range py.IntOr(p[0], 5) {
		if i > 0 {
			b.Add(gap)
		}
		b.Add(start, "Lorem")
		for range fewest + rand.IntN(most-fewest) - 1 {
			b.Add(" ", words[rand.IntN(len(words))])
		}
		b.Add(end)
	}
	return rendered(b.String(), html)
}
