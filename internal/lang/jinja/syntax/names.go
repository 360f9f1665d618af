package syntax

import "slices"

// names follows which variables each scope reads and assigns. Jinja2 decides
// several things from that when it compiles, whatever then happens at run time.
type names struct {
	scope    *scopeNames
	all      []*scopeNames
	watchers []*watcher // of the open macros and loops
	loops    int        // how many loops are open
	dynamic  int        // how many variables and calls the parser has passed
}

type scopeNames struct {
	tree      *Scope
	outer     *scopeNames
	isolated  bool // it sees no outer scope
	mentioned map[string]bool
	branches  int // how many ifs are open
}

// A watcher notes which of some special variables a body reads before it assigns them.
type watcher struct {
	pending, read []string
}

func (n *names) open(isolated bool) {
	n.scope = &scopeNames{tree: &Scope{}, outer: n.scope, isolated: isolated, mentioned: map[string]bool{}}
	n.all = append(n.all, n.scope)
}

func (n *names) close(stmts []Stmt) *Scope {
	tree := n.scope.tree
	tree.Stmts, n.scope = stmts, n.scope.outer
	return tree
}

// watch returns those of the special variables that parse reads.
func (n *names) watch(parse func(), special ...string) []string {
	w := &watcher{pending: special}
	n.watchers = append(n.watchers, w)
	parse()
	n.watchers = n.watchers[:len(n.watchers)-1]
	return w.read
}

func (n *names) read(name string) {
	n.dynamic++
	n.scope.mentioned[name] = true
	for _, w := range n.watchers {
		if slices.Contains(w.pending, name) && !slices.Contains(w.read, name) {
			w.read = append(w.read, name)
		}
	}
}

// bind declares a parameter of the scope.
func (n *names) bind(name string) {
	n.scope.mentioned[name] = true
	for _, w := range n.watchers {
		w.pending = slices.DeleteFunc(w.pending, func(special string) bool { return special == name })
	}
}

func (n *names) assign(name string) {
	if !n.scope.mentioned[name] && n.scope.branches == 0 {
		n.scope.tree.Hides = append(n.scope.tree.Hides, name)
	}
	n.bind(name)
}

// declare calls visit with each variable that a target assigns.
func (n *names) declare(target Expr, visit func(string)) {
	switch target := target.(type) {
	case *Name:
		if target.Name == "loop" && n.loops > 0 {
			fail(target.Pos, "", "cannot assign to the variable loop inside a loop")
		}
		visit(target.Name)
	case *Tuple:
		for _, item := range target.Items {
			n.declare(item, visit)
		}
	}
}

// settle keeps in each Hides only the names that no outer scope mentions, even further down.
func (n *names) settle() {
	for _, scope := range n.all {
		for s := scope; !s.isolated; s = s.outer {
			scope.tree.Hides = slices.DeleteFunc(scope.tree.Hides, func(name string) bool { return s.outer.mentioned[name] })
		}
	}
}
