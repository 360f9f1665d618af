package jinja

import (
	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

func builtinFilters() map[string]builtin {
	length := simple(func(v py.Value) py.Value { return py.Int(py.Len(v)) })
	escape := simple(func(v py.Value) py.Value { return py.Escape(v) })
	return map[string]builtin{
		"default": plain(orDefault), "d": plain(orDefault),
		"attr":   attr,
		"string": simple(softString),
		"pprint": simple(func(v py.Value) py.Value { return py.Str(py.Pretty(v)) }),
		"tojson": plain(toJSON),

		"abs": simple(py.Abs), "int": plain(toInt), "float": plain(toFloat), "round": plain(round),
		"filesizeformat": plain(fileSize),

		"upper": stringMethod("upper"), "lower": stringMethod("lower"), "capitalize": stringMethod("capitalize"),
		"title": simple(func(v py.Value) py.Value { return py.Str(py.TitleWords(py.String(v))) }),
		"trim":  plain(trim), "center": plain(center), "format": plain(format), "replace": replace,
		"indent": plain(indent), "truncate": plain(truncate), "wordwrap": plain(wordWrap), "wordcount": simple(wordCount),

		"escape": escape, "e": escape,
		"forceescape": simple(func(v py.Value) py.Value { return py.Escape(py.Str(py.String(v))) }),
		"safe":        simple(func(v py.Value) py.Value { return py.Markup(py.String(v)) }),
		"striptags":   simple(stripTags), "urlencode": simple(urlEncode), "urlize": urlize, "xmlattr": xmlAttr,

		"length": length, "count": length,
		"list":  simple(func(v py.Value) py.Value { return py.NewList(py.Items(v)...) }),
		"first": simple(first), "last": simple(last), "random": plain(random), "reverse": simple(reverse),
		"items": simple(items), "batch": batch, "slice": slice, "join": join, "sum": sum,

		"sort": sortItems, "dictsort": plain(dictSort), "groupby": groupBy, "unique": unique,
		"min": extreme("<"), "max": extreme(">"),

		"map":    mapItems,
		"select": choose(true, false), "selectattr": choose(true, true),
		"reject": choose(false, false), "rejectattr": choose(false, true),
	}
}

// plain makes a builtin of a filter that needs no frame.
func plain(filter Filter) builtin {
	return func(_ *frame, v py.Value, a py.Args) py.Value { return filter(v, a) }
}

// Unary makes a filter that takes no arguments.
func Unary(change func(py.Value) py.Value) Filter {
	return func(v py.Value, a py.Args) py.Value {
		a.None()
		return change(v)
	}
}

func simple(change func(py.Value) py.Value) builtin { return plain(Unary(change)) }

// softString is str(), except that Markup stays Markup.
func softString(v py.Value) py.Value { return py.Like(v, py.String(v)) }

// callMethod calls a method of the string that v prints as.
func callMethod(v py.Value, name string, args ...py.Value) py.Value {
	return py.Call(py.Attribute(softString(v), name), py.Args{Positional: args})
}

func stringMethod(name string) builtin {
	return simple(func(v py.Value) py.Value { return callMethod(v, name) })
}

func orDefault(v py.Value, a py.Args) py.Value {
	p := a.Bind(0, "default_value", "boolean")
	if py.IsUndefined(v) || py.Truth(p[1]) && !py.Truth(v) {
		return py.Or(p[0], py.Str(""))
	}
	return v
}

func attr(_ *frame, v py.Value, a py.Args) py.Value {
	name := py.Text(a.Bind(1, "name")[0])
	return py.Or(py.Attribute(v, name), py.Absent("the %s has no attribute %q", v.Type(), name))
}
