package source

import (
	"iter"
	"slices"
)

// Path returns the top-level key that n stands under, and the way from there to n.
func (n *Node) Path() (section string, path []string) {
	for ; n.Parent != nil; n = n.Parent {
		path = append(path, n.Name)
	}
	if slices.Reverse(path); path == nil {
		return "", nil
	}
	return path[0], path[1:]
}

// All yields what is below n, each before its own children.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	return !slices.ContainsFunc(n.Children, func(child *Node) bool { return !yield(child) || !child.walk(yield) })
}

// Parameter returns the node that sets the parameter at path, or nil.
func (d *Document) Parameter(path []string) *Node {
	n := d.Root.child(Parameters)
	for i := 0; i < len(path) && n != nil; i++ {
		n = n.child(path[i])
	}
	return n
}

func (n *Node) child(name string) *Node {
	if i := slices.IndexFunc(n.Children, func(child *Node) bool { return child.Name == name }); i >= 0 {
		return n.Children[i]
	}
	return nil
}

// A Spot is what a Document has at one offset. Each field may be nil.
type Spot struct {
	Entry      *Entry
	Node       *Node       // whose key or scalar it is
	Expression *Expression // the innermost
}

// Find returns what is at an offset.
func (d *Document) Find(offset int) (spot Spot) {
	if i := slices.IndexFunc(d.Entries, func(e Entry) bool { return e.Holds(offset) }); i >= 0 {
		spot.Entry = &d.Entries[i]
	}
	for n := range d.Root.All() {
		if n.Key.Holds(offset) || n.Children == nil && n.Whole.Holds(offset) {
			spot.Node = n
		}
	}
	if spot.Node != nil {
		if i := slices.IndexFunc(spot.Node.Expressions, func(e Expression) bool { return e.Start <= offset && offset < e.End }); i >= 0 {
			spot.Expression = &spot.Node.Expressions[i]
		}
	}
	return spot
}
