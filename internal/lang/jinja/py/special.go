package py

import "strings"

// A class is the __class__ of plain data, which templates read to tell types apart.
type class string

func (class) Type() string                    { return "type" }
func (c class) Wrap() (string, Value, string) { return "<class ", Str(c), ">" }

func (c class) Attr(name string) Value {
	if name != "__name__" {
		panic(Errorf("of a class, only __name__ is supported"))
	}
	return Str(c)
}

// special returns an attribute such as __len__. Most of these are refused.
func special(v Value, name string) Value {
	word, starts := strings.CutPrefix(name, "__")
	word, ends := strings.CutSuffix(word, "__")
	if !starts || !ends {
		return nil
	}
	if found := supportedSpecial(v, name); found != nil {
		return found
	}
	// A dict may have keys of this form, such as Prometheus's __address__.
	const ofDicts = " delitem doc eq getitem hash init iter ne or repr str "
	if _, isDict := v.(*Dict); isDict && !strings.Contains(ofDicts, " "+word+" ") {
		return nil
	}
	panic(Errorf("the special attribute %s is not supported", name))
}

func supportedSpecial(v Value, name string) Value {
	switch v.(type) {
	case None, Bool, Int, bigInt, Float:
		if name == "__class__" {
			return class(strings.Replace(v.Type(), "None", "NoneType", 1))
		}
	case Str, *List, *Dict:
		switch name {
		case "__class__":
			return class(v.Type())
		case "__len__":
			return &Func{name, getter(func() Value { return Int(Len(v)) })}
		case "__contains__":
			return &Func{name, func(a Args) Value { return Bool(contains(v, a.Unnamed(1, "item")[0])) }}
		case "__setitem__":
			if v.Type() != "str" {
				return &Func{name, func(a Args) Value { return setItem(v, a.Unnamed(2, "key", "value")) }}
			}
		}
	}
	return nil
}

func setItem(container Value, pair []Value) Value {
	if d, ok := container.(*Dict); ok {
		d.Set(pair[0], pair[1])
		return None{}
	}
	items, _ := Sequence(container)
	i, ok := inRange(Index(pair[0]), len(items))
	if !ok {
		panic(Missing(container, pair[0], ""))
	}
	items[i] = pair[1]
	return None{}
}
