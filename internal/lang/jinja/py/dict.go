package py

import (
	"iter"
	"slices"

	"github.com/purser-dev/purser/pkg/value"
)

// Up to this many entries, a scan is faster than building an index.
const scanLimit = 12

// A Dict keeps its keys in the order of insertion. The zero value is empty.
type Dict struct {
	// Look, which may be nil, is told each text that is looked for as a key, and "" when all keys matter.
	Look func(key string)

	entries []entry
	index   map[hash]int
	source  *value.Value // its entries are converted on first use
}

type entry struct {
	hash       hash
	key, value Value
}

// A Lazy stands in for a value until that is needed. A Dict calls it when its key is first read.
type Lazy func() Value

// Type implements Value.
func (Lazy) Type() string { return "lazy" }

// Type implements Value.
func (*Dict) Type() string { return "dict" }

// Len returns the number of entries.
func (d *Dict) Len() int {
	d.note("")
	return d.size()
}

func (d *Dict) note(key string) {
	if d.Look != nil {
		d.Look(key)
	}
}

func (d *Dict) size() int {
	if d.source != nil {
		d.entries = make([]entry, d.source.Len())
		for i, e := range d.source.Entries() {
			key := From(e.Key)
			d.entries[i] = entry{hashOf(key), key, From(e.Value)}
		}
		d.source = nil
	}
	return len(d.entries)
}

func (d *Dict) find(h hash) int {
	if d.note(h.text); d.size() <= scanLimit {
		return slices.IndexFunc(d.entries, func(e entry) bool { return e.hash == h })
	}
	if d.index == nil {
		d.index = make(map[hash]int, len(d.entries))
		for i, e := range d.entries {
			d.index[e.hash] = i
		}
	}
	if i, ok := d.index[h]; ok {
		return i
	}
	return -1
}

func (d *Dict) valueAt(i int) Value {
	if lazy, ok := d.entries[i].value.(Lazy); ok {
		d.entries[i].value = lazy()
	}
	return d.entries[i].value
}

// Has reports whether d has that key, without reading its value.
func (d *Dict) Has(key Value) bool { return d.find(hashOf(key)) >= 0 }

// Get returns the value of a key, or nil.
func (d *Dict) Get(key Value) Value { return d.get(hashOf(key)) }

// Field returns the value of a string key, or nil.
func (d *Dict) Field(key string) Value { return d.get(hash{text: key}) }

func (d *Dict) get(h hash) Value {
	if i := d.find(h); i >= 0 {
		return d.valueAt(i)
	}
	return nil
}

// Set gives a key its value. A new key comes last.
func (d *Dict) Set(key, v Value) {
	h := hashOf(key)
	if i := d.find(h); i >= 0 {
		d.entries[i].value = v
		return
	}
	CheckItems(len(d.entries) + 1)
	if d.index != nil {
		d.index[h] = len(d.entries)
	}
	d.entries = append(d.entries, entry{h, key, v})
}

func (d *Dict) take(i int) Value {
	v := d.valueAt(i)
	delete(d.index, d.entries[i].hash)
	d.entries = slices.Delete(d.entries, i, i+1)
	for ; d.index != nil && i < len(d.entries); i++ {
		d.index[d.entries[i].hash] = i
	}
	return v
}

// All yields the keys and values in order.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for i := 0; i < d.Len() && yield(d.entries[i].key, d.valueAt(i)); {
			i++
		}
	}
}

// Names returns the keys that are strings.
func (d *Dict) Names() []string {
	names := make([]string, 0, d.Len())
	for _, e := range d.entries {
		if name, ok := AsText(e.key); ok {
			names = append(names, name)
		}
	}
	return names
}

// Update is dict.update: it takes a dict or pairs, then named arguments. It returns d.
func (d *Dict) Update(a Args) *Dict {
	keywords := a.Keywords
	a.Keywords = nil
	switch other := a.Bind(0, "other")[0].(type) {
	case nil:
	case *Dict:
		for key, v := range other.All() {
			d.Set(key, v)
		}
	default:
		for item := range Each(other) {
			pair := Unpack(item, 2)
			d.Set(pair[0], pair[1])
		}
	}
	for _, k := range keywords {
		d.Set(Str(k.Name), k.Value)
	}
	return d
}

// Attr implements Object.
func (d *Dict) Attr(name string) Value { return method(name, d.method(name)) }

func (d *Dict) method(name string) func(Args) Value {
	switch name {
	case "keys", "values", "items":
		return getter(func() Value { return view{d, name} })
	case "get":
		return func(a Args) Value {
			p := a.Unnamed(1, "key", "default")
			return Or(d.Get(p[0]), Or(p[1], None{}))
		}
	case "setdefault":
		return func(a Args) Value {
			p := a.Unnamed(1, "key", "default")
			if !d.Has(p[0]) {
				d.Set(p[0], Or(p[1], None{}))
			}
			return d.Get(p[0])
		}
	case "update":
		return func(a Args) Value { d.Update(a); return None{} }
	case "pop":
		return d.pop
	case "popitem":
		return getter(d.popItem)
	case "clear":
		return getter(func() Value { *d = Dict{}; return None{} })
	case "copy":
		return getter(func() Value { return new(Dict).Update(Args{Positional: []Value{d}}) })
	case "fromkeys":
		return fromKeys
	}
	return nil
}

func fromKeys(a Args) Value {
	p, d := a.Unnamed(1, "keys", "value"), &Dict{}
	for key := range Each(p[0]) {
		d.Set(key, Or(p[1], None{}))
	}
	return d
}

func (d *Dict) pop(a Args) Value {
	p := a.Unnamed(1, "key", "default")
	if i := d.find(hashOf(p[0])); i >= 0 {
		return d.take(i)
	}
	if p[1] == nil {
		panic(Missing(d, p[0], ""))
	}
	return p[1]
}

func (d *Dict) popItem() Value {
	last := d.Len() - 1
	if last < 0 {
		panic(Errorf("popitem: the dict is empty"))
	}
	key := d.entries[last].key
	return NewTuple(key, d.take(last))
}

// A view is the result of keys, values or items.
type view struct {
	dict *Dict
	part string
}

func (v view) Type() string { return "dict_" + v.part }
func (v view) Len() int     { return v.dict.Len() }

func (v view) at(i int) Value {
	switch key := v.dict.entries[i].key; v.part {
	case "keys":
		return key
	case "values":
		return v.dict.valueAt(i)
	default:
		return NewTuple(key, v.dict.valueAt(i))
	}
}

// Pairs is d.items() for a value that must be a dict.
func Pairs(v Value) Value {
	d, ok := v.(*Dict)
	if !ok {
		panic(WrongType(v, "a dict"))
	}
	return view{d, "items"}
}

// DictType is the global dict.
type DictType struct{}

// Type implements Value.
func (DictType) Type() string { return "type" }

// Call implements Callable.
func (DictType) Call(a Args) Value { return new(Dict).Update(a) }

// Attr implements Object.
func (DictType) Attr(name string) Value {
	if name == "fromkeys" {
		return &Func{name, fromKeys}
	}
	if new(Dict).method(name) != nil {
		panic(Errorf("dict.%s is not supported", name).WithHint("call the method on a dict"))
	}
	return nil
}
