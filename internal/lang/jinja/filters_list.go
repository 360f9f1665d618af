package jinja

import (
	"math/rand/v2"
	"slices"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

func noItem(which string) py.Value {
	return py.Absent("the sequence is empty, so it has no %s item", which)
}

func first(v py.Value) py.Value { return py.Or(py.Iter(v)(), noItem("first")) }

func last(v py.Value) py.Value {
	switch {
	case py.Len(v) == 0:
		return noItem("last")
	case py.IsSequence(v):
		return py.GetItem(v, py.Int(-1))
	}
	return first(reverse(v))
}

func random(v py.Value, a py.Args) py.Value {
	a.None()
	if py.Len(v) == 0 {
		return noItem("random")
	}
	if !py.IsSequence(v) {
		panic(py.WrongType(v, "a list or a string"))
	}
	a.Untracked("randomness")
	return py.GetItem(v, py.Int(rand.IntN(py.Len(v))))
}

func reverse(v py.Value) py.Value {
	if _, isText := py.AsText(v); isText {
		return py.Slice(v, nil, nil, py.Int(-1))
	}
	items := py.Items(v)
	slices.Reverse(items)
	if _, sized := py.Length(v); !sized {
		return py.NewList(items...)
	}
	return py.Generate(func() py.Next { return py.Over(items) })
}

func items(v py.Value) py.Value {
	return py.Generate(func() py.Next {
		if py.IsUndefined(v) {
			return py.Over(nil)
		}
		return py.Iter(py.Pairs(v))
	})
}

func batch(f *frame, v py.Value, a py.Args) py.Value {
	p := a.Bind(1, "linecount", "fill_with")
	size := py.Index(p[0])
	if size <= 0 {
		panic(py.Errorf("the size of a batch must be above 0"))
	}
	return f.generate(func() py.Next {
		var batches []py.Value
		for items := range slices.Chunk(py.Items(v), size) {
			list := py.NewList(items...)
			for py.Given(p[1]) && list.Len() < size {
				list.Append(p[1])
			}
			batches = append(batches, list)
		}
		return py.Over(batches)
	})
}

func slice(f *frame, v py.Value, a py.Args) py.Value {
	p := a.Bind(1, "slices", "fill_with")
	count := py.Index(p[0])
	if py.CheckItems(count); count <= 0 {
		panic(py.Errorf("the number of slices must be above 0"))
	}
	return f.generate(func() py.Next {
		items, columns := py.Items(v), make([]py.Value, count)
		size, longer := len(items)/count, len(items)%count
		for i := range columns {
			start, end := i*size+min(i, longer), (i+1)*size+min(i+1, longer)
			column := py.NewList(items[start:end:end]...)
			if py.Given(p[1]) && i >= longer {
				column.Append(p[1])
			}
			columns[i] = column
		}
		return py.Over(columns)
	})
}

func join(f *frame, v py.Value, a py.Args) py.Value {
	p := a.Bind(0, "d", "attribute")
	separator, get := py.Or(p[0], py.Str("")), f.getter(p[1], nil)
	var parts []py.Value
	for item := range py.Each(v) {
		parts = append(parts, get(item))
	}
	safe := *f.page.autoescape && (py.IsMarkup(separator) || slices.ContainsFunc(parts, py.IsMarkup))
	text := py.String
	if safe {
		text = func(v py.Value) string { return string(py.Escape(v)) }
	}
	var b py.Builder
	between := text(separator)
	for i, part := range parts {
		if i > 0 {
			b.Add(between)
		}
		b.Add(text(part))
	}
	return rendered(b.String(), safe)
}

func sum(f *frame, v py.Value, a py.Args) py.Value {
	p := a.Bind(0, "attribute", "start")
	total, get := py.Or(p[1], py.Int(0)), f.getter(p[0], nil)
	if _, isText := py.AsText(total); isText {
		panic(py.Errorf("sum cannot add strings").WithHint("use join"))
	}
	for item := range py.Each(v) {
		f.step()
		total = py.Arithmetic("+", total, get(item))
	}
	return total
}
