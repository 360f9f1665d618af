package jinja

import (
	"github.com/purser-dev/purser/internal/lang/jinja/py"
	"github.com/purser-dev/purser/internal/lang/jinja/syntax"
)

// A block is one template's version of a block.
type block struct {
	*syntax.Block
	file string
}

func (p *page) addBlocks(t *template) {
	for name, b := range t.Blocks {
		p.blocks[name] = append(p.blocks[name], block{b, t.name})
	}
}

func (f *frame) block(s *syntax.Block) {
	if f.parent != nil {
		return
	}
	ref := blockRef{f.render, f.page, s.Name, 0}
	if s.Required && len(f.page.blocks[s.Name]) == 1 {
		panic(py.Errorf("no template defines the required block %q", s.Name))
	}
	if s.Scoped {
		scoped := *f.page
		scoped.vars, ref.page = f.visible(), &scoped
	}
	ref.print()
}

// A blockRef is super, or an attribute of self: a block at some level of inheritance.
type blockRef struct {
	render *render
	page   *page
	name   string
	level  int
}

func (b blockRef) print() {
	version := b.page.blocks[b.name][b.level]
	f := &frame{render: b.render, page: b.page, file: version.file}
	f.begin(version.Body)
	f.set("self", self{f})
	f.set("super", b.Attr("super"))
	f.enter("placed")
	f.run(version.Body.Stmts)
	f.leave()
}

func (blockRef) Type() string { return "block" }

func (b blockRef) Attr(name string) py.Value {
	if name != "super" {
		return nil
	}
	if b.level++; b.level == len(b.page.blocks[b.name]) {
		return py.Absent("no parent template has a block %q", b.name)
	}
	return b
}

func (b blockRef) Call(a py.Args) py.Value {
	a.None()
	return rendered(b.render.capture(b.print), *b.page.autoescape)
}

// self is the variable whose attributes are the page's blocks.
type self struct{ frame *frame }

func (self) Type() string { return "template" }

func (s self) Attr(name string) py.Value {
	if s.frame.page.blocks[name] == nil {
		return nil
	}
	return blockRef{s.frame.render, s.frame.page, name, 0}
}
