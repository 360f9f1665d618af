package syntax

import (
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/suggest"
)

// statements parses up to one of the tags that end opener's body, and returns that tag's name.
func (p *parser) statements(opener token, ends ...string) (stmts []Stmt, end token) {
	defer p.restore(p.depth)
	p.deeper()
	for {
		p.checkEnd()
		switch t := p.next(); {
		case t.kind == tokenEOF && ends == nil:
			return stmts, t
		case t.kind == tokenEOF:
			fail(opener.Pos, "add {% "+ends[0]+" %}", "this %s is never closed", opener.text)
		case t.kind == tokenText:
			stmts = append(stmts, &Text{t.Pos, t.text})
		case t.is("{{"):
			stmts = append(stmts, &Print{t.Pos, p.tuple(p.expression)})
			p.expect("}}")
		case p.at(ends...):
			return stmts, p.next()
		default:
			tag := p.name()
			if tag.is("print") {
				stmts = append(stmts, p.prints()...)
			} else if stmt := p.statement(tag); stmt != nil {
				stmts = append(stmts, stmt)
			} else {
				unknownTag(tag, opener, ends)
			}
			p.expect("%}")
		}
	}
}

// body finishes an opening tag and parses what it encloses.
func (p *parser) body(opener token, ends ...string) ([]Stmt, token) {
	p.accept(":")
	p.expect("%}")
	return p.statements(opener, ends...)
}

// closeBody parses the body of the open scope, up to its end tag.
func (p *parser) closeBody(opener token) *Scope {
	stmts, _ := p.body(opener, "end"+opener.text)
	return p.close(stmts)
}

func (p *parser) statement(tag token) Stmt {
	switch tag.text {
	case "if":
		return p.ifStatement(tag)
	case "for":
		return p.forStatement(tag)
	case "set":
		return p.set(tag)
	case "do":
		return &Do{tag.Pos, p.tuple(p.expression)}
	case "with":
		return p.with(tag)
	case "filter":
		filter := p.filters()
		p.open(false)
		return &Capture{Pos: tag.Pos, Filter: filter, Body: p.closeBody(tag)}
	case "autoescape":
		p.open(false)
		return &Autoescape{tag.Pos, p.expression(), p.closeBody(tag)}
	case "macro":
		return p.macro(tag)
	case "call":
		return p.callBlock(tag)
	case "block":
		return p.block(tag)
	case "extends":
		if p.scope.outer != nil {
			fail(tag.Pos, "", "extends must stand at the top level of a template")
		}
		return &Extends{tag.Pos, p.expression()}
	case "include":
		return &Include{tag.Pos, p.expression(), p.accept("ignore", "missing"), p.withContext(true)}
	case "import":
		return p.importModule(tag)
	case "from":
		return p.importNames(tag)
	}
	return nil
}

func unknownTag(tag, opener token, ends []string) {
	known := strings.Fields("if elif for set do with filter autoescape macro call block extends include import from raw")
	hint := suggest.Hint(tag.text, append(known, ends...))
	switch closes := strings.HasPrefix(tag.text, "end") || tag.is("else", "elif"); {
	case tag.is("break", "continue"):
		hint = "Kapitan has no loop controls: filter the loop with {% for x in items if test %}"
	case closes && ends != nil:
		fail(tag.Pos, "expected {% "+ends[0]+" %}", "%s does not belong to the %s on line %d", tag.text, opener.text, opener.Line)
	case closes:
		fail(tag.Pos, "", "%s has no opening tag", tag.text)
	}
	fail(tag.Pos, hint, "unknown tag %q", tag.text)
}

func (p *parser) prints() (stmts []Stmt) {
	for !p.at("%}") {
		if stmts != nil {
			p.expect(",")
		}
		stmts = append(stmts, &Print{p.peek().Pos, p.expression()})
	}
	return stmts
}

func (p *parser) ifStatement(tag token) Stmt {
	p.scope.branches++
	first := &If{Pos: tag.Pos}
	for branch := first; ; {
		var end token
		branch.Test = p.tuple(p.or)
		branch.Then, end = p.body(tag, "endif", "elif", "else")
		if end.is("elif") {
			next := &If{Pos: end.Pos}
			branch.Else, branch = []Stmt{next}, next
			continue
		}
		if end.is("else") {
			branch.Else, _ = p.body(tag, "endif")
		}
		p.scope.branches--
		return first
	}
}

