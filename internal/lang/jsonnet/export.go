package jsonnet

import (
	"math"
	"math/big"

	"github.com/purser-dev/purser/pkg/value"
)

// export evaluates all of v. What has no position of its own gets that of the field or array that holds it.
func (w *walk) export(v val, holder mark) value.Value {
	switch v := v.(type) {
	case *text:
		return placed(value.NewString(v.String()), v.from, holder)
	case *number:
		return placed(fromDouble(v.is), v.from, holder)
	case *boolean:
		return placed(value.NewBool(v.is), v.from, holder)
	case *null:
		return placed(value.Value{}, v.from, holder)
	case *array:
		return w.exportArray(v, located(v.from, holder))
	case *object:
		return w.exportObject(v, located(v.from, holder))
	}
	panic(unwritable(v.(*function)))
}

func located(from, holder mark) mark {
	if from != nil && from.Pos().File != "" {
		return from
	}
	return holder
}

// placed gives a scalar its position, and the spelling and style of the datum that it still is.
func placed(v value.Value, from, holder mark) value.Value {
	if from != nil && (from.Kind() == v.Kind() || from.Kind() == value.Float && v.Kind() == value.Int) {
		v = v.WithSpelling(from.Spelling()).WithStyle(from.Style())
	}
	return v.WithPosOf(*located(from, holder))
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

func (w *walk) exportArray(a *array, at mark) value.Value {
	items := make([]value.Value, len(a.items))
	for i := range items {
		items[i] = w.export(w.intoItem(a, i), at)
		w.up()
	}
	return value.NewList(items...).WithPosOf(*at)
}

func (w *walk) exportObject(o *object, at mark) value.Value {
	w.checkAssertions(nil, o)
	refs := o.visible()
	entries := make([]value.Entry, len(refs))
	for i, r := range refs {
		m := o.member(r)
		entries[i].Key = placed(value.NewString(m.name), m.key, at)
		entries[i].Value = w.export(w.intoField(o, r), located(m.key, at))
		w.up()
	}
	return value.NewMap(entries...).WithPosOf(*at)
}
