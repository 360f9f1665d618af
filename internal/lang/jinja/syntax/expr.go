package syntax

import (
	"slices"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

// tuple parses one item, or several with commas between them.
func (p *parser) tuple(item func() Expr) Expr {
	at, first := p.peek().Pos, item()
	if !p.at(",") {
		return first
	}
	items := []Expr{first}
	for p.accept(",") && !p.at("}}", "%}", ")") {
		items = append(items, item())
	}
	return &Tuple{at, items}
}

func (p *parser) expression() Expr {
	defer p.restore(p.depth)
	needs := len(p.template.Needs)
	e := p.or()
	for p.at("if") {
		p.deeper()
		choice := &Conditional{Pos: p.next().Pos, Then: e}
		if choice.Test = p.or(); p.accept("else") {
			choice.Else = p.expression()
		}
		e, p.template.Needs = choice, p.template.Needs[:needs]
	}
	return e
}

func (p *parser) binary(operand func() Expr, ops ...string) Expr {
	depth := p.depth
	e := operand()
	for p.at(ops...) {
		p.deeper()
		op := p.next()
		e = &Binary{op.Pos, op.text, e, operand()}
	}
	p.restore(depth)
	return e
}

func (p *parser) or() Expr      { return p.binary(p.and, "or") }
func (p *parser) and() Expr     { return p.binary(p.not, "and") }
func (p *parser) sum() Expr     { return p.binary(p.concat, "+", "-") }
func (p *parser) product() Expr { return p.binary(p.power, "*", "/", "//", "%") }

func (p *parser) not() Expr {
	if !p.at("not") {
		return p.comparison()
	}
	defer p.restore(p.depth)
	p.deeper()
	return &Unary{p.next().Pos, "not", p.not()}
}

func (p *parser) comparison() Expr {
	first := p.sum()
	at := p.peek().Pos
	var ops []string
	operands := []Expr{first}
	for {
		switch {
		case p.at("==", "!=", "<", "<=", ">", ">=", "in"):
			ops = append(ops, p.next().text)
		case p.accept("not", "in"):
			ops = append(ops, "not in")
		case ops == nil:
			return first
		default:
			return &Compare{at, operands, ops}
		}
		operands = append(operands, p.sum())
	}
}

func (p *parser) concat() Expr {
	dynamic := p.dynamic
	first := p.product()
	if !p.at("~") {
		return first
	}
	e := &Concat{Pos: p.peek().Pos, Parts: []Expr{first}}
	for p.accept("~") {
		e.Parts = append(e.Parts, p.product())
	}
	e.Constant = p.dynamic == dynamic
	return e
}

func (p *parser) power() Expr {
	defer p.restore(p.depth)
	start := p.dynamic
	e := p.applied(p.signed())
	for p.at("**") {
		p.deeper()
		constantBase := p.dynamic == start
		power := &Binary{p.next().Pos, "**", e, p.applied(p.signed())}
		e = power
		// Jinja2 writes a constant base into Python code without brackets, so -2 ** n is -(2 ** n).
		if sign, ok := power.Left.(*Unary); ok && sign.Op == "-" && constantBase && p.dynamic != start {
			power.Left, sign.Of = sign.Of, power
			e = sign
		}
	}
	return e
}

func (p *parser) signed() Expr {
	p.deeper()
	if p.at("-", "+") {
		sign := p.next()
		return &Unary{sign.Pos, sign.text, p.signed()}
	}
	return p.postfix(p.primary())
}

func (p *parser) primary() Expr {
	t := p.peek()
	switch {
	case t.kind == tokenName:
		p.next()
		if constant := keywordValue(t.text); constant != nil {
			return &Literal{t.Pos, constant}
		}
		p.read(t.text)
		return &Name{t.Pos, t.text}
	case t.kind == tokenLiteral:
		return p.literal()
	case p.accept("(", ")"):
		return &Tuple{Pos: t.Pos}
	case p.accept("("):
		e := p.tuple(p.expression)
		p.expect(")")
		return e
	case p.accept("["):
		list := &List{Pos: t.Pos}
		p.commaList("]", func() { list.Items = append(list.Items, p.expression()) })
		return list
	case p.accept("{"):
		dict := &Dict{Pos: t.Pos}
		p.commaList("}", func() {
			dict.Keys = append(dict.Keys, p.expression())
			p.expect(":")
			dict.Values = append(dict.Values, p.expression())
		})
		return dict
	}
	p.unexpected("an expression")
	return nil
}

func keywordValue(name string) py.Value {
	switch name {
	case "true", "True":
		return py.Bool(true)
	case "false", "False":
		return py.Bool(false)
	case "none", "None":
		return py.None{}
	}
	return nil
}

// literal joins strings that stand side by side.
func (p *parser) literal() Expr {
	t := p.next()
	first, ok := t.value.(py.Str)
	if !ok {
		return &Literal{t.Pos, t.value}
	}
	text := []byte(first)
	for {
		more, ok := p.peek().value.(py.Str)
		if !ok {
			return &Literal{t.Pos, py.Str(text)}
		}
		text = append(text, more...)
		p.next()
	}
}

func (p *parser) postfix(e Expr) Expr {
	for {
		switch at := p.peek().Pos; {
		case p.at("("):
			e = p.call(e)
		case p.accept("["):
			e = p.subscript(at, e)
		case p.accept("."):
			if index, ok := p.peek().value.(py.Int); ok {
				e = &Index{at, e, &Literal{p.next().Pos, index}}
			} else {
				name := p.name()
				e = &Attr{name.Pos, e, name.text}
			}
		default:
			return e
		}
		p.deeper()
	}
}

func (p *parser) subscript(at Pos, of Expr) Expr {
	optional := func() Expr {
		if p.at(":", "]") {
			return nil
		}
		return p.expression()
	}
	var key Expr
	if !p.at(":") {
		key = p.tuple(p.expression)
	}
	if !p.accept(":") {
		p.expect("]")
		return &Index{at, of, key}
	}
	slice := &Slice{Pos: at, Of: of, Start: key, Stop: optional()}
	if p.accept(":") {
		slice.Step = optional()
	}
	p.expect("]")
	return slice
}

func (p *parser) call(callee Expr) Expr {
	p.dynamic++
	return &Call{callee.At(), callee, p.arguments()}
}

func (p *parser) arguments() (args Args) {
	p.expect("(")
	p.commaList(")", func() {
		switch t := p.peek(); {
		case args.StarStar != nil:
			fail(t.Pos, "", "no argument may follow **")
		case args.Star == nil && p.accept("*"):
			args.Star = p.expression()
		case p.accept("**"):
			args.StarStar = p.expression()
		case t.kind == tokenName && p.accept(t.text, "="):
			if slices.ContainsFunc(args.Keywords, func(k Keyword) bool { return k.Name == t.text }) {
				fail(t.Pos, "", "the argument %q is given twice", t.text)
			}
			args.Keywords = append(args.Keywords, Keyword{t.text, p.expression()})
		case args.Star != nil || args.Keywords != nil:
			fail(t.Pos, "", "an argument without a name must come before named ones and *")
		default:
			args.Positional = append(args.Positional, p.expression())
		}
	})
	return args
}

// applied parses the filters, tests and calls that follow an operand.
func (p *parser) applied(e Expr) Expr {
	for ; ; p.deeper() {
		switch {
		case p.accept("|"):
			e = p.apply(e, false)
		case p.accept("is", "not"):
			e = &Unary{p.peek().Pos, "not", p.test(e)}
		case p.accept("is"):
			e = p.test(e)
		case p.at("("):
			e = p.call(e)
		default:
			return e
		}
	}
}

func (p *parser) apply(of Expr, isTest bool) *Apply {
	name := p.name()
	e := &Apply{Pos: name.Pos, Of: of, Name: name.text, IsTest: isTest}
	for p.accept(".") {
		e.Name += "." + p.name().text
	}
	if p.scope.branches == 0 {
		p.template.Needs = append(p.template.Needs, e)
	}
	if p.at("(") {
		e.Args = p.arguments()
	}
	return e
}

// test parses a test, whose one argument needs no brackets.
func (p *parser) test(of Expr) Expr {
	bracketed := len(p.tokens) > 1 && p.tokens[1].is("(")
	e := p.apply(of, true)
	switch t := p.peek(); {
	case bracketed, t.is("else", "or", "and"):
	case t.is("is"):
		fail(t.Pos, "put the first test in brackets", "tests cannot be chained")
	case t.kind == tokenName, t.kind == tokenLiteral, t.is("[", "{"):
		e.Args.Positional = []Expr{p.postfix(p.primary())}
	}
	return e
}
