package jinja

import (
	"strings"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

// A keyFunc picks from an item what a filter works on.
type keyFunc func(py.Value) py.Value

// getter follows a path such as 'ports.0.name'. Without a path it gives the item itself.
func (f *frame) getter(path, fallback py.Value) keyFunc {
	var keys []py.Value
	if dotted, ok := py.AsText(path); ok {
		for step := range strings.SplitSeq(dotted, ".") {
			keys = append(keys, py.PathKey(step))
		}
	} else if py.Given(path) {
		keys = []py.Value{path}
	}
	return func(item py.Value) py.Value {
		for _, key := range keys {
			if item = f.item(item, key, nil); py.IsUndefined(item) && py.Given(fallback) {
				item = fallback
			}
		}
		return item
	}
}

// folding lowers the strings that get gives, unless case matters.
func (get keyFunc) folding(caseSensitive py.Value) keyFunc {
	if py.Truth(caseSensitive) {
		return get
	}
	return func(item py.Value) py.Value {
		key := get(item)
		if s, ok := py.AsText(key); ok {
			return py.Str(py.Lower(s))
		}
		return key
	}
}

func sortItems(f *frame, v py.Value, a py.Args) py.Value {
	p := a.Bind(0, "reverse", "case_sensitive", "attribute")
	paths := []py.Value{p[2]}
	if _, ok := py.AsText(p[2]); ok {
		paths = py.Items(callMethod(p[2], "split", py.Str(",")))
	}
	getters := make([]keyFunc, len(paths))
	for i, path := range paths {
		getters[i] = f.getter(path, nil).folding(p[1])
	}
	return py.NewList(py.Sorted(py.Items(v), py.Truth(p[0]), func(item py.Value) py.Value {
		key := make([]py.Value, len(getters))
		for i, get := range getters {
			key[i] = get(item)
		}
		return py.NewTuple(key...)
	})...)
}

func dictSort(v py.Value, a py.Args) py.Value {
	p := a.Bind(0, "case_sensitive", "by", "reverse")
	part, ok := map[string]py.Int{"key": 0, "value": 1}[py.TextOr(p[1], "key")]
	if !ok {
		panic(py.Errorf(`dictsort sorts by "key" or by "value"`))
	}
	get := keyFunc(func(pair py.Value) py.Value { return py.GetItem(pair, part) })
	return py.NewList(py.Sorted(py.Items(py.Pairs(v)), py.Truth(p[2]), get.folding(p[0]))...)
}

func groupBy(f *frame, v py.Value, a py.Args) py.Value {
	p := a.Bind(1, "attribute", "default", "case_sensitive")
	get := f.getter(p[0], p[1])
	key, groups := get.folding(p[2]), py.NewList()
	var members *py.List
	for _, item := range py.Sorted(py.Items(v), false, key) {
		if members == nil || !py.Equal(key(members.Items()[0]), key(item)) {
			members = py.NewList()
			groups.Append(&py.Tuple{Items: []py.Value{get(item), members}, Fields: []string{"grouper", "list"}})
		}
		members.Append(item)
	}
	return groups
}

func unique(f *frame, v py.Value, a py.Args) py.Value {
	p := a.Bind(0, "case_sensitive", "attribute")
	get, seen := f.getter(p[1], nil).folding(p[0]), &py.Dict{}
	return f.stream(v, func(item py.Value) py.Value {
		key := get(item)
		if seen.Has(key) {
			return nil
		}
		seen.Set(key, py.None{})
		return item
	})
}

// extreme makes min or max.
func extreme(better string) builtin {
	return func(f *frame, v py.Value, a py.Args) py.Value {
		p := a.Bind(0, "case_sensitive", "attribute")
		get := f.getter(p[1], nil).folding(p[0])
		var best, bestKey py.Value
		for item := range py.Each(v) {
			if key := get(item); best == nil || py.Compare(better, key, bestKey) {
				best, bestKey = item, key
			}
		}
		return py.Or(best, noItem(a.Callee))
	}
}
