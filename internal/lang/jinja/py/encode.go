package py

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"
)

// recode checks that s may pass between text and bytes unchanged, and returns it.
func recode(s string, a Args) string {
	encoding := TextOr(a.Bind(0, "encoding", "errors")[0], "utf-8")
	switch strings.ToLower(encoding) {
	case "utf-8", "utf8", "utf_8":
		if utf8.ValidString(s) {
			return s
		}
	case "ascii":
		if all(s, isASCII) {
			return s
		}
	default:
		panic(Errorf("the encoding %q is not supported", encoding).WithHint("use utf-8 or ascii"))
	}
	panic(Errorf("%s: the value is not valid %s", a.Callee, encoding))
}

func bytesMethod(b Bytes, name string) Value {
	switch name {
	case "decode":
		return &Func{name, func(a Args) Value { return Str(recode(string(b), a)) }}
	case "hex":
		return &Func{name, getter(func() Value { return NewStr(hex.EncodeToString([]byte(b))) })}
	}
	if stringMethod(Str(""), name) != nil {
		panic(Errorf("bytes.%s is not supported", name).WithHint("call .decode() first"))
	}
	return nil
}

func character(code Value) string {
	i := Index(code)
	if i != int(rune(i)) || !utf8.ValidRune(rune(i)) {
		panic(Errorf("%d is not the code of a character", i))
	}
	return string(rune(i))
}

func codePoint(v Value) Value {
	if IsInteger(v) {
		return v
	}
	if Len(v) != 1 {
		panic(Errorf("maketrans: a key must be one character"))
	}
	r, _ := utf8.DecodeRuneInString(Text(v))
	return Int(r)
}

func makeTranslation(a Args) Value {
	p, table := a.Unnamed(1, "from", "to", "remove"), &Dict{}
	if p[1] == nil {
		for item := range Each(Pairs(p[0])) {
			pair := Unpack(item, 2)
			table.Set(codePoint(pair[0]), pair[1])
		}
		return table
	}
	from, to := []rune(Text(p[0])), []rune(Text(p[1]))
	if len(from) != len(to) {
		panic(Errorf("maketrans: the first two arguments differ in length"))
	}
	for i, r := range from {
		table.Set(Int(r), Int(to[i]))
	}
	for _, r := range TextOr(p[2], "") {
		table.Set(Int(r), None{})
	}
	return table
}

func (t text) translate(a Args) Value {
	table := a.Unnamed(1, "table")[0]
	Len(table)
	var b Builder
	for _, r := range t.s {
		switch to := GetItem(table, Int(r)).(type) {
		case nil:
			b.Add(string(r))
		case None:
		case Int:
			b.Add(character(to))
		default:
			b.Add(Text(to))
		}
	}
	return Like(t.self, b.String())
}
