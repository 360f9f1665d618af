package py

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// braces is one run of str.format.
type braces struct {
	positional        []Value
	named             Value
	counted, numbered int // how many fields so far were {} and {0}
	escape            bool
}

func formatBraces(format Value, positional []Value, named Value) Value {
	f := &braces{positional: positional, named: named, escape: IsMarkup(format)}
	return Like(format, f.expand(Text(format), 0))
}

func (f *braces) expand(s string, depth int) string {
	var b Builder
	for {
		i := strings.IndexAny(s, "{}")
		if i < 0 {
			b.Add(s)
			return b.String()
		}
		b.Add(s[:i])
		brace := s[i : i+1]
		if s = s[i+1:]; strings.HasPrefix(s, brace) {
			b.Add(brace)
			s = s[1:]
			continue
		}
		end := closingBracket(s, '{', '}')
		if brace == "}" || end < 0 || depth > 1 {
			panic(Errorf("the format has a stray %q", brace).WithHint("write a brace twice to print it"))
		}
		b.Add(f.field(s[:end], depth))
		s = s[end+1:]
	}
}

func (f *braces) field(s string, depth int) string {
	v, s := f.lookup(s)
	if len(s) > 1 && s[0] == '!' && strings.IndexByte("sra", s[1]) >= 0 {
		v, s = Str(convert(s[1], v)), s[2:]
	}
	spec, ok := strings.CutPrefix(s, ":")
	if !ok && s != "" {
		panic(Errorf("the format has %q at the end of a field", s))
	}
	formatted := formatValue(v, f.expand(spec, depth+1))
	if f.escape {
		return string(Escape(Like(v, formatted)))
	}
	return formatted
}

func cutName(s string) (name, rest string) {
	if end := strings.IndexAny(s, ".[!:"); end >= 0 {
		return s[:end], s[end:]
	}
	return s, ""
}

// lookup resolves the start of a field, such as 0.year or name[key].
func (f *braces) lookup(s string) (v Value, rest string) {
	name, s := cutName(s)
	v = f.argument(name)
	for {
		var key, inner Value
		switch {
		case strings.HasPrefix(s, "."):
			name, s = cutName(s[1:])
			key, inner = Str(name), Attribute(v, name)
		case strings.HasPrefix(s, "[") && strings.Contains(s, "]"):
			name, s, _ = strings.Cut(s[1:], "]")
			key = PathKey(name)
			inner = item(v, key)
		default:
			return v, s
		}
		if inner == nil {
			Defined(v)
			panic(Missing(v, key, ""))
		}
		v = inner
	}
}

// PathKey reads one step of a path: an index if it is all digits, and otherwise a name.
func PathKey(step string) Value {
	if n, rest := cutNumber(step); n >= 0 && rest == "" {
		return Int(n)
	}
	return Str(step)
}

func (f *braces) argument(name string) Value {
	index, isIndex := PathKey(name).(Int)
	switch {
	case name == "":
		index = Int(f.counted)
		f.counted++
	case isIndex:
		f.numbered++
	default:
		if v := item(f.named, Str(name)); v != nil {
			return v
		}
		panic(Errorf("format has no argument named %q", name).WithHint("write a brace twice to print it"))
	}
	if f.counted > 0 && f.numbered > 0 {
		panic(Errorf("a format cannot mix {} with numbered fields"))
	}
	if int(index) >= len(f.positional) {
		panic(Errorf("the format has more fields than there are values"))
	}
	return f.positional[index]
}

// formatValue is Python's format().
func formatValue(v Value, spec string) string {
	if spec == "" {
		return String(v)
	}
	if moment, ok := v.(DateTime); ok {
		return moment.Strftime(spec)
	}
	s, isText := AsText(v)
	l, ok := parseLayout(spec, isText)
	verbIn := func(verbs string) bool { return ok && strings.IndexByte(verbs, l.verb) >= 0 }
	plain := l.sign == "" && !l.alternate && l.grouping == ""
	whole := IsInteger(v) && l.precision < 0 && !l.noMinus0
	switch {
	case isText && verbIn("\x00s") && plain && !l.noMinus0 && l.align != '=':
		return l.text(s)
	case whole && verbIn("c") && plain:
		return l.pad("", character(v))
	case whole && (verbIn("\x00dn") || verbIn("boxX") && l.grouping != ","):
		return l.integer(Big(v))
	case IsNumber(v) && verbIn("eEfFgG%"), v.Type() == "float" && verbIn("\x00n"):
		return l.float(ToFloat(v))
	}
	Defined(v)
	panic(Errorf("the format %q does not apply to %s", spec, v.Type()))
}

func parseLayout(spec string, isText bool) (l layout, ok bool) {
	take := func(choices string) (taken string) {
		if spec != "" && strings.IndexByte(choices, spec[0]) >= 0 {
			taken, spec = spec[:1], spec[1:]
		}
		return taken
	}
	const alignments = "<>^="
	if _, size := utf8.DecodeRuneInString(spec); size < len(spec) && strings.IndexByte(alignments, spec[size]) >= 0 {
		l.fill, spec = spec[:size], spec[size:]
	}
	align, sign := take(alignments), take("+- ")
	l.sign, l.noMinus0, l.alternate = strings.Trim(sign, "-"), take("z") != "", take("#") != ""
	if isText {
		align = cmp.Or(align, "<")
	}
	if l.fill == "" && take("0") != "" {
		l.fill, align = "0", cmp.Or(align, "=")
	}
	l.fill, l.align, l.precision = cmp.Or(l.fill, " "), cmp.Or(align, ">")[0], -1
	l.width, spec = cutNumber(spec)
	if l.grouping = take(",_"); take(".") != "" {
		if l.precision, spec = cutNumber(spec); l.precision < 0 {
			return l, false
		}
	}
	if spec != "" {
		l.verb = spec[0]
	}
	return l, len(spec) <= 1 && (!isText || sign == "") && (l.verb != 'n' || l.grouping == "")
}
