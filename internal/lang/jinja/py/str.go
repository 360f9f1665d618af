package py

import (
	"slices"
	"strings"
)

// text is a Str or Markup whose method is being called.
type text struct {
	self Value
	s    string
	name string
}

func stringMethod(self Value, name string) Value {
	t := text{self, Text(self), name}
	if change := caseMapping(name); change != nil {
		return &Func{name, getter(func() Value { return Like(self, change(t.s)) })}
	}
	if test := stringTest(name); test != nil {
		return &Func{name, getter(func() Value { return Bool(test(t.s)) })}
	}
	if run := t.method(); run != nil {
		return &Func{name, run}
	}
	if IsMarkup(self) {
		unsupported(self, name, "escape striptags unescape")
	}
	return nil
}

func (t text) method() func(Args) Value {
	switch t.name {
	case "split", "rsplit":
		return t.split
	case "splitlines":
		return func(a Args) Value { return t.list(SplitLines(t.s, Truth(a.Bind(0, "keepends")[0]))) }
	case "partition", "rpartition":
		return t.partition
	case "strip", "lstrip", "rstrip":
		return t.strip
	case "removeprefix":
		return func(a Args) Value { return Like(t.self, strings.TrimPrefix(t.s, Text(a.Unnamed(1, "prefix")[0]))) }
	case "removesuffix":
		return func(a Args) Value { return Like(t.self, strings.TrimSuffix(t.s, Text(a.Unnamed(1, "suffix")[0]))) }
	case "startswith", "endswith", "count", "find", "rfind", "index", "rindex":
		return t.search
	case "replace":
		return func(a Args) Value {
			p := a.Unnamed(2, "old", "new", "count")
			return Like(t.self, Replace(t.s, Text(p[0]), t.adopt(p[1]), IntOr(p[2], -1)))
		}
	case "join":
		return t.join
	case "ljust", "rjust", "center":
		return t.justify
	case "zfill":
		return func(a Args) Value {
			sign, rest := cutSign(t.s)
			return Like(t.self, sign+Repeat("0", Index(a.Unnamed(1, "width")[0])-width(t.s))+rest)
		}
	case "expandtabs":
		return t.expandTabs
	case "format":
		return func(a Args) Value { return formatBraces(t.self, a.Positional, a.Named()) }
	case "format_map":
		return func(a Args) Value { return formatBraces(t.self, nil, a.Unnamed(1, "mapping")[0]) }
	case "maketrans":
		return makeTranslation
	case "translate":
		return t.translate
	case "encode":
		return func(a Args) Value { return Bytes(recode(t.s, a)) }
	}
	return nil
}

// adopt returns a string that is to become part of t. Markup escapes it.
func (t text) adopt(v Value) string {
	if IsMarkup(t.self) {
		return string(Escape(v))
	}
	return Text(v)
}

func (t text) list(parts []string) *List {
	items := make([]Value, len(parts))
	for i, part := range parts {
		items[i] = Like(t.self, part)
	}
	return NewList(items...)
}

// Replace is str.replace.
func Replace(s, old, replacement string, count int) string {
	if growth := len(replacement) - len(old); growth > 0 {
		times := strings.Count(s, old)
		if count >= 0 {
			times = min(times, count)
		}
		CheckText(len(s) + growth*times)
	}
	return strings.Replace(s, old, replacement, count)
}

// Join is strings.Join within MaxText.
func Join(parts []string, separator string) string {
	size := len(separator) * (len(parts) - 1)
	for _, part := range parts {
		size += len(part)
	}
	CheckText(size)
	return strings.Join(parts, separator)
}

func (t text) join(a Args) Value {
	var parts []string
	for item := range Each(a.Unnamed(1, "items")[0]) {
		parts = append(parts, t.adopt(item))
	}
	return Like(t.self, Join(parts, t.s))
}

func separator(v Value) string {
	s := Text(v)
	if s == "" {
		panic(Errorf("the separator is empty"))
	}
	return s
}

// cut divides s at the first separator, or at the last for a method that starts with r.
// Without a separator it divides at white space.
func (t text) cut(s, sep string) (part, rest string, found bool) {
	switch fromRight := t.name[0] == 'r'; {
	case sep == "" && fromRight:
		rest = strings.TrimRightFunc(s, isNotSpace)
		return s[len(rest):], strings.TrimRightFunc(rest, IsSpace), !all(rest, IsSpace)
	case sep == "":
		rest = strings.TrimLeftFunc(s, isNotSpace)
		return s[:len(s)-len(rest)], strings.TrimLeftFunc(rest, IsSpace), !all(rest, IsSpace)
	case !fromRight:
		return strings.Cut(s, sep)
	}
	if i := strings.LastIndex(s, sep); i >= 0 {
		return s[i+len(sep):], s[:i], true
	}
	return s, "", false
}

