package present

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/purser-dev/purser/pkg/inventory"
)

const (
	// Past this many edges, curves take Graphviz long to route and are no easier to follow.
	crowded = 150
	// MermaidEdges is the most that Mermaid draws. A diagram cannot raise it; only the site that shows it can.
	MermaidEdges = 500
)

// A Graph has an arrow from each target or class to the classes that it lists.
type Graph struct {
	nodes []node
	edges []edge
}

type node struct {
	label           string
	target, missing bool
}

type edge struct {
	from, to int
	label    string // the entry, if a pattern or a reference chose the class
}

// NewGraph joins the hierarchies of targets. If there is only one, its classes are numbered in merge order.
func NewGraph(targets []string, includes [][]inventory.Include) *Graph {
	g := &Graph{}
	classes, drawn := map[string]int{}, map[edge]bool{}
	for i, target := range targets {
		classes[""] = g.add(node{label: target, target: true})
		for _, include := range includes[i] {
			to, known := classes[include.Class]
			if !known {
				to = g.add(classNode(include, len(targets) == 1))
				classes[include.Class] = to
			}
			e := edge{from: classes[include.Parent], to: to}
			if !strings.HasSuffix(include.Class, strings.TrimLeft(include.Written, ".")) {
				e.label = include.Written
			}
			if !drawn[e] {
				drawn[e], g.edges = true, append(g.edges, e)
			}
		}
	}
	return g
}

// Edges returns the number of arrows.
func (g *Graph) Edges() int { return len(g.edges) }

func (g *Graph) add(n node) int {
	g.nodes = append(g.nodes, n)
	return len(g.nodes) - 1
}

func classNode(include inventory.Include, numbered bool) node {
	switch {
	case include.Missing:
		return node{label: include.Class + " (missing)", missing: true}
	case numbered:
		return node{label: fmt.Sprintf("%s (%d)", include.Class, include.Order)}
	}
	return node{label: include.Class}
}

// Dot writes the graph for Graphviz.
func (g *Graph) Dot() []byte {
	layout := "ordering=out, ranksep=0.9"
	if len(g.edges) > crowded {
		layout = "splines=line, ranksep=6, outputorder=edgesfirst"
	}
	text := fmt.Appendf(nil, `digraph classes {
  graph [rankdir=LR, nodesep=0.15, %s]
  node [shape=box, style="rounded,filled", fillcolor=white, height=0.3, fontname=Helvetica, fontsize=11]
  edge [color=gray45, arrowsize=0.7, fontname=Helvetica, fontsize=9, tailport=e, headport=w]
`, layout)
	var targets []string
	for i, n := range g.nodes {
		style := ""
		if n.target {
			style = `, style="filled,bold", fillcolor=lightblue`
			targets = append(targets, fmt.Sprint("n", i))
		} else if n.missing {
			style = `, style="rounded,dashed"`
		}
		text = fmt.Appendf(text, "  n%d [label=%s%s]\n", i, dotString(n.label), style)
	}
	for _, e := range g.edges {
		if text = fmt.Appendf(text, "  n%d -> n%d", e.from, e.to); e.label != "" {
			text = fmt.Appendf(text, " [label=%s]", dotString(e.label))
		}
		text = append(text, '\n')
	}
	return fmt.Appendf(text, "  {rank=min %s}\n}\n", strings.Join(targets, " "))
}

// In a label, Graphviz reads both backslash escapes and entities.
func dotString(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`).Replace(text) + `"`
}

// Mermaid writes the graph as a flowchart, which GitHub and GitLab draw in Markdown.
func (g *Graph) Mermaid() []byte {
	text := []byte("flowchart LR\n")
	for i, n := range g.nodes {
		shape := "  n%d(%s)\n"
		if n.target {
			shape = "  n%d[[%s]]\n"
		}
		if text = fmt.Appendf(text, shape, i, mermaidString(n.label)); n.missing {
			text = fmt.Appendf(text, "  style n%d stroke-dasharray: 4\n", i)
		}
	}
	for _, e := range g.edges {
		label := ""
		if e.label != "" {
			label = "|" + mermaidString(e.label) + "|"
		}
		text = fmt.Appendf(text, "  n%d -->%s n%d\n", e.from, label, e.to)
	}
	return text
}

// mermaidString writes as a numbered entity each character that Mermaid, Markdown or HTML might act on.
func mermaidString(text string) string {
	quoted, last := []byte{'"'}, ' '
	for i, r := range text {
		inWord := r == '_' && isWordy(last) && i+1 < len(text) && isWordy(rune(text[i+1]))
		if isWordy(r) || inWord || strings.ContainsRune(".- ()", r) {
			quoted = append(quoted, string(r)...)
		} else {
			quoted = fmt.Appendf(quoted, "#%d;", r)
		}
		last = r
	}
	return string(append(quoted, '"'))
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
