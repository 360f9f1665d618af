package py

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/suggest"
)

// Attribute is Python's getattr(), or nil.
func Attribute(v Value, name string) Value {
	var found Value
	switch v := v.(type) {
	case Object:
		found = v.Attr(name)
	case Str, Markup:
		found = stringMethod(v, name)
	case Bytes:
		found = bytesMethod(v, name)
	case Bool, Int, bigInt, Float:
		found = numberAttribute(unbool(v), name)
	case *Undefined:
		Defined(v)
	}
	if found == nil {
		return special(v, name)
	}
	return found
}

// unsupported raises an error if name is among the attributes that Python has and this package has not.
func unsupported(v Value, name, names string) Value {
	if name != "" && strings.Contains(" "+names+" ", " "+name+" ") {
		panic(Errorf("%s.%s is not supported", v.Type(), name))
	}
	return nil
}

// GetAttr is v.name: an attribute, else an item, else nil.
func GetAttr(v Value, name string) Value {
	if found := Attribute(v, name); found != nil {
		return found
	}
	if d, ok := v.(*Dict); ok {
		return d.Field(name)
	}
	return nil
}

// GetItem is v[key]: an item, else an attribute, else nil.
func GetItem(v, key Value) Value {
	Defined(v)
	if found := item(v, key); found != nil {
		return found
	}
	if name, ok := AsText(key); ok {
		return Attribute(v, name)
	}
	return nil
}

func item(v, key Value) Value {
	if d, ok := v.(*Dict); ok {
		switch key.(type) {
		case *List, *Dict:
			return nil
		}
		return d.Get(key)
	}
	index, ok := unbool(key).(Int)
	if !ok || !IsSequence(v) {
		return nil
	}
	i, ok := inRange(int(index), Len(v))
	if !ok {
		return nil
	}
	switch v := v.(type) {
	case Range:
		return Int(v.at(i))
	case Bytes:
		return Int(v[i])
	case Str, Markup:
		return Like(v, substring(Text(v), i, i+1))
	}
	items, _ := Sequence(v)
	return items[i]
}

// IsSequence reports whether v is indexed by position.
func IsSequence(v Value) bool {
	switch v.(type) {
	case *List, *Tuple, Range, Str, Markup, Bytes:
		return true
	}
	return false
}

// Missing returns the error for a key that v, written as path if that is known, does not have.
func Missing(v, key Value, path string) *Error {
	Defined(key)
	owner := cmp.Or(path, "the "+v.Type())
	name, named := AsText(key)
	switch v := v.(type) {
	case *Dict:
		hint := "if it is optional, use the default filter or test it with `is defined`"
		return Errorf("%s has no key %s", owner, quoteKey(key)).WithHint(cmp.Or(suggest.Hint(name, v.Names()), hint))
	case interface{ Names() []string }:
		return Errorf("%s has no attribute %s", owner, quoteKey(key)).WithHint(suggest.Hint(name, v.Names()))
	}
	if path != "" {
		owner += " (" + v.Type() + ")"
	}
	if named {
		return Errorf("%s has no attribute %q", owner, name)
	}
	return Errorf("%s has no item %s", owner, Repr(key))
}

func quoteKey(key Value) string {
	if name, ok := AsText(key); ok {
		return `"` + name + `"`
	}
	return Repr(key)
}

// inRange resolves an index that may count from the end.
func inRange(i, length int) (int, bool) {
	if i < 0 {
		i += length
	}
	return i, 0 <= i && i < length
}

// clamp resolves a bound that may count from the end.
func clamp(i, length int) int {
	if i < 0 {
		return max(0, i+length)
	}
	return min(i, length)
}

// substring cuts s between two code points.
func substring(s string, start, stop int) string {
	skip := func(s string, n int) int {
		offset := 0
		for ; n > 0 && offset < len(s); n-- {
			_, size := utf8.DecodeRuneInString(s[offset:])
			offset += size
		}
		return offset
	}
	s = s[skip(s, start):]
	return s[:skip(s, stop-start)]
}

// Slice is v[start:stop:step]. Any of the three may be nil.
func Slice(v, start, stop, step Value) Value {
	if !IsSequence(v) {
		panic(WrongType(v, "a list or a string to slice"))
	}
	picks := sliceIndexes(Len(v), start, stop, step)
	switch v := v.(type) {
	case Range:
		return NewRange(v.at(picks.start), v.at(picks.stop), Index(Arithmetic("*", Int(v.step), Int(picks.step))))
	case Bytes:
		return Bytes(pick([]byte(v), picks))
	case Str, Markup:
		if picks.step == 1 {
			return Like(v, substring(Text(v), picks.start, picks.stop))
		}
		return Like(v, string(pick([]rune(Text(v)), picks)))
	}
	items, _ := Sequence(v)
	return sequenceLike(v, pick(items, picks))
}

func sliceIndexes(length int, start, stop, step Value) Range {
	stride, low, high := 1, 0, length
	if Given(step) {
		stride = Index(step)
	}
	if stride == 0 {
		panic(Errorf("the step of a slice cannot be zero"))
	}
	first, last := low, high
	if stride < 0 {
		low, high = -1, length-1
		first, last = high, low
	}
	bound := func(v Value, fallback int) int {
		if !Given(v) {
			return fallback
		}
		i, _ := inRange(Index(v), length)
		return min(max(i, low), high)
	}
	return NewRange(bound(start, first), bound(stop, last), stride)
}

func pick[T any](items []T, picks Range) []T {
	picked := make([]T, picks.Len())
	for i := range picked {
		picked[i] = items[picks.at(i)]
	}
	return picked
}

// Call calls a value.
func Call(callee Value, a Args) Value {
	f, ok := callee.(Callable)
	if !ok {
		panic(WrongType(callee, "a macro or a function to call"))
	}
	return f.Call(a)
}
