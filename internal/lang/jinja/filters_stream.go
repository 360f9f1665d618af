package jinja

import (
	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

// generate returns a generator whose work counts against the limits, and whose errors point at the current position.
func (f *frame) generate(start func() py.Next) py.Value {
	made := f.at
	return py.Generate(func() py.Next {
		var next py.Next
		return func() py.Value {
			f.enter("")
			if f.at = made; next == nil {
				next = start()
			}
			item := next()
			f.leave()
			return item
		}
	})
}

// stream yields what change makes of each item, and leaves out those for which it gives nil.
func (f *frame) stream(over py.Value, change keyFunc) py.Value {
	return f.generate(func() py.Next { return f.changing(py.Iter(over), change) })
}

func (f *frame) changing(next py.Next, change keyFunc) py.Next {
	return func() py.Value {
		for item := next(); item != nil; item = next() {
			if changed := change(item); changed != nil {
				return changed
			}
			f.step()
		}
		return nil
	}
}

// streamIfAny is stream for map and select, which take any false value for an empty list.
func (f *frame) streamIfAny(over py.Value, prepare func() keyFunc) py.Value {
	return f.generate(func() py.Next {
		if !py.Truth(over) {
			return py.Over(nil)
		}
		return f.changing(py.Iter(over), prepare())
	})
}

// partial returns the filter or test that the first argument names, bound to the others.
func (f *frame) partial(a py.Args, isTest bool) keyFunc {
	a.Callee, a.Positional = py.Text(a.Positional[0]), a.Positional[1:]
	return func(item py.Value) py.Value { return f.place(f.builtin(a.Callee, isTest)(f, item, a)) }
}

func mapItems(f *frame, v py.Value, a py.Args) py.Value {
	return f.streamIfAny(v, func() keyFunc {
		if len(a.Positional) > 0 {
			return f.partial(a, false)
		}
		p := a.Bind(1, "attribute", "default")
		return f.getter(p[0], p[1])
	})
}

// choose makes select, reject, selectattr or rejectattr.
func choose(keep, byAttribute bool) builtin {
	return func(f *frame, v py.Value, a py.Args) py.Value {
		return f.streamIfAny(v, func() keyFunc {
			get, test := f.getter(nil, nil), f.getter(nil, nil)
			if byAttribute {
				if len(a.Positional) == 0 {
					panic(py.Errorf("%s needs the name of an attribute", a.Callee))
				}
				get, a.Positional = f.getter(a.Positional[0], nil), a.Positional[1:]
			}
			if len(a.Positional) > 0 {
				test = f.partial(a, true)
			}
			return func(item py.Value) py.Value {
				if py.Truth(test(get(item))) == keep {
					return item
				}
				return nil
			}
		})
	}
}
