package syntax

import "strings"

func (p *parser) block(tag token) Stmt {
	name := p.name()
	block := &Block{Pos: tag.Pos, Name: name.text, Scoped: p.accept("scoped"), Required: p.accept("required")}
	if p.at("-") {
		fail(p.peek().Pos, "use an underscore", "a block's name cannot contain a hyphen")
	}
	if first := p.template.Blocks[block.Name]; first != nil {
		fail(name.Pos, "", "the block %q is already defined on line %d", block.Name, first.Line)
	}
	p.template.Blocks[block.Name] = block
	if block.Scoped {
		p.read("loop") // a block that replaces this one may need it
	}

	watchers := p.watchers
	p.watchers = nil
	p.open(true)
	block.Body = p.closeBody(tag)
	p.watchers = watchers
	p.accept(block.Name)

	for _, stmt := range block.Body.Stmts {
		if text, ok := stmt.(*Text); block.Required && (!ok || spaces(text.Text) < len(text.Text)) {
			fail(stmt.At(), "", "a required block may hold only comments and white space")
		}
	}
	return block
}

func (p *parser) atContext() bool { return p.at("with", "without") && p.tokens[1].is("context") }

func (p *parser) withContext(byDefault bool) bool {
	return p.accept("with", "context") || !p.accept("without", "context") && byDefault
}

func (p *parser) importModule(tag token) Stmt {
	stmt := &Import{Pos: tag.Pos, Template: p.expression()}
	p.expect("as")
	stmt.As, stmt.WithContext = p.variable().Name, p.withContext(false)
	p.assign(stmt.As)
	return stmt
}

func (p *parser) importNames(tag token) Stmt {
	stmt := &Import{Pos: tag.Pos, Template: p.expression()}
	p.expect("import")
	for more := true; more && !p.atContext(); more = p.accept(",") {
		name := p.variable()
		if strings.HasPrefix(name.Name, "_") {
			fail(name.Pos, "", "a name that starts with an underscore cannot be imported")
		}
		alias := Alias{name.Name, name.Name}
		if p.accept("as") {
			alias.As = p.variable().Name
		}
		p.assign(alias.As)
		stmt.Names = append(stmt.Names, alias)
	}
	stmt.WithContext = p.withContext(false)
	return stmt
}