func (t text) split(a Args) Value {
	p := a.Bind(0, "sep", "maxsplit")
	s, sep, limit := t.s, "", IntOr(p[1], -1)
	switch {
	case Given(p[0]):
		sep = separator(p[0])
	case t.name == "split":
		s = strings.TrimLeftFunc(s, IsSpace)
	default:
		s = strings.TrimRightFunc(s, IsSpace)
	}
	var parts []string
	for more := s != "" || sep != ""; more; {
		part := s
		if more = len(parts) != limit; more {
			part, s, more = t.cut(s, sep)
		}
		parts = append(parts, part)
		CheckItems(len(parts))
	}
	if t.name == "rsplit" {
		slices.Reverse(parts)
	}
	return t.list(parts)
}

func (t text) partition(a Args) Value {
	sep := separator(a.Unnamed(1, "sep")[0])
	part, rest, found := t.cut(t.s, sep)
	if !found {
		sep = ""
	}
	if t.name == "rpartition" {
		part, rest = rest, part
	}
	return NewTuple(t.list([]string{part, sep, rest}).items...)
}

func (t text) strip(a Args) Value {
	s, unwanted := t.s, IsSpace
	if chars := a.Unnamed(0, "chars")[0]; Given(chars) {
		set := Text(chars)
		unwanted = func(r rune) bool { return strings.ContainsRune(set, r) }
	}
	if t.name != "rstrip" {
		s = strings.TrimLeftFunc(s, unwanted)
	}
	if t.name != "lstrip" {
		s = strings.TrimRightFunc(s, unwanted)
	}
	return Like(t.self, s)
}

func (t text) search(a Args) Value {
	p := a.Unnamed(1, "sub", "start", "end")
	length := width(t.s)
	start, end := 0, length
	if Given(p[1]) {
		start = clamp(Index(p[1]), length)
		start = max(start, Index(p[1])) // beyond the end, not even an empty string is found
	}
	if Given(p[2]) {
		end = clamp(Index(p[2]), length)
	}
	s, valid := substring(t.s, start, end), start <= end
	find := strings.Index
	switch t.name {
	case "startswith":
		return Bool(hasAffix(s, p[0], strings.HasPrefix) && valid)
	case "endswith":
		return Bool(hasAffix(s, p[0], strings.HasSuffix) && valid)
	case "count":
		if count := strings.Count(s, Text(p[0])); valid {
			return Int(count)
		}
		return Int(0)
	case "rfind", "rindex":
		find = strings.LastIndex
	}
	if i := find(s, Text(p[0])); i >= 0 && valid {
		return Int(start + width(s[:i]))
	}
	if strings.HasSuffix(t.name, "index") {
		panic(Errorf("%s: the substring is not there", t.name))
	}
	return Int(-1)
}

func hasAffix(s string, affix Value, has func(s, affix string) bool) bool {
	if choices, ok := affix.(*Tuple); ok {
		return slices.ContainsFunc(choices.Items, func(choice Value) bool { return has(s, Text(choice)) })
	}
	return has(s, Text(affix))
}

func (t text) justify(a Args) Value {
	p := a.Unnamed(1, "width", "fillchar")
	total, fill := Index(p[0]), t.adopt(Or(p[1], Str(" ")))
	if width(fill) != 1 {
		panic(Errorf("%s fills with exactly one character", t.name))
	}
	gap, left := max(0, total-width(t.s)), 0
	switch t.name {
	case "rjust":
		left = gap
	case "center":
		left = gap/2 + gap&total&1
	}
	return Like(t.self, Repeat(fill, left)+t.s+Repeat(fill, gap-left))
}

func (t text) expandTabs(a Args) Value {
	size, column := IntOr(a.Bind(0, "tabsize")[0], 8), 0
	var b Builder
	for _, r := range t.s {
		switch {
		case r != '\t':
			b.Add(string(r))
			if column++; r == '\n' || r == '\r' {
				column = 0
			}
		case size > 0:
			b.Add(Repeat(" ", size-column%size))
			column = 0
		}
	}
	return Like(t.self, b.String())
}
