package jsonnet

import (
	"math"
	"math/big"

	"github.com/purser-dev/purser/pkg/value"
)

// export evaluates all of v. What has no position of its own gets that of the field or array that holds it.
// It fills in its result, which is too large to be returned quickly.
func (w *walk) export(into *value.Value, v val, holder mark) {
	switch v := v.(type) {
	case *text:
		w.addBytes(v.size())
		exportText(into, v.String(), v.from, holder)
	case *number:
		exportScalar(into, fromDouble(v.is), v.from, holder)
	case *boolean:
		exportScalar(into, value.NewBool(v.is), v.from, holder)
	case *null:
		exportScalar(into, value.Value{}, v.from, holder)
	case *array:
		w.exportArray(into, v, located(v.from, holder))
	case *object:
		w.exportObject(into, v, located(v.from, holder))
	case *function:
		panic(unwritable(v))
	}
}

func located(from, holder mark) mark {
	if from != nil && from.Pos().File != "" {
		return from
	}
	return holder
}

func exportText(into *value.Value, s string, from, holder mark) {
	if from != nil && from.Kind() == value.String && from.Pos().File != "" {
		*into = *from
	} else {
		*into = value.NewString(s).WithPosOf(*located(from, holder))
	}
}

// exportScalar keeps the spelling and style of the datum that v still is.
func exportScalar(into *value.Value, v value.Value, from, holder mark) {
	if from != nil && from.Spelling() != "" {
		v = v.WithSpelling(from.Spelling()).WithStyle(from.Style())
	}
	*into = v.WithPosOf(*located(from, holder))
}

// fromDouble makes a whole double an integer with its exact digits.
func fromDouble(n float64) value.Value {
	switch {
	case n != math.Floor(n):
		return value.NewFloat(n)
	case math.Abs(n) < 1<<63:
		return value.NewInt(int64(n))
	}
	exact, _ := big.NewFloat(n).Int(nil)
	return value.NewBigInt(exact)
}

func (w *walk) exportArray(into *value.Value, a *array, at mark) {
	items := make([]value.Value, len(a.items))
	for i := range items {
		w.export(&items[i], w.intoItem(a, i), at)
		w.up()
	}
	*into = value.NewList(items...).WithPosOf(*at)
}

func (w *walk) exportObject(into *value.Value, o *object, at mark) {
	w.checkAssertions(nil, o)
	refs := o.visible()
	entries := make([]value.Entry, len(refs))
	for i, r := range refs {
		m := o.member(r)
		exportText(&entries[i].Key, m.name, m.key, at)
		w.export(&entries[i].Value, w.intoField(o, r), located(m.key, at))
		w.up()
	}
	*into = value.NewMap(entries...).WithPosOf(*at)
}
