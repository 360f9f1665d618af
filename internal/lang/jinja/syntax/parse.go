package syntax

import (
	"fmt"
	"slices"
	"strconv"
)

// MaxNesting is how deep tags, brackets and chains of operators or filters may go.
const MaxNesting = 500

// An Error is a fault in a template's text.
type Error struct {
	Pos
	Message, Hint string
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message) }

// fail abandons the work that catch started.
func fail(at Pos, hint, format string, args ...any) {
	panic(&Error{at, fmt.Sprintf(format, args...), hint})
}

func catch(work func()) (fault *Error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			var ok bool
			if fault, ok = thrown.(*Error); !ok {
				panic(thrown)
			}
		}
	}()
	work()
	return nil
}

type parser struct {
	tokens   []token
	cutShort *Error // why the tokens end early, if they do
	template *Template
	depth    int
	names
}

// Parse parses a template.
func Parse(source string) (*Template, *Error) {
	p := &parser{template: &Template{Blocks: map[string]*Block{}}}
	p.tokens, p.cutShort = lex(source)
	fault := catch(func() {
		p.open(true)
		stmts, _ := p.statements(token{})
		p.template.Body = p.close(stmts)
		p.settle()
	})
	if fault != nil {
		return nil, fault
	}
	return p.template, nil
}

// checkEnd reports the lexer's fault once the parser has come that far, so that the first fault is the one shown.
func (p *parser) checkEnd() {
	if p.peek().kind == tokenEOF && p.cutShort != nil {
		panic(p.cutShort)
	}
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != tokenEOF {
		p.tokens = p.tokens[1:]
	}
	return t
}

// is reports whether t is one of those keywords, operators or delimiters.
func (t token) is(texts ...string) bool { return t.kind != tokenText && slices.Contains(texts, t.text) }

func (p *parser) at(texts ...string) bool { return p.peek().is(texts...) }

// accept skips the given tokens if they all come next.
func (p *parser) accept(sequence ...string) bool {
	for i, text := range sequence {
		if !p.tokens[i].is(text) {
			return false
		}
	}
	p.tokens = p.tokens[len(sequence):]
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(strconv.Quote(text))
	}
}

func (p *parser) name() token {
	if p.peek().kind != tokenName {
		p.unexpected("a name")
	}
	return p.next()
}

func (p *parser) unexpected(wanted string) {
	p.checkEnd()
	t := p.peek()
	hint := ""
	switch t.text {
	case ".", "$":
		hint = "if this is for Helm or another tool, put it between {% raw %} and {% endraw %}"
	case "&", "!":
		hint = "the logical operators are and, or and not"
	case "=":
		hint = "compare with =="
	case "{":
		hint = "inside a tag, write a variable without {{ }}"
	}
	fail(t.Pos, hint, "expected %s, found %q", wanted, t.text)
}

// deeper counts one more level of the tree, which bounds the evaluator's stack too.
func (p *parser) deeper() {
	if p.depth++; p.depth > MaxNesting {
		fail(p.peek().Pos, "", "the template nests more than %d levels deep", MaxNesting)
	}
}

func (p *parser) restore(depth int) { p.depth = depth }

// commaList calls item for each member of a list, and takes the closing bracket.
func (p *parser) commaList(end string, item func()) {
	for !p.accept(end) {
		item()
		if !p.accept(",") && !p.at(end) {
			p.unexpected(`"," or ` + strconv.Quote(end))
		}
	}
}
