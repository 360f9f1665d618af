package py

import "strings"

// percent is one run of Python's % on a string.
type percent struct {
	rest    string
	operand Value
	values  []Value // not yet used
	escape  bool
}

// Percent is format % operand.
func Percent(format, operand Value) Value {
	p := &percent{rest: Text(format), operand: operand, values: []Value{operand}, escape: IsMarkup(format)}
	mayBeUnused := false
	switch operand := operand.(type) {
	case *Tuple:
		p.values = operand.Items
	case *Dict, *List, Range, Bytes, *Undefined:
		mayBeUnused = true // Python takes whatever can be indexed for a mapping
	}
	var b Builder
	for {
		before, after, found := strings.Cut(p.rest, "%")
		b.Add(before)
		if p.rest = after; !found {
			break
		}
		if p.accept("%") {
			b.Add("%")
		} else {
			b.Add(p.field())
		}
	}
	if len(p.values) > 0 && !mayBeUnused {
		panic(Errorf("the format has fewer fields than there are values"))
	}
	return Like(format, b.String())
}

func (p *percent) accept(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *percent) next() Value {
	if len(p.values) == 0 {
		panic(Errorf("the format has more fields than there are values").WithHint("give several values as a tuple, and write %% for a percent sign"))
	}
	v := p.values[0]
	p.values = p.values[1:]
	return v
}

func (p *percent) key() {
	end := closingBracket(p.rest, '(', ')')
	if end < 0 {
		panic(Errorf("a key in the format is never closed"))
	}
	d, ok := p.operand.(*Dict)
	if !ok {
		panic(WrongType(p.operand, "a dict for a format with keys"))
	}
	key := Str(p.rest[:end])
	if !d.Has(key) {
		panic(Missing(d, key, ""))
	}
	p.values, p.rest = []Value{d.Get(key)}, p.rest[end+1:]
}

// closingBracket returns where the bracket that was opened before s closes, or -1.
func closingBracket(s string, opening, closing byte) int {
	depth := 1
	for i := range len(s) {
		switch s[i] {
		case opening:
			depth++
		case closing:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

func (p *percent) size() (n int) {
	if p.accept("*") {
		return Index(p.next())
	}
	n, p.rest = cutNumber(p.rest)
	return max(n, 0)
}

func (p *percent) field() string {
	if p.accept("(") {
		p.key()
	}
	flags := p.rest[:len(p.rest)-len(strings.TrimLeft(p.rest, "-+ #0"))]
	p.rest = p.rest[len(flags):]
	l := layout{fill: " ", width: p.size(), precision: -1, alternate: strings.Contains(flags, "#")}
	if p.accept(".") {
		l.precision = max(p.size(), 0)
	}
	_ = p.accept("l") || p.accept("h") || p.accept("L")
	if p.rest == "" {
		panic(Errorf("the format ends inside a field").WithHint("write %% for a percent sign"))
	}
	l.verb, p.rest = p.rest[0], p.rest[1:]
	switch {
	case l.width < 0 || strings.Contains(flags, "-"):
		l.align, l.width = '<', max(l.width, -l.width)
	case strings.Contains(flags, "0") && strings.IndexByte("srac", l.verb) < 0:
		l.align, l.fill = '=', "0"
	}
	for _, sign := range []string{" ", "+"} {
		if strings.Contains(flags, sign) {
			l.sign = sign
		}
	}
	return p.format(l, p.next())
}

func (p *percent) format(l layout, v Value) string {
	switch l.verb {
	case 's', 'r', 'a':
		s := convert(l.verb, v)
		if p.escape && (l.verb != 's' || !IsMarkup(v)) {
			s = string(Escape(Str(s)))
		}
		return l.text(s)
	case 'd', 'i', 'u':
		return l.integer(Big(ToInt(v)))
	case 'o', 'x', 'X':
		return l.integer(Big(v))
	case 'e', 'E', 'f', 'F', 'g', 'G':
		return l.float(ToFloat(v))
	case 'c':
		if s, ok := AsText(v); ok && width(s) == 1 {
			return l.pad("", s)
		}
		return l.pad("", character(v))
	}
	panic(Errorf("the format has the unknown conversion %q", rune(l.verb)).WithHint("write %% for a percent sign"))
}
