package jsonnet

import (
	"slices"

	"github.com/google/go-jsonnet/ast"
)

// tuned rewrites a freshly parsed tree in place.
func tuned(tree ast.Node) ast.Node {
	t := tuner{stdIsOurs: !bindsStd(tree)}
	t.rewrite(&tree)
	return analyzed(tree)
}

type tuner struct {
	stdIsOurs bool // the file has no variable of its own named std
}

func bindsStd(node ast.Node) bool {
	var found bool
	isStd := func(bind ast.LocalBind) bool { return bind.Variable == "std" }
	switch n := node.(type) {
	case *ast.Local:
		found = slices.ContainsFunc(n.Binds, isStd)
	case *ast.DesugaredObject:
		found = slices.ContainsFunc(n.Locals, isStd)
	case *ast.Function:
		found = slices.ContainsFunc(n.Parameters, func(p ast.Parameter) bool { return p.Name == "std" })
	}
	eachChild(node, func(child *ast.Node) { found = found || bindsStd(*child) })
	return found
}

func (t tuner) rewrite(place *ast.Node) {
	eachChild(*place, t.rewrite)
	switch n := (*place).(type) {
	case *ast.Index:
		if name, ok := n.Index.(*ast.LiteralString); ok && t.isStd(n.Target) && name.Value != "thisFile" {
			*place = link(stdLink, name.Value)
		}
	case *ast.Apply:
		name, ok := linked(n.Target, stdLink)
		if !ok || n.TailStrict || len(n.Arguments.Named) > 0 {
			return
		}
		var args []ast.Node
		eachArgument(n, func(arg *ast.Node) { args = append(args, *arg) })
		if inlined := inline(name, args); inlined != nil {
			*place = inlined
		}
	}
}

// isStd reports whether node is the standard library. The parser writes $std where it expands an operator.
func (t tuner) isStd(node ast.Node) bool {
	v, ok := node.(*ast.Var)
	return ok && (v.Id == "$std" || v.Id == "std" && t.stdIsOurs)
}

// inline returns a cheaper form of the call std.NAME(args), or nil.
func inline(name string, args []ast.Node) ast.Node {
	type signature struct {
		name  string
		count int
	}
	builtIn := func(name string, last ast.Node) ast.Node { return call(link(stockLink, name), append(args, last)...) }
	switch (signature{name, len(args)}) {
	case signature{"toString", 1}:
		return binary(text(""), ast.BopPlus, args[0])
	case signature{"isString", 1}:
		return hasType(args[0], "string")
	case signature{"isNumber", 1}:
		return hasType(args[0], "number")
	case signature{"isBoolean", 1}:
		return hasType(args[0], "boolean")
	case signature{"isObject", 1}:
		return hasType(args[0], "object")
	case signature{"isArray", 1}:
		return hasType(args[0], "array")
	case signature{"isFunction", 1}:
		return hasType(args[0], "function")
	case signature{"objectFields", 1}, signature{"objectFieldsAll", 1}:
		return builtIn("objectFieldsEx", boolean(name == "objectFieldsAll"))
	case signature{"objectHas", 2}, signature{"objectHasAll", 2}:
		return builtIn("objectHasEx", boolean(name == "objectHasAll"))
	case signature{"split", 2}:
		return builtIn("splitLimit", number(-1))
	case signature{"mod", 2}, signature{"format", 2}:
		if format, ok := args[0].(*ast.LiteralString); ok {
			return formatted(format.Value, args[1])
		}
	case signature{"native", 1}:
		if native, ok := args[0].(*ast.LiteralString); ok {
			return link(nativeLink, native.Value)
		}
	}
	return nil
}
