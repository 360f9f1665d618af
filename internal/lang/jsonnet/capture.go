package jsonnet

import (
	"slices"

	"github.com/google/go-jsonnet/ast"
)

// analyzed returns tree with each node's variables worked out anew, and without unused locals.
//
// The VM copies a node's "free variables" into a new map for each call, local, object and array
// item, and that is much of its time. Its own analysis lists every variable below the node.
// This one lists only those that the delayed parts need.
func analyzed(tree ast.Node) ast.Node {
	analyze(&tree)
	return tree
}

// A variables value is sorted, and never changed once it is made.
type variables = ast.Identifiers

// analyze returns all the free variables of a node.
func analyze(place *ast.Node) variables {
	var free variables
	add := func(child *ast.Node) { free = union(free, analyze(child)) }
	switch n := (*place).(type) {
	case *ast.Var:
		return variables{n.Id}
	case *ast.Apply:
		eachArgument(n, add)
		n.FreeVars = free
		add(&n.Target)
	case *ast.Array:
		for i := range n.Elements {
			// The item's own list also serves for the thunk that holds it.
			all := analyze(&n.Elements[i].Expr)
			n.Elements[i].Expr.SetFreeVariables(all)
			free = union(free, all)
		}
	case *ast.Function:
		eachChild(n, add)
		for _, parameter := range n.Parameters {
			free = without(free, parameter.Name)
		}
		n.FreeVars = free
	case *ast.Local:
		n.Binds, n.FreeVars, free = analyzeBinds(n.Binds, analyze(&n.Body))
		if len(n.Binds) == 0 {
			*place = n.Body
		}
	case *ast.DesugaredObject:
		eachMember(n, add)
		n.Locals, _, free = analyzeBinds(n.Locals, free)
		n.FreeVars = free
		for i := range n.Fields {
			add(&n.Fields[i].Name)
		}
	default:
		eachChild(n, add)
	}
	return free
}

// analyzeBinds returns the binds that a body needs, the outer variables that those use, and those that binds and body use.
func analyzeBinds(binds ast.LocalBinds, body variables) (used ast.LocalBinds, inBinds, all variables) {
	for waiting, found := binds, true; found; {
		found = false
		waiting = slices.DeleteFunc(waiting, func(bind ast.LocalBind) bool {
			if !has(body, bind.Variable) && !has(inBinds, bind.Variable) {
				return false
			}
			inBinds = union(inBinds, analyze(&bind.Body))
			used, found = append(used, bind), true
			return true
		})
	}
	for _, bind := range used {
		inBinds, body = without(inBinds, bind.Variable), without(body, bind.Variable)
	}
	return used, inBinds, union(inBinds, body)
}

func has(set variables, name ast.Identifier) bool {
	_, found := slices.BinarySearch(set, name)
	return found
}

func union(a, b variables) variables {
	if len(a) < len(b) {
		a, b = b, a
	}
	for _, name := range b {
		if i, found := slices.BinarySearch(a, name); !found {
			a = slices.Insert(slices.Clip(a), i, name)
		}
	}
	return a
}

func without(set variables, name ast.Identifier) variables {
	if i, found := slices.BinarySearch(set, name); found {
		return slices.Concat(set[:i], set[i+1:])
	}
	return set
}
