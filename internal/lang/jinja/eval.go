package jinja

import (
	"slices"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
	"github.com/purser-dev/purser/internal/lang/jinja/syntax"
)

// eval returns the value of an expression, or nil for one that was left out.
func (f *frame) eval(e syntax.Expr) py.Value {
	switch e := e.(type) {
	case *syntax.Literal:
		return e.Value
	case *syntax.Name:
		return f.variable(e)
	case *syntax.Attr:
		of := f.eval(e.Of)
		f.mark(e.Pos)
		if found := py.GetAttr(of, e.Name); found != nil {
			return f.place(found)
		}
		return f.missing(of, py.Str(e.Name), e.Of)
	case *syntax.Index:
		of, key := f.eval(e.Of), f.eval(e.Key)
		f.mark(e.Pos)
		return f.item(of, key, e.Of)
	case *syntax.Slice:
		of, start, stop, step := f.eval(e.Of), f.eval(e.Start), f.eval(e.Stop), f.eval(e.Step)
		f.mark(e.Pos)
		return py.Slice(of, start, stop, step)
	case *syntax.List:
		return py.NewList(f.evalAll(e.Items)...)
	case *syntax.Tuple:
		return py.NewTuple(f.evalAll(e.Items)...)
	case *syntax.Dict:
		return f.dict(e)
	case *syntax.Unary:
		return f.unary(e)
	case *syntax.Binary:
		return f.binary(e)
	case *syntax.Concat:
		return f.concat(e)
	case *syntax.Compare:
		return f.compare(e)
	case *syntax.Conditional:
		return f.conditional(e)
	case *syntax.Call:
		return f.call(e)
	case *syntax.Apply:
		return f.apply(e, nil)
	}
	return nil
}

func (f *frame) evalAll(exprs []syntax.Expr) []py.Value {
	values := make([]py.Value, len(exprs))
	for i, e := range exprs {
		values[i] = f.eval(e)
	}
	return values
}

// place gives a new undefined value the position of the operation that made it.
func (f *frame) place(v py.Value) py.Value {
	if u, ok := v.(*py.Undefined); ok && u.Pos.Line == 0 {
		u.Pos = f.at
	}
	return v
}

// item is of[key]. The expression that gave of, which may be nil, names it in an error.
func (f *frame) item(of, key py.Value, written syntax.Expr) py.Value {
	if found := py.GetItem(of, key); found != nil {
		return f.place(found)
	}
	return f.missing(of, key, written)
}

func (f *frame) missing(of, key py.Value, written syntax.Expr) py.Value {
	return &py.Undefined{Pos: f.at, Explain: func() *py.Error { return py.Missing(of, key, spell(written)) }}
}

// spell returns a path such as a.b['c'] as it was written, or "" for any other expression.
func spell(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Name:
		return e.Name
	case *syntax.Literal:
		return py.Repr(e.Value)
	case *syntax.Attr:
		if of := spell(e.Of); of != "" {
			return of + "." + e.Name
		}
	case *syntax.Index:
		if of, key := spell(e.Of), spell(e.Key); of != "" && key != "" {
			return of + "[" + key + "]"
		}
	}
	return ""
}

func (f *frame) dict(e *syntax.Dict) py.Value {
	d := &py.Dict{}
	for i, written := range e.Keys {
		key, v := f.eval(written), f.eval(e.Values[i])
		f.mark(written.At())
		d.Set(key, v)
	}
	return d
}

func (f *frame) truth(e syntax.Expr) bool {
	v := f.eval(e)
	f.mark(e.At())
	return py.Truth(v)
}

func (f *frame) unary(e *syntax.Unary) py.Value {
	if e.Op == "not" {
		return py.Bool(!f.truth(e.Of))
	}
	v := f.eval(e.Of)
	f.mark(e.Pos)
	return py.Sign(e.Op, v)
}

func (f *frame) binary(e *syntax.Binary) py.Value {
	left := f.eval(e.Left)
	if e.Op == "and" || e.Op == "or" {
		if f.mark(e.Pos); py.Truth(left) == (e.Op == "or") {
			return left
		}
		return f.eval(e.Right)
	}
	right := f.eval(e.Right)
	f.mark(e.Pos)
	return py.Arithmetic(e.Op, left, right)
}

func (f *frame) concat(e *syntax.Concat) py.Value {
	parts := f.evalAll(e.Parts)
	f.mark(e.Pos)
	// Jinja2 joins constants when it compiles, with no regard for markup.
	safe := f.escaping == escapeOn && !e.Constant && slices.ContainsFunc(parts, py.IsMarkup)
	var b py.Builder
	for _, part := range parts {
		if safe {
			part = py.Escape(part)
		}
		b.Add(py.String(part))
	}
	return rendered(b.String(), safe)
}

func (f *frame) compare(e *syntax.Compare) py.Value {
	left := f.eval(e.Operands[0])
	for i, op := range e.Ops {
		right := f.eval(e.Operands[i+1])
		if f.mark(e.Pos); !py.Compare(op, left, right) {
			return py.Bool(false)
		}
		left = right
	}
	return py.Bool(true)
}

func (f *frame) conditional(e *syntax.Conditional) py.Value {
	switch {
	case f.truth(e.Test):
		return f.eval(e.Then)
	case e.Else != nil:
		return f.eval(e.Else)
	}
	nothing := py.Absent("this condition is false, and there is no else")
	nothing.Lenient = true
	return f.place(nothing)
}

func (f *frame) arguments(written syntax.Args, callee string) py.Args {
	args := py.Args{Callee: callee, Positional: f.evalAll(written.Positional), Untracked: f.environment.Untracked}
	if written.Star != nil {
		args.Positional = append(args.Positional, py.Items(f.eval(written.Star))...)
	}
	for _, k := range written.Keywords {
		args.Keywords = append(args.Keywords, py.Keyword{Name: k.Name, Value: f.eval(k.Value)})
	}
	if written.StarStar != nil {
		given := args.Named()
		for item := range py.Each(py.Pairs(f.eval(written.StarStar))) {
			pair := py.Unpack(item, 2)
			if given.Has(pair[0]) {
				panic(py.Errorf("the argument %s is given twice", py.Repr(pair[0])))
			}
			args.Keywords = append(args.Keywords, py.Keyword{Name: py.Text(pair[0]), Value: pair[1]})
		}
	}
	return args
}

func (f *frame) call(e *syntax.Call, extra ...py.Keyword) py.Value {
	callee := f.eval(e.Callee)
	args := f.arguments(e.Args, callee.Type())
	args.Keywords = append(args.Keywords, extra...)
	f.mark(e.Pos)
	result := py.Call(callee, args)
	if _, ok := callee.(*macro); ok {
		return rendered(py.Text(result), *f.page.autoescape)
	}
	return f.place(result)
}

// apply runs a filter or a test. In a block's chain of filters, the first takes the block's text.
func (f *frame) apply(e *syntax.Apply, text py.Value) py.Value {
	input := text
	if earlier, ok := e.Of.(*syntax.Apply); ok {
		input = f.apply(earlier, text)
	} else if e.Of != nil {
		input = f.eval(e.Of)
	}
	args := f.arguments(e.Args, e.Name)
	f.mark(e.Pos)
	return f.place(f.builtin(e.Name, e.IsTest)(f, input, args))
}
