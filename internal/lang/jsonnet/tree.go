package jsonnet

import (
	"strconv"

	"github.com/google/go-jsonnet/ast"
)

// A linkKind is the first byte of every import path in our trees, and says what the rest of it names.
//
// An import is also the cheapest way to reach a function: it is cached, and unlike a variable
// it need not be copied into each closure and thunk on the way.
type linkKind byte

const (
	codeLink   linkKind = 'c' // the user's import
	textLink   linkKind = 't' // importstr
	bytesLink  linkKind = 'b' // importbin
	mainLink   linkKind = 'm' // Program.Main
	dataLink   linkKind = 'd' // a key of Program.Data
	stdLink    linkKind = 's' // a field of std, or its replacement
	stockLink  linkKind = 'o' // a field of std as go-jsonnet has it
	nativeLink linkKind = 'n' // a native function
	helperLink linkKind = 'h' // a function that the machine computes
	stubLink   linkKind = '-' // the stub alone
)

func link(kind linkKind, name string) *ast.Import {
	return &ast.Import{File: text(string(kind) + name)}
}

// linked returns the name that node links to, if it is a link of that kind.
func linked(node ast.Node, kind linkKind) (name string, ok bool) {
	if to, ok := node.(*ast.Import); ok && to.File.Value[0] == byte(kind) {
		return to.File.Value[1:], true
	}
	return "", false
}

func text(s string) *ast.LiteralString { return &ast.LiteralString{Value: s, Kind: ast.StringDouble} }

func number(f float64) ast.Node {
	return &ast.LiteralNumber{OriginalString: strconv.FormatFloat(f, 'g', -1, 64)}
}

func boolean(b bool) ast.Node { return &ast.LiteralBoolean{Value: b} }

func null() ast.Node { return &ast.LiteralNull{} }

func variable(name ast.Identifier) ast.Node { return &ast.Var{Id: name} }

func params(names ...ast.Identifier) []ast.Identifier { return names }

func index(target, key ast.Node) ast.Node { return &ast.Index{Target: target, Index: key} }

func stdField(name string) ast.Node { return index(variable("$std"), text(name)) }

func binary(left ast.Node, op ast.BinaryOp, right ast.Node) ast.Node {
	return &ast.Binary{Left: left, Op: op, Right: right}
}

func equal(left, right ast.Node) ast.Node { return binary(left, ast.BopManifestEqual, right) }

func typeOf(node ast.Node) ast.Node { return call(link(stockLink, "type"), node) }

func hasType(node ast.Node, name string) ast.Node { return equal(typeOf(node), text(name)) }

func when(cond, then, otherwise ast.Node) ast.Node {
	return &ast.Conditional{Cond: cond, BranchTrue: then, BranchFalse: otherwise}
}

func local(name ast.Identifier, bound, body ast.Node) ast.Node {
	return &ast.Local{Binds: ast.LocalBinds{{Variable: name, Body: bound}}, Body: body}
}

func expressions(nodes []ast.Node) []ast.CommaSeparatedExpr {
	list := make([]ast.CommaSeparatedExpr, len(nodes))
	for i, node := range nodes {
		list[i].Expr = node
	}
	return list
}

func array(items ...ast.Node) ast.Node { return &ast.Array{Elements: expressions(items)} }

func call(target ast.Node, args ...ast.Node) ast.Node {
	return &ast.Apply{Target: target, Arguments: ast.Arguments{Positional: expressions(args)}}
}

func function(names []ast.Identifier, body ast.Node) ast.Node {
	f := &ast.Function{Body: body}
	for _, name := range names {
		f.Parameters = append(f.Parameters, ast.Parameter{Name: name})
	}
	return f
}

func field(name string, body ast.Node) ast.DesugaredObjectField {
	return ast.DesugaredObjectField{Name: text(name), Body: body, Hide: ast.ObjectFieldInherit}
}

// eachChild visits the place of each child of a desugared node.
func eachChild(node ast.Node, visit func(*ast.Node)) {
	switch n := node.(type) {
	case *ast.Apply:
		visit(&n.Target)
		eachArgument(n, visit)
	case *ast.Array:
		for i := range n.Elements {
			visit(&n.Elements[i].Expr)
		}
	case *ast.Binary:
		visit(&n.Left)
		visit(&n.Right)
	case *ast.Conditional:
		visit(&n.Cond)
		visit(&n.BranchTrue)
		visit(&n.BranchFalse)
	case *ast.DesugaredObject:
		for i := range n.Fields {
			visit(&n.Fields[i].Name)
		}
		eachMember(n, visit)
		eachBind(n.Locals, visit)
	case *ast.Error:
		visit(&n.Expr)
	case *ast.Function:
		for i := range n.Parameters {
			if n.Parameters[i].DefaultArg != nil {
				visit(&n.Parameters[i].DefaultArg)
			}
		}
		visit(&n.Body)
	case *ast.InSuper:
		visit(&n.Index)
	case *ast.Index:
		visit(&n.Target)
		visit(&n.Index)
	case *ast.Local:
		eachBind(n.Binds, visit)
		visit(&n.Body)
	case *ast.SuperIndex:
		visit(&n.Index)
	case *ast.Unary:
		visit(&n.Expr)
	}
}

func eachArgument(n *ast.Apply, visit func(*ast.Node)) {
	for i := range n.Arguments.Positional {
		visit(&n.Arguments.Positional[i].Expr)
	}
	for i := range n.Arguments.Named {
		visit(&n.Arguments.Named[i].Arg)
	}
}

func eachMember(n *ast.DesugaredObject, visit func(*ast.Node)) {
	for i := range n.Fields {
		visit(&n.Fields[i].Body)
	}
	for i := range n.Asserts {
		visit(&n.Asserts[i])
	}
}

func eachBind(binds ast.LocalBinds, visit func(*ast.Node)) {
	for i := range binds {
		visit(&binds[i].Body)
	}
}
