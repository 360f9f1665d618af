package expr

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	digits         = "0123456789"
	wordCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_-" + digits
	bareCharacters = wordCharacters + `/+.$%*@?|\`
	escapable      = `\()[]{}:=,` + blanks
	argumentHint   = "put the argument in quotes"

	// Python refuses a longer integer, and converting one takes quadratic time.
	maxDigits = 4300

	anyDigits = `[0-9](_?[0-9])*`
	unsigned  = `(0|[1-9](_?[0-9])*)`
)

var (
	integerPattern = regexp.MustCompile(`^[-+]?` + unsigned + `$`)
	floatPattern   = regexp.MustCompile(`^[-+]?(` + unsigned + `\.?|` + unsigned + `?\.` + anyDigits + `)([eE][-+]?` + anyDigits + `)?$`)
)

// arguments reads elements up to and with closer. One that is left out next to a comma is empty.
func (p *parser) arguments(closer string) (args []*Node) {
	if p.skipBlanks(); p.take(closer) {
		return nil
	}
	for p.err == nil {
		if p.skipBlanks(); p.sees(",") || p.sees(closer) {
			args = append(args, literal(""))
		} else {
			args = append(args, p.element())
		}
		if p.takeSpaced(closer) {
			break
		}
		if !p.takeSpaced(",") {
			p.unexpected(argumentHint)
		}
	}
	return args
}

func (p *parser) element() *Node {
	switch {
	case p.sees("'") || p.sees(`"`):
		quote := p.rest()[:1]
		p.at++
		pieces := p.pieces(quote[0])
		if !p.take(quote) {
			p.fail("a quote is not closed", "close it, or write \\"+quote+" for a quote inside quotes")
		}
		return join(pieces, true)
	case p.sees("[") || p.sees("{"):
		return p.container()
	}
	return p.bare(false)
}

func (p *parser) container() *Node {
	if p.nesting++; p.nesting > codec.MaxDepth {
		p.fail(fmt.Sprintf("its arguments nest past the limit of %d levels", codec.MaxDepth), "")
	}
	defer func() { p.nesting-- }()
	if p.take("[") {
		return &Node{Kind: List, Args: p.arguments("]")}
	}
	n := &Node{Kind: Map}
	if p.take("{"); p.takeSpaced("}") {
		return n
	}
	for p.err == nil {
		p.skipBlanks()
		n.Keys = append(n.Keys, p.bare(true).Value)
		if !p.takeSpaced(":") {
			p.unexpected("write a mapping as {key: value}, without quotes around the key")
		}
		p.skipBlanks()
		if n.Args = append(n.Args, p.element()); p.takeSpaced("}") {
			break
		}
		if !p.takeSpaced(",") {
			p.unexpected(argumentHint)
		}
	}
	return n
}

// bare reads an argument without quotes, or the key of a mapping.
func (p *parser) bare(isKey bool) *Node {
	var c collector
	for p.rest() != "" {
		if p.sees(Open) && !isKey {
			c.add(p.interpolation())
		} else if text := p.bareText(isKey); text != "" {
			c.text.WriteString(text)
		} else {
			break
		}
	}
	pieces := c.all()
	switch {
	case len(pieces) == 0:
		p.unexpected(argumentHint)
	case len(pieces) == 1 && pieces[0].Kind == Literal:
		return &Node{Value: p.typed(pieces[0].Value.Text())}
	}
	return join(pieces, false)
}

// bareText reads the next character, escape or run of blanks of a bare argument, if there is one.
func (p *parser) bareText(isKey bool) string {
	start, rest := p.at, p.rest()
	next := strings.TrimLeft(rest, blanks)
	switch {
	case strings.HasPrefix(next, ":"):
		if !isKey { // a colon keeps the blanks around it, even at the end
			p.takeSpaced(":")
			p.skipBlanks()
		}
	case next != rest:
		if next == "" || !strings.ContainsAny(next[:1], ",]}") {
			p.skipBlanks()
		}
	case len(rest) > 1 && rest[0] == '\\' && strings.ContainsAny(rest[1:2], escapable):
		start, p.at = start+1, start+2
	case strings.IndexByte(bareCharacters, rest[0]) >= 0 && !p.sees(Open):
		p.at++
	}
	return p.text[start:p.at]
}

func (p *parser) typed(text string) value.Value {
	lower, plain := strings.ToLower(text), strings.ReplaceAll(text, "_", "")
	switch {
	case lower == "null":
		return value.Value{}
	case lower == "true" || lower == "false":
		return value.NewBool(lower == "true")
	case slices.Contains([]string{"nan", "+nan", "-nan"}, lower):
		return value.NewFloat(math.NaN())
	case integerPattern.MatchString(text):
		if len(plain) > maxDigits {
			p.fail(fmt.Sprintf("an integer has more than %d digits", maxDigits), argumentHint)
			return value.Value{}
		}
		integer, _ := new(big.Int).SetString(plain, 10)
		return value.NewBigInt(integer)
	case slices.Contains([]string{"inf", "+inf", "-inf"}, lower) || floatPattern.MatchString(text):
		number, _ := strconv.ParseFloat(plain, 64) // out of range is infinity, as in Python
		return value.NewFloat(number)
	}
	return value.NewString(text)
}
