// Package percent is the part of Jsonnet's % operator that needs no evaluation: its formats and its numbers.
//
// It looks like printf and is not. The standard library computes digits with doubles, and both
// go-jsonnet and C++ Jsonnet run that code, so this package repeats its arithmetic step by step.
package percent

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Widths and precisions stop growing here, far beyond the longest string.
const largest = 1 << 30

// A Format is text with directives in it.
type Format struct {
	Directives []Directive
	End        string // the text after the last
	Starred    bool   // a width or precision is *, which Directive does not hold
}

// A Directive is one % code, and the text before it.
type Directive struct {
	Before    string
	Key       string
	HasKey    bool
	Width     int
	Precision int  // -1 if it is not given
	Verb      byte // one of d o x e f g c s %
	Left      bool

	alternate, zero, blank, plus, capitals bool
}

var errTruncated = errors.New("truncated format code")

// Parse reads a format.
func Parse(text string) (*Format, error) {
	p := parser{format: &Format{}}
	for {
		before, rest, found := strings.Cut(text, "%")
		if !found {
			p.format.End = text
			return p.format, nil
		}
		p.rest = rest
		d, err := p.directive()
		if err != nil {
			return nil, err
		}
		d.Before, text = before, p.rest
		p.format.Directives = append(p.format.Directives, d)
	}
}

type parser struct {
	format *Format
	rest   string
}

// take passes the next byte if it is in the set, and otherwise returns zero.
func (p *parser) take(set string) byte {
	if p.rest == "" || strings.IndexByte(set, p.rest[0]) < 0 {
		return 0
	}
	taken := p.rest[0]
	p.rest = p.rest[1:]
	return taken
}

func (p *parser) directive() (Directive, error) {
	d := Directive{Precision: -1}
	if p.take("(") != 0 {
		d.Key, p.rest, d.HasKey = strings.Cut(p.rest, ")")
	}
	flags := p.rest
	p.rest = strings.TrimLeft(p.rest, "#0- +")
	has := func(flag byte) bool { return strings.IndexByte(flags[:len(flags)-len(p.rest)], flag) >= 0 }
	d.alternate, d.zero, d.Left, d.blank, d.plus = has('#'), has('0'), has('-'), has(' '), has('+')
	d.Width = p.count()
	if p.take(".") != 0 {
		d.Precision = p.count()
	}
	p.take("hlL")
	if p.rest == "" {
		return d, errTruncated
	}
	switch d.Verb = p.take("diuoxXeEfFgGcs%"); d.Verb {
	case 0:
		verb, _ := utf8.DecodeRuneInString(p.rest)
		return d, fmt.Errorf("unrecognised conversion type: %c", verb)
	case 'i', 'u':
		d.Verb = 'd'
	case 'X', 'E', 'F', 'G':
		d.Verb, d.capitals = d.Verb+'a'-'A', true
	}
	return d, nil
}

func (p *parser) count() int {
	if p.take("*") != 0 {
		p.format.Starred = true
		return 0
	}
	var n int64
	for digit := p.take("0123456789"); digit != 0; digit = p.take("0123456789") {
		n = min(n*10+int64(digit-'0'), largest)
	}
	return int(n)
}
