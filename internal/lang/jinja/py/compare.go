package py

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strings"
)

// A hash is equal for values that are one key of a dict, such as 1, 1.0 and True.
type hash struct {
	text   string
	number int64
	kind   byte // 0 for a string
}

func hashOf(v Value) hash {
	if s, ok := v.(Str); ok {
		return hash{text: string(s)}
	}
	return new(Walk).hash(v)
}

func (w *Walk) hash(v Value) hash {
	switch v := unbool(v).(type) {
	case Str, Markup:
		return hash{text: Text(v)}
	case Int:
		return hash{kind: 'i', number: int64(v)}
	case Float:
		if f := float64(v); f == math.Trunc(f) && !math.IsInf(f, 0) {
			return w.hash(ToInt(v))
		}
	case *Tuple:
		w.Enter(len(v.Items))
		defer w.Leave()
		var b Builder
		for _, item := range v.Items {
			h := w.hash(item)
			b.Add(fmt.Sprint(h.kind, h.number, len(h.text), ":"), h.text)
		}
		return hash{kind: 't', text: b.String()}
	case DateTime:
		return hash{kind: 'd', text: v.flavour(), number: v.Time.UnixMicro()}
	case *Undefined:
		v.strict()
	case None, bigInt, Bytes, timeDelta:
	default:
		panic(Errorf("a %s cannot be a key", v.Type()))
	}
	return hash{kind: 'r', text: Repr(v)}
}

// Same is Python's is, taking equal scalars of one type as one object.
func Same(a, b Value) bool { return a == b }

func sameOrEqual(a, b Value) bool { return Same(a, b) || Equal(a, b) }

// Equal is ==.
func Equal(a, b Value) bool { return new(Walk).equal(a, b) }

func (w *Walk) equal(a, b Value) bool {
	if IsUndefined(a) || IsUndefined(b) {
		return !Truth(a) == !Truth(b) && a.Type() == b.Type() // Truth fails unless they are lenient
	}
	if order, ok := orderScalars(a, b); ok {
		return order == 0
	}
	if a.Type() != b.Type() {
		return false
	}
	switch x := a.(type) {
	case *List, *Tuple:
		left, _ := Sequence(a)
		right, _ := Sequence(b)
		return len(left) == len(right) && w.firstDifference(left, right) == len(left)
	case *Dict:
		return w.equalDicts(x, b.(*Dict))
	case Range:
		y, n := b.(Range), x.Len()
		return n == y.Len() && (n == 0 || x.start == y.start && (n == 1 || x.step == y.step))
	case view:
		y := b.(view)
		if x.part == "items" {
			return w.equalDicts(x.dict, y.dict)
		}
		for key := range Each(x) {
			if x.part == "values" || !y.dict.Has(key) {
				return false
			}
		}
		return x.Len() == y.Len() && x.part == "keys"
	}
	return Same(a, b)
}

func (w *Walk) firstDifference(a, b []Value) int {
	n := min(len(a), len(b))
	w.Enter(n)
	defer w.Leave()
	for i := range n {
		if !Same(a[i], b[i]) && !w.equal(a[i], b[i]) {
			return i
		}
	}
	return n
}

func (w *Walk) equalDicts(a, b *Dict) bool {
	if a.Len() != b.Len() {
		return false
	}
	w.Enter(a.Len())
	defer w.Leave()
	for key, v := range a.All() {
		if other := b.Get(key); other == nil || !Same(v, other) && !w.equal(v, other) {
			return false
		}
	}
	return true
}

// unordered is the order of NaN and any number.
const unordered = 2

// orderScalars returns -1, 0, 1 or unordered, and whether a and b can be ordered at all.
func orderScalars(a, b Value) (int, bool) {
	if IsNumber(a) && IsNumber(b) {
		return orderNumbers(unbool(a), unbool(b)), true
	}
	switch x := a.(type) {
	case Str, Markup:
		y, ok := AsText(b)
		return strings.Compare(Text(x), y), ok
	case Bytes:
		y, ok := b.(Bytes)
		return cmp.Compare(x, y), ok
	case timeDelta:
		y, ok := b.(timeDelta)
		return cmp.Compare(x, y), ok
	case DateTime:
		y, ok := b.(DateTime)
		return x.Time.Compare(y.Time), ok && x.flavour() == y.flavour()
	}
	return 0, false
}

func orderNumbers(a, b Value) int {
	if x, ok := a.(Int); ok {
		if y, ok := b.(Int); ok {
			return cmp.Compare(x, y)
		}
	}
	exact := func(v Value) *big.Float {
		f, ok := v.(Float)
		if !ok {
			return new(big.Float).SetInt(Big(v))
		}
		if math.IsNaN(float64(f)) {
			return nil
		}
		return big.NewFloat(float64(f))
	}
	x, y := exact(a), exact(b)
	if x == nil || y == nil {
		return unordered
	}
	return x.Cmp(y)
}

func (w *Walk) order(op string, a, b Value) int {
	if order, ok := orderScalars(a, b); ok {
		return order
	}
	left, ok := Sequence(a)
	if !ok || a.Type() != b.Type() {
		panic(operandError(op, a, b))
	}
	right, _ := Sequence(b)
	i := w.firstDifference(left, right)
	if i == len(left) || i == len(right) {
		return cmp.Compare(len(left), len(right))
	}
	w.Enter(1)
	defer w.Leave()
	return w.order(op, left[i], right[i])
}

// Compare applies ==, !=, <, <=, >, >=, in or not in.
func Compare(op string, a, b Value) bool {
	switch op {
	case "==", "!=":
		return Equal(a, b) == (op == "==")
	case "in", "not in":
		return contains(b, a) == (op == "in")
	}
	switch new(Walk).order(op, a, b) {
	case -1:
		return op[0] == '<'
	case 1:
		return op[0] == '>'
	case 0:
		return len(op) == 2
	}
	return false
}

func contains(container, wanted Value) bool {
	switch c := container.(type) {
	case Str, Markup:
		return strings.Contains(Text(c), Text(wanted))
	case Bytes:
		if part, ok := wanted.(Bytes); ok {
			return strings.Contains(string(c), string(part))
		}
		Index(wanted)
	case *Dict:
		return c.Has(wanted)
	case view:
		if c.part == "keys" {
			return c.dict.Has(wanted)
		}
	case Range:
		if i, ok := wanted.(Int); ok {
			offset := int(i) - c.start
			return offset%c.step == 0 && offset/c.step >= 0 && offset/c.step < c.Len()
		}
	}
	for item := range Each(container) {
		if sameOrEqual(item, wanted) {
			return true
		}
	}
	return false
}
