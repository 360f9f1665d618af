package expr

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	blanks     = " \t"
	escapeHint = "if it is meant for another program, write ${escape:TEXT} for ${TEXT}"
)

// After the first fault a parser stands at the end of its text, so every loop ends.
type parser struct {
	text    string
	at      int
	opened  int // where the innermost interpolation starts
	depth   int // of interpolations
	nesting int // of lists and mappings
	err     *Error
}

// Parse reads a string value.
func Parse(text string) (*Node, *Error) {
	p := parser{text: text}
	return p.result(join(p.pieces(0), false))
}

// ParseElement reads text as one argument.
func ParseElement(text string) (*Node, *Error) {
	p := parser{text: text}
	return p.result(p.element())
}

func (p *parser) result(n *Node) (*Node, *Error) {
	if p.at < len(p.text) {
		p.unexpected(argumentHint)
	}
	if p.err != nil {
		return nil, p.err
	}
	return n, nil
}

func (p *parser) rest() string { return p.text[p.at:] }

func (p *parser) sees(mark string) bool { return strings.HasPrefix(p.rest(), mark) }

func (p *parser) take(mark string) bool {
	found := p.sees(mark)
	if found {
		p.at += len(mark)
	}
	return found
}

func (p *parser) skipBlanks() { p.at = len(p.text) - len(strings.TrimLeft(p.rest(), blanks)) }

// takeSpaced takes mark and the blanks before it, or else nothing.
func (p *parser) takeSpaced(mark string) bool {
	start := p.at
	if p.skipBlanks(); p.take(mark) {
		return true
	}
	p.at = start
	return false
}

func (p *parser) fail(problem, hint string) {
	if p.err == nil {
		_, size := utf8.DecodeRuneInString(p.rest())
		p.err = &Error{Written: p.text[p.opened : p.at+size], Problem: problem, Hint: hint}
	}
	p.at = len(p.text)
}

func (p *parser) unexpected(hint string) {
	if p.skipBlanks(); p.rest() == "" {
		p.fail("it is not closed", "close it; "+escapeHint)
		return
	}
	next, _ := utf8.DecodeRuneInString(p.rest())
	p.fail(fmt.Sprintf("%q cannot stand there", string(next)), hint)
}

func literal(text string) *Node { return &Node{Value: value.NewString(text)} }

// join makes one node of pieces. One interpolation alone keeps its value, unless it is to be printed.
func join(pieces []*Node, printed bool) *Node {
	switch {
	case len(pieces) == 0:
		return literal("")
	case len(pieces) == 1 && (!printed || pieces[0].Kind == Literal):
		return pieces[0]
	}
	return &Node{Kind: Text, Parts: pieces}
}

// A collector gathers text and the interpolations in it.
type collector struct {
	pieces []*Node
	text   strings.Builder
}

func (c *collector) add(interpolation *Node) { c.pieces = append(c.all(), interpolation) }

func (c *collector) all() []*Node {
	if c.text.Len() > 0 {
		c.pieces = append(c.pieces, literal(c.text.String()))
		c.text.Reset()
	}
	return c.pieces
}

// pieces reads text up to its end, or up to the quote that closes it.
func (p *parser) pieces(quote byte) []*Node {
	var c collector
	stops := `\$`
	if quote != 0 {
		stops += string(quote)
	}
	for p.rest() != "" {
		switch plain := strings.IndexAny(p.rest(), stops); {
		case plain < 0:
			c.text.WriteString(p.rest())
			p.at = len(p.text)
		case plain > 0:
			c.text.WriteString(p.rest()[:plain])
			p.at += plain
		case p.sees(Open):
			c.add(p.interpolation())
		case p.take("$"):
			c.text.WriteByte('$')
		case p.sees(`\`):
			c.text.WriteString(p.backslashes(quote))
		default:
			return c.all()
		}
	}
	return c.all()
}

// backslashes reads a run of them. Before ${ or the quote it is halved, and an odd one makes that mark plain.
func (p *parser) backslashes(quote byte) string {
	run := p.rest()[:len(p.rest())-len(strings.TrimLeft(p.rest(), `\`))]
	p.at += len(run)
	mark := Open
	if quote != 0 && !p.sees(Open) {
		mark = string(quote)
	}
	switch {
	case !p.sees(mark):
		return run
	case len(run)%2 == 0:
		return run[:len(run)/2]
	}
	p.at += len(mark)
	return run[:len(run)/2] + mark
}

func (p *parser) interpolation() *Node {
	outer := p.opened
	n := &Node{Kind: Reference, Start: p.at}
	p.opened, p.at = p.at, p.at+len(Open)
	if p.depth++; p.depth > model.MaxChain {
		p.fail(fmt.Sprintf("interpolations nest past the limit of %d levels", model.MaxChain), "")
	}
	p.skipBlanks()
	parts, isName := p.path()
	if isName && p.takeSpaced(":") {
		n.Kind, n.Args = Call, p.arguments("}")
	} else if !p.takeSpaced("}") {
		p.unexpected(p.pathHint())
	}
	switch {
	case len(parts) != 1 || parts[0].Kind != Literal:
		n.Parts = parts
	case n.Kind == Call:
		n.Name = parts[0].Value.Text()
	default:
		n.Path = ParsePath(parts[0].Value.Text())
	}
	n.Written = p.text[n.Start:p.at]
	p.opened, p.depth = outer, p.depth-1
	return n
}

func (p *parser) pathHint() string {
	if p.sees("{") && strings.HasSuffix(p.text[:p.at], "$") || p.sees(Open) {
		return "an inner interpolation is a whole key; for a part of one, write ${oc.select:a.x-${b}}"
	}
	return "the keys of a path are separated by dots; " + escapeHint
}

// path reads the keys of an interpolation, and reports whether they could also be the name of a resolver.
func (p *parser) path() (parts []*Node, isName bool) {
	var c collector
	isName = !p.sees(".")
	for p.take(".") {
		c.text.WriteByte('.')
	}
	for first := true; ; first = false {
		switch {
		case p.take("["):
			c.text.WriteByte('[')
			if p.key(&c); !p.take("]") {
				p.unexpected(p.pathHint())
			}
			c.text.WriteByte(']')
			isName = false
		case first:
			isName = p.key(&c) && isName
		case p.take("."):
			c.text.WriteByte('.')
			isName = p.key(&c) && isName
		default:
			return c.all(), isName
		}
	}
}

// key reads one key, and reports whether it could be a part of a resolver's name.
func (p *parser) key(c *collector) bool {
	if p.sees(Open) {
		c.add(p.interpolation())
		return true
	}
	key := p.rest()
	if end := strings.IndexAny(key, `\{}()[]:.'"`+blanks); end >= 0 {
		key = key[:end]
	}
	if key == "" {
		p.unexpected("a key is expected there; " + escapeHint)
		return false
	}
	p.at += len(key)
	c.text.WriteString(key)
	return !strings.ContainsAny(key[:1], digits+"-") && strings.Trim(key, wordCharacters) == ""
}
