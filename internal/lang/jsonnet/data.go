package jsonnet

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Data is the result of a native. It is converted piece by piece, as it is read, and once in an evaluation
// however often the same Data is returned. Numbers become doubles, and dates and keys become strings.
type Data struct {
	Value value.Value
	// If Load is set, the result is instead an object with these fields, each loaded when it is read.
	Names []string
	Load  func(name string) (*Data, error)
	// Look, which may be nil, is told each name that is looked for in that object, and "" when its fields are listed.
	Look func(name string)
}

func (e *evaluation) convertData(d *Data) val {
	if e.converted[d] != nil {
		return e.converted[d]
	}
	switch {
	case d.Load != nil:
		e.converted[d] = loadedObject(d)
	case d.Value.Kind() == value.Map:
		e.converted[d] = convert(&d.Value)
	default:
		return convert(&d.Value)
	}
	return e.converted[d]
}

func loadedObject(d *Data) val {
	var loaded objectBuilder
	for _, name := range slices.Sorted(slices.Values(d.Names)) {
		loaded.add(&member{name: name}, later(func(e *evaluation) val {
			data, err := d.Load(name)
			if err != nil {
				panic(&failure{err: err})
			}
			return e.convertData(data)
		}))
	}
	o := loaded.object(nil)
	o.own[0].shape.look = d.Look
	return o
}

// convert leaves each value of a mapping until it is read.
func convert(v mark) val {
	kind, _, s := value.Peek(v)
	if kind == value.String {
		return &text{flat: s, from: v}
	}
	if !fits(v) {
		panic(&failure{err: CheckData(*v, "this value")})
	}
	switch kind {
	case value.Null:
		return &null{v}
	case value.Bool:
		return &boolean{v.Bool(), v}
	case value.Int, value.Float:
		return &number{v.Float(), v}
	case value.List:
		items := v.Items()
		checkItems(nil, len(items))
		converted := make([]val, len(items))
		for i := range items {
			converted[i] = convert(&items[i])
		}
		return &array{converted, v}
	case value.Map:
		return convertMapping(v)
	}
	return &text{flat: cmp.Or(v.Spelling(), v.Text()), from: v}
}

func convertMapping(v mark) val {
	entries := v.Entries()
	members := make([]member, len(entries))
	for i := range entries {
		m, entry := &members[i], &entries[i]
		m.name, m.key, m.datum = keyText(&entry.Key), &entry.Key, &entry.Value
	}
	if sortMembers(members) != nil {
		// Keys such as 80 and "80" have one name, and the last wins.
		slices.Reverse(members)
		members = slices.CompactFunc(members, func(a, b member) bool { return a.name == b.name })
		slices.Reverse(members)
	}
	return plainObject(v, members, make([]val, len(members)))
}

func keyText(key mark) string {
	switch kind, _, s := value.Peek(key); kind {
	case value.String:
		return s
	case value.Null:
		return "null"
	case value.Bool:
		return strconv.FormatBool(key.Bool())
	case value.Int, value.Float:
		return pyfmt.Str(*key)
	}
	return key.Text()
}

// fits reports whether Jsonnet has a value for a scalar.
func fits(v mark) bool {
	switch kind, _, _ := value.Peek(v); kind {
	case value.Int, value.Float:
		return !math.IsInf(v.Float(), 0) && !math.IsNaN(v.Float())
	case value.Bytes:
		return utf8.ValidString(v.Text())
	}
	return true
}

// CheckData refuses what Jsonnet has no value for, wherever it is in v. The message names the key, starting with name.
func CheckData(v value.Value, name string) error {
	misfit, path := findMisfit(&v)
	if misfit == nil {
		return nil
	}
	slices.Reverse(path)
	key := strings.TrimPrefix(name+strings.Join(path, ""), ".")
	if misfit.Kind() == value.Bytes {
		return diag.Errorf(misfit.Pos(), "%s is a binary value, which Jsonnet cannot hold", key).
			WithHint("remove !!binary to pass the base64 text")
	}
	return diag.Errorf(misfit.Pos(), "%s is %s, and a number in Jsonnet must be finite", key, pyfmt.Float(misfit.Float())).
		WithHint("put it in quotes to pass it as a string")
}

// findMisfit also returns the steps to the value, in reverse.
func findMisfit(v mark) (mark, []string) {
	if !fits(v) {
		return v, nil
	}
	items, entries := v.Items(), v.Entries()
	for i := range items {
		if misfit, path := findMisfit(&items[i]); misfit != nil {
			return misfit, append(path, "["+strconv.Itoa(i)+"]")
		}
	}
	for i := range entries {
		if misfit, path := findMisfit(&entries[i].Value); misfit != nil {
			return misfit, append(path, "."+keyText(&entries[i].Key))
		}
	}
	return nil, nil
}

// TypeName returns the Jsonnet type of a native's argument for a message, as in "an array".
func TypeName(v value.Value) string {
	kinds := map[value.Kind]kind{
		value.Null: nullKind, value.Bool: booleanKind, value.Int: numberKind, value.Float: numberKind, value.List: arrayKind, value.Map: objectKind,
	}
	return cmp.Or(kinds[v.Kind()], stringKind).withArticle()
}
