package helm

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

// A rewriter puts another expression in place of the calls that a trial must see into.
type rewriter struct {
	variables int
	changed   bool
}

// rewriteCalls returns a template with those calls replaced. Text that has none, or is no template, stays as it is.
func rewriteCalls(text string) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	const top = "\x00"
	parser, trees := parse.New(top), map[string]*parse.Tree{}
	parser.Mode = parse.SkipFuncCheck
	if _, err := parser.Parse(text, "", "", trees); err != nil {
		return text
	}
	var r rewriter
	var result strings.Builder
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		if r.list(trees[name].Root); name == top {
			result.WriteString(trees[name].Root.String())
		} else {
			result.WriteString("{{define " + strconv.Quote(name) + "}}" + trees[name].Root.String() + "{{end}}")
		}
	}
	if !r.changed {
		return text
	}
	return result.String()
}

func (r *rewriter) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.TextNode:
			if start, found := strings.CutSuffix(string(n.Text), "{"); found {
				n.Text = []byte(start + "{{`{`}}") // the space before the next action is gone
			}
		case *parse.ActionNode:
			r.pipe(n.Pipe)
		case *parse.TemplateNode:
			r.pipe(n.Pipe)
		case *parse.IfNode:
			r.branch(&n.BranchNode)
		case *parse.RangeNode:
			r.branch(&n.BranchNode)
		case *parse.WithNode:
			r.branch(&n.BranchNode)
		}
	}
}

func (r *rewriter) branch(b *parse.BranchNode) {
	r.pipe(b.Pipe)
	r.list(b.List)
	r.list(b.ElseList)
}

func (r *rewriter) pipe(p *parse.PipeNode) {
	for i := 0; p != nil && i < len(p.Cmds); i++ {
		command := p.Cmds[i]
		for j, argument := range command.Args {
			command.Args[j] = r.operand(argument, j > 0)
		}
		operands := slices.Clone(command.Args[1:])
		if i > 0 {
			operands = append(operands, &parse.PipeNode{Cmds: p.Cmds[:i]})
		}
		if replaced := r.call(command.Args[0].String(), operands); replaced != nil {
			command.Args, p.Cmds, i = []parse.Node{replaced}, p.Cmds[i:], 0
		}
	}
}

func (r *rewriter) operand(node parse.Node, isArgument bool) parse.Node {
	switch n := node.(type) {
	case *parse.PipeNode:
		r.pipe(n)
	case *parse.ChainNode:
		n.Node = r.operand(n.Node, true)
	case *parse.IdentifierNode:
		if isArgument { // a function without arguments, such as now
			if replaced := r.call(n.Ident, nil); replaced != nil {
				return replaced
			}
		}
	}
	return node
}

var placeholder = regexp.MustCompile(`CALL|ALL|SUBJECT|FIRST|SECOND`)

// call returns what replaces a call, or nil. Each operand is evaluated once, into a variable.
func (r *rewriter) call(function string, operands []parse.Node) parse.Node {
	s, found := substituteFor(function, operands)
	if !found {
		return nil
	}
	r.changed = true
	var bindings string
	names := make([]string, len(operands))
	for i, operand := range operands {
		if names[i] = operand.String(); isConstant(operand) {
			continue // a variable would fix its type
		}
		r.variables++
		name := "$purser" + strconv.Itoa(r.variables)
		bindings, names[i] = bindings+"("+name+" := "+names[i]+") ", name
	}
	all, padded := strings.Join(names, " "), slices.Concat(names, []string{"nil", "nil"})
	texts := map[string]string{
		"CALL": "(" + function + " " + all + ")", "ALL": all,
		"SUBJECT": padded[max(s.subject-1, 0)], "FIRST": padded[0], "SECOND": padded[1],
	}
	expression := placeholder.ReplaceAllStringFunc(s.expression, func(name string) string { return texts[name] })
	return parse.NewIdentifier("(last (list " + bindings + expression + "))") // it is only printed
}

func isConstant(node parse.Node) bool {
	return slices.Contains([]parse.NodeType{parse.NodeString, parse.NodeNumber, parse.NodeBool, parse.NodeNil}, node.Type())
}

// lastCalled returns the function that gives an operand its value, if there is one.
func lastCalled(operand parse.Node) string {
	p, isPipe := operand.(*parse.PipeNode)
	if !isPipe {
		return operand.String()
	}
	return lastCalled(p.Cmds[len(p.Cmds)-1].Args[0])
}
