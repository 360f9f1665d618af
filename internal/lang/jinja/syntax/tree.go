// Package syntax parses Jinja2 3.1 templates under Kapitan's settings:
// trim_blocks, lstrip_blocks and the do extension.
package syntax

import "github.com/purser-dev/purser/internal/lang/jinja/py"

// Pos is a line and a column, both from 1.
type Pos struct{ Line, Column int }

// At returns p. Nodes embed a Pos, and so have this method.
func (p Pos) At() Pos { return p }

// A Template is a parsed file. It is never changed, so goroutines share it.
type Template struct {
	Body   *Scope
	Blocks map[string]*Block
	// Needs lists the filters and tests that must exist even if they never run: those outside any if.
	Needs []*Apply
}

// A Scope is a run of statements with variables of its own.
type Scope struct {
	Stmts []Stmt
	// Hides lists the names that the scope assigns before it reads them. From its start,
	// and so for the scopes inside it, they do not mean the context's variable of that name.
	Hides []string
}

// An Expr is an expression.
type Expr interface{ At() Pos }

// A Stmt is a statement.
type Stmt interface{ At() Pos }

// The expressions.
type (
	// Literal is a string, a number, a boolean or none.
	Literal struct {
		Pos
		Value py.Value
	}
	// Name is a variable.
	Name struct {
		Pos
		Name string
	}
	// List is [a, b].
	List struct {
		Pos
		Items []Expr
	}
	// Tuple is (a, b).
	Tuple struct {
		Pos
		Items []Expr
	}
	// Dict is {a: b}.
	Dict struct {
		Pos
		Keys, Values []Expr
	}
	// Attr is of.name.
	Attr struct {
		Pos
		Of   Expr
		Name string
	}
	// Index is of[key].
	Index struct {
		Pos
		Of, Key Expr
	}
	// Slice is of[start:stop:step]. A part that is left out is nil.
	Slice struct {
		Pos
		Of, Start, Stop, Step Expr
	}
	// Unary is -, + or not.
	Unary struct {
		Pos
		Op string
		Of Expr
	}
	// Binary is arithmetic, and, or or.
	Binary struct {
		Pos
		Op          string
		Left, Right Expr
	}
	// Concat is a ~ b ~ c. Constant says that it reads no variable and calls nothing.
	Concat struct {
		Pos
		Parts    []Expr
		Constant bool
	}
	// Compare is a < b <= c, with one operator fewer than operands.
	Compare struct {
		Pos
		Operands []Expr
		Ops      []string
	}
	// Conditional is then if test else otherwise. Else may be nil.
	Conditional struct {
		Pos
		Test, Then, Else Expr
	}
	// Call is callee(args).
	Call struct {
		Pos
		Callee Expr
		Args   Args
	}
	// Apply is of | name(args), or of is name(args). Of is nil where the input is a block's text.
	Apply struct {
		Pos
		Of     Expr
		Name   string
		Args   Args
		IsTest bool
	}
)

// Args are the arguments of a call. Star and StarStar may be nil.
type Args struct {
	Positional     []Expr
	Keywords       []Keyword
	Star, StarStar Expr
}

// A Keyword is a named argument, or a parameter with its default, which may be nil.
type Keyword struct {
	Name  string
	Value Expr
}

// The statements. An assignment's target is a Name, an Attr of a Name, or a Tuple of targets.
type (
	// Text is what stands between tags.
	Text struct {
		Pos
		Text string
	}
	// Print is {{ value }}.
	Print struct {
		Pos
		Value Expr
	}
	// Do evaluates an expression for its effect.
	Do struct {
		Pos
		Value Expr
	}
	// If has its elif branches as an If in Else.
	If struct {
		Pos
		Test       Expr
		Then, Else []Stmt
	}
	// For is a loop. Test and Else may be nil. The variable loop exists only if HasLoop.
	For struct {
		Pos
		Target, Over, Test Expr
		Body, Else         *Scope
		Recursive, HasLoop bool
	}
	// Set assigns a value.
	Set struct {
		Pos
		Target, Value Expr
	}
	// Capture is a filter block or, with a Target, a set block. Filter may be nil.
	Capture struct {
		Pos
		Target Expr
		Filter *Apply
		Body   *Scope
	}
	// With binds variables for its body.
	With struct {
		Pos
		Targets, Values []Expr
		Body            *Scope
	}
	// Autoescape turns HTML escaping on or off for its body.
	Autoescape struct {
		Pos
		Enabled Expr
		Body    *Scope
	}
	// Macro defines a macro. The flags say which special variables its body reads.
	Macro struct {
		Pos
		Name                    string
		Params                  []Keyword
		Body                    *Scope
		Varargs, Kwargs, Caller bool
	}
	// CallBlock passes its body to a macro as caller.
	CallBlock struct {
		Pos
		Call   *Call
		Caller *Macro
	}
	// Block is a part that a child template may replace.
	Block struct {
		Pos
		Name             string
		Body             *Scope
		Scoped, Required bool
	}
	// Extends names the parent template.
	Extends struct {
		Pos
		Template Expr
	}
	// Include renders another template in place.
	Include struct {
		Pos
		Template                   Expr
		IgnoreMissing, WithContext bool
	}
	// Import is import … as As or, if As is empty, from … import Names.
	Import struct {
		Pos
		Template    Expr
		As          string
		Names       []Alias
		WithContext bool
	}
)

// An Alias is one name of a from … import.
type Alias struct{ Name, As string }
