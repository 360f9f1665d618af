package jsonnet

import (
	"cmp"
	"math"
	"strings"
)

// A native is a function of the standard library that is written in Go.
//
// In its signature, a|b are two names of a parameter, ? makes it optional, and :string/array says what it takes.
// Arguments are evaluated and checked before run is called, unless ~ says that the definition may not need them.
//
// Where a native is built in, that holds for every argument, and a wrong one is an error. Elsewhere the
// library's definition in Jsonnet gets a call with a wrong argument, and one for which run returns nil.
type native struct {
	signature string
	standing  standing
	run       func(c call) val
}

// A standing says what a native is to each evaluator.
type standing uint8

const (
	builtIn  standing = iota // to both
	inGo                     // built into go-jsonnet, and a shortcut for C++
	onlyInGo                 // built into go-jsonnet, and of no use for C++
	inCPP                    // built into C++, and a shortcut for go-jsonnet
	shortcut                 // for a definition that both use
)

func (s standing) isBuiltIn(mode Mode) bool {
	return s == builtIn || mode == Go && (s == inGo || s == onlyInGo) || mode == CPP && s == inCPP
}

// A signature is a native's, for one mode.
type signature struct {
	name    string
	params  []parameter
	takes   []kind
	lazy    []bool
	builtIn bool
}

func parseSignature(text string, builtIn bool) *signature {
	name, list, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
	s := &signature{name: name, builtIn: builtIn}
	for word := range strings.SplitSeq(list, ", ") {
		var p parameter
		word, lazy := strings.CutPrefix(word, "~")
		word, kinds, _ := strings.Cut(word, ":")
		word, p.optional = strings.CutSuffix(word, "?")
		p.name, p.alias, _ = strings.Cut(word, "|")
		var takes kind
		for k := stringKind; k <= nullKind; k <<= 1 {
			if strings.Contains(kinds, k.String()) {
				takes |= k
			}
		}
		s.params, s.takes, s.lazy = append(s.params, p), append(s.takes, cmp.Or(takes, anyKind)), append(s.lazy, lazy && !builtIn)
	}
	return s
}

func (n native) function(mode Mode) (string, *function) {
	s := parseSignature(n.signature, n.standing.isBuiltIn(mode))
	p := newPrototype(nil, s.params)
	useful := n.standing != onlyInGo || mode == Go
	for useful && p.eager < len(s.lazy) && !s.lazy[p.eager] {
		p.eager++
	}
	p.body = func(e *evaluation, f *frame) val {
		if c := (call{e, s, f.slots}); useful && c.accepts(false) {
			if v := n.run(c); v != nil {
				return v
			}
		}
		return e.call(nil, e.defined(s.name), f.slots...)
	}
	return s.name, &function{prototype: p}
}

// A call is what a native gets. Its methods evaluate an argument, and fail if that is not what the signature says.
type call struct {
	*evaluation
	signature *signature
	args      []val
}

// accepts evaluates the arguments, or only those that are always needed, and reports whether they fit.
func (c call) accepts(lazyToo bool) bool {
	for i, takes := range c.signature.takes {
		if !c.given(i) || c.signature.lazy[i] && !lazyToo {
			continue
		}
		if c.signature.builtIn {
			c.arg(i)
		} else if c.force(nil, &c.args[i]).kind()&takes == 0 {
			return false
		}
	}
	return true
}

func (c call) given(i int) bool { return c.args[i] != nil }

func (c call) arg(i int) val {
	v := c.force(nil, &c.args[i])
	if v.kind()&c.signature.takes[i] == 0 {
		panic(wrongKind(nil, c.describe(i), c.signature.takes[i], v))
	}
	return v
}

func (c call) describe(i int) string {
	return "the argument " + c.signature.params[i].name + " of std." + c.signature.name
}

func (c call) text(i int) *text         { return c.arg(i).(*text) }
func (c call) number(i int) float64     { return c.arg(i).(*number).is }
func (c call) boolean(i int) bool       { return c.arg(i).(*boolean).is }
func (c call) array(i int) []val        { return c.arg(i).(*array).items }
func (c call) object(i int) *object     { return c.arg(i).(*object) }
func (c call) function(i int) *function { return c.arg(i).(*function) }

// string counts the work of reading it.
func (c call) string(i int) string {
	s := c.text(i).String()
	c.spend(len(s), byteWork)
	return s
}

// items returns those of an array, or the characters of a string, and counts the work of going through them.
func (c call) items(i int) []val {
	if t, ok := c.arg(i).(*text); ok {
		c.spend(t.length(), itemWork)
		return t.characters()
	}
	c.spend(len(c.array(i)), copyWork)
	return c.array(i)
}

// integer refuses a fraction, which C++ cuts off.
func (c call) integer(i int) int {
	n := c.number(i)
	if c.Mode == Go && n != math.Floor(n) {
		panic(failf(nil, "%s must be a whole number, not %v", c.describe(i), n))
	}
	return truncate(n)
}

// natural is integer for a number that must not be negative.
func (c call) natural(i int) int {
	n := c.integer(i)
	if n < 0 {
		panic(failf(nil, "%s must not be negative, and is %d", c.describe(i), n))
	}
	return n
}

// expect checks a value that is not an argument itself.
func expect[T val](c call, role string, v val) T {
	fitting, ok := v.(T)
	if !ok {
		panic(wrongKind(nil, role+" of std."+c.signature.name, fitting.kind(), v))
	}
	return fitting
}

// callLater returns the result of a call that is made when it is read, and that errors trace to the native's.
func (c call) callLater(fn *function, args ...val) val {
	at := c.here()
	c.work += lazyWork
	return &thunk{code: func(e *evaluation, _ *frame) val { return e.call(at, fn, args...) }}
}
