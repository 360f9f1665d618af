package py

import (
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/python/pyfmt"
)

// String is Python's str().
func String(v Value) string {
	switch v := v.(type) {
	case Str:
		return string(v)
	case Markup:
		return string(v)
	case Int:
		return strconv.FormatInt(int64(v), 10)
	case *Undefined:
		v.strict()
		return ""
	case fmt.Stringer:
		return v.String()
	}
	return Repr(v)
}

// Repr is Python's repr(). What Python prints as a memory address is an error.
func Repr(v Value) string {
	var p printer
	p.value(v)
	return p.String()
}

// ASCII writes the characters beyond ASCII as escapes, as Python's ascii() does.
func ASCII(s string) string {
	var b Builder
	for _, r := range s {
		switch {
		case r < utf8.RuneSelf:
			b.Add(string(r))
		case r <= 0xff:
			b.Add(fmt.Sprintf(`\x%02x`, r))
		case r <= 0xffff:
			b.Add(fmt.Sprintf(`\u%04x`, r))
		default:
			b.Add(fmt.Sprintf(`\U%08x`, r))
		}
	}
	return b.String()
}

// A Wrapper prints as text around another value, which may be nil.
type Wrapper interface {
	Wrap() (before string, inner Value, after string)
}

type printer struct {
	Builder
	walk     Walk
	open     []Value // the containers being printed
	sortKeys bool
}

func (p *printer) value(v Value) {
	switch v := v.(type) {
	case *List:
		p.container(v, "[", v.Items(), "]")
	case *Tuple:
		p.container(v, "(", v.Items, tupleEnd(v))
	case *Dict:
		p.container(v, "{", p.pairs(v), "}")
	case view:
		p.container(v, v.Type()+"([", Items(v), "])")
	case Wrapper:
		before, inner, after := v.Wrap()
		if p.Add(before); inner != nil {
			p.value(inner)
		}
		p.Add(after)
	default:
		p.Add(scalarRepr(v))
	}
}

func tupleEnd(t *Tuple) string {
	if len(t.Items) == 1 {
		return ",)"
	}
	return ")"
}

func (p *printer) pairs(d *Dict) []Value {
	pairs := Items(Pairs(d))
	if p.sortKeys {
		return Sorted(pairs, false, func(pair Value) Value { return pair.(*Tuple).Items[0] })
	}
	return pairs
}

func (p *printer) container(v Value, start string, items []Value, end string) {
	if slices.Contains(p.open, v) {
		p.Add(start, "...", end[len(end)-1:])
		return
	}
	p.walk.Enter(len(items))
	p.open = append(p.open, v)
	p.Add(start)
	for i, item := range items {
		if i > 0 {
			p.Add(", ")
		}
		if start == "{" {
			pair := item.(*Tuple).Items
			p.value(pair[0])
			p.Add(": ")
			item = pair[1]
		}
		p.value(item)
	}
	p.Add(end)
	p.open = p.open[:len(p.open)-1]
	p.walk.Leave()
}

func scalarRepr(v Value) string {
	switch v := v.(type) {
	case None:
		return "None"
	case Bool:
		if v {
			return "True"
		}
		return "False"
	case Int, bigInt:
		return String(v)
	case Float:
		return pyfmt.Float(float64(v))
	case Str:
		return pyfmt.Quote(string(v))
	case Markup:
		return "Markup(" + pyfmt.Quote(string(v)) + ")"
	case Bytes:
		return pyfmt.QuoteBytes(string(v))
	case DateTime:
		return pyfmt.Repr(v.tree())
	case timeDelta:
		return v.repr()
	case Range:
		if v.step == 1 {
			return fmt.Sprintf("range(%d, %d)", v.start, v.stop)
		}
		return fmt.Sprintf("range(%d, %d, %d)", v.start, v.stop, v.step)
	case *Undefined:
		return "Undefined"
	case *Iterator:
		panic(Errorf("a generator cannot be printed").WithHint("add | list or | join"))
	}
	panic(WrongType(v, "a value that can be printed"))
}