func (p *parser) forStatement(tag token) Stmt {
	loop := &For{Pos: tag.Pos, Target: p.target(false)}
	p.expect("in")
	loop.Over = p.tuple(p.or)
	p.loops++
	if p.accept("if") {
		p.open(false)
		loop.Test = p.expression()
		p.close(nil)
	}
	loop.Recursive = p.accept("recursive")

	p.open(false)
	p.declare(loop.Target, p.bind)
	var stmts []Stmt
	var end token
	read := p.watch(func() { stmts, end = p.body(tag, "endfor", "else") }, "loop")
	loop.Body, loop.HasLoop = p.close(stmts), loop.Recursive || read != nil
	if end.is("else") {
		p.open(false)
		loop.Else = p.closeBody(tag)
	}
	p.loops--
	return loop
}

// target parses the left side of an assignment.
func (p *parser) target(namespaces bool) Expr {
	defer p.restore(p.depth)
	p.deeper()
	return p.tuple(func() Expr {
		if p.accept("(") {
			inner := p.target(false)
			p.expect(")")
			return inner
		}
		name := p.variable()
		if !namespaces || !p.accept(".") {
			return name
		}
		p.read(name.Name)
		return &Attr{name.Pos, name, p.name().text}
	})
}

func (p *parser) variable() *Name {
	t := p.name()
	if keywordValue(t.text) != nil {
		fail(t.Pos, "", "cannot assign to %s", t.text)
	}
	return &Name{t.Pos, t.text}
}

func (p *parser) set(tag token) Stmt {
	target := p.target(true)
	if p.at("[", ".") {
		fail(p.peek().Pos, "change a mapping with {% do d.update({key: value}) %}", "set assigns only to a variable or to an attribute of a namespace")
	}
	if p.accept("=") {
		set := &Set{tag.Pos, target, p.tuple(p.expression)}
		p.declare(target, p.assign)
		return set
	}
	p.declare(target, p.assign)
	p.open(false)
	capture := &Capture{Pos: tag.Pos, Target: target}
	if p.accept("|") {
		capture.Filter = p.filters()
	}
	capture.Body = p.closeBody(tag)
	return capture
}

// filters parses a chain whose input is the text of a block.
func (p *parser) filters() *Apply {
	defer p.restore(p.depth)
	chain := p.apply(nil, false)
	for p.accept("|") {
		p.deeper()
		chain = p.apply(chain, false)
	}
	return chain
}

func (p *parser) with(tag token) Stmt {
	with := &With{Pos: tag.Pos}
	for !p.at("%}") {
		if with.Targets != nil {
			p.expect(",")
		}
		with.Targets = append(with.Targets, p.target(false))
		p.expect("=")
		with.Values = append(with.Values, p.expression())
	}
	p.open(false)
	p.declare(&Tuple{Items: with.Targets}, p.bind)
	with.Body = p.closeBody(tag)
	return with
}

func (p *parser) macro(tag token) Stmt {
	macro := &Macro{Pos: tag.Pos, Name: p.variable().Name}
	p.assign(macro.Name)
	p.open(false)
	p.parameters(macro)
	p.macroBody(tag, macro)
	return macro
}

func (p *parser) callBlock(tag token) Stmt {
	caller := &Macro{Pos: tag.Pos}
	p.open(false)
	if p.at("(") {
		p.parameters(caller)
	}
	inner := p.scope
	p.scope = inner.outer
	call, ok := p.expression().(*Call)
	if !ok {
		fail(tag.Pos, "write {% call name() %}", "call needs a call of a macro")
	}
	p.scope = inner
	p.macroBody(tag, caller)
	return &CallBlock{tag.Pos, call, caller}
}

// Param returns the place of the parameter of that name, or -1.
func (m *Macro) Param(name string) int {
	return slices.IndexFunc(m.Params, func(k Keyword) bool { return k.Name == name })
}

func (p *parser) parameters(macro *Macro) {
	p.expect("(")
	for !p.accept(")") {
		if macro.Params != nil {
			p.expect(",")
		}
		name := p.variable()
		param := Keyword{Name: name.Name}
		switch {
		case macro.Param(name.Name) >= 0:
			fail(name.Pos, "", "there are two parameters named %q", name.Name)
		case p.accept("="):
			param.Value = p.expression()
		case macro.Params != nil && macro.Params[len(macro.Params)-1].Value != nil:
			fail(name.Pos, "", "a parameter without a default must come before those with one")
		}
		p.bind(name.Name)
		macro.Params = append(macro.Params, param)
	}
}

func (p *parser) macroBody(tag token, macro *Macro) {
	read := p.watch(func() { macro.Body = p.closeBody(tag) }, "varargs", "kwargs", "caller")
	macro.Varargs = slices.Contains(read, "varargs") && macro.Param("varargs") < 0
	macro.Kwargs = slices.Contains(read, "kwargs") && macro.Param("kwargs") < 0
	macro.Caller = slices.Contains(read, "caller")
	if i := macro.Param("caller"); macro.Caller && i >= 0 && macro.Params[i].Value == nil {
		fail(tag.Pos, "leave it out, or give it a default", "caller cannot be a required parameter")
	}
}
