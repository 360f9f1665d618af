package jinja

import (
	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

func builtinTests() map[string]builtin {
	tests := map[string]builtin{
		"defined":     property(func(v py.Value) bool { return !py.IsUndefined(v) }),
		"undefined":   property(py.IsUndefined),
		"none":        exactly(py.None{}),
		"true":        exactly(py.Bool(true)),
		"false":       exactly(py.Bool(false)),
		"boolean":     ofType("bool"),
		"integer":     ofType("int"),
		"float":       ofType("float"),
		"string":      ofType("str"),
		"mapping":     ofType("dict"),
		"number":      property(py.IsNumber),
		"sequence":    property(isSequence),
		"iterable":    property(func(v py.Value) bool { return v.Type() == "loop" || py.TryIter(v) != nil }),
		"callable":    property(isCallable),
		"escaped":     property(func(v py.Value) bool { _, isModule := v.(*module); return isModule || py.IsMarkup(v) }),
		"lower":       stringMethod("islower"),
		"upper":       stringMethod("isupper"),
		"odd":         property(func(v py.Value) bool { return leaves(v, py.Int(2), 1) }),
		"even":        property(func(v py.Value) bool { return leaves(v, py.Int(2), 0) }),
		"divisibleby": relation("num", func(v, by py.Value) bool { return leaves(v, by, 0) }),
		"sameas":      relation("other", py.Same),
		"in":          relation("seq", func(v, all py.Value) bool { return py.Compare("in", v, all) }),
		"filter":      named(func(f *frame, name string) builtin { return f.filter(name) }),
		"test":        named(func(f *frame, name string) builtin { return f.tests[name] }),
	}
	for _, names := range [][]string{
		{"==", "eq", "equalto"}, {"!=", "ne"}, {"<", "lt", "lessthan"}, {"<=", "le"}, {">", "gt", "greaterthan"}, {">=", "ge"},
	} {
		for _, name := range names {
			tests[name] = relation("other", func(a, b py.Value) bool { return py.Compare(names[0], a, b) })
		}
	}
	return tests
}

func property(has func(py.Value) bool) builtin {
	return simple(func(v py.Value) py.Value { return py.Bool(has(v)) })
}

func exactly(wanted py.Value) builtin {
	return property(func(v py.Value) bool { return py.Same(v, wanted) })
}

func ofType(name string) builtin {
	return property(func(v py.Value) bool { return v.Type() == name })
}

func relation(param string, holds func(a, b py.Value) bool) builtin {
	return plain(func(v py.Value, a py.Args) py.Value { return py.Bool(holds(v, a.Bind(1, param)[0])) })
}

func named(find func(*frame, string) builtin) builtin {
	return func(f *frame, v py.Value, a py.Args) py.Value {
		a.None()
		py.Defined(v)
		name, ok := py.AsText(v)
		return py.Bool(ok && find(f, name) != nil)
	}
}

func leaves(v, divisor py.Value, remainder py.Int) bool {
	return py.Equal(py.Arithmetic("%", v, divisor), remainder)
}

func isSequence(v py.Value) bool {
	if u, ok := v.(*py.Undefined); ok {
		return u.Lenient
	}
	return py.IsSequence(v) || v.Type() == "dict"
}

func isCallable(v py.Value) bool {
	_, ok := v.(py.Callable)
	return ok || py.IsUndefined(v)
}
