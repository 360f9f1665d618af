package codec

import (
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/purser-dev/purser/pkg/diag"
)

// A meter checks anchors, and the size that a stream has once its aliases are expanded.
// It runs before any value is built, because building what << merges costs that much memory.
type meter struct {
	ReadOptions
	anchors      map[string]*anchored
	open         []*yaml.Node // the anchors being measured, outermost first
	keys         []string     // the path to the node being measured
	values, text int
}

// anchored is an anchor's node and, once it has been measured, its expanded size.
type anchored struct {
	node                 *yaml.Node
	measured             bool
	values, text, height int
}

func (o ReadOptions) posOf(n *yaml.Node) diag.Pos {
	return diag.Pos{File: o.File, Line: n.Line, Column: n.Column}
}

func (m *meter) document(root *yaml.Node) *diag.Diagnostic {
	m.anchors = nil
	_, problem := m.measure(root, 0)
	return problem
}

// measure adds n, which depth containers enclose, to the totals, and returns how many levels it has.
func (m *meter) measure(n *yaml.Node, depth int) (height int, problem *diag.Diagnostic) {
	if n.Kind == yaml.AliasNode {
		return m.alias(n, depth)
	}
	if n.Anchor == "" {
		return m.content(n, depth)
	}
	if first := m.anchors[n.Anchor]; first != nil {
		return 0, diag.Errorf(m.posOf(n), "the anchor %s is already defined on line %d", m.show(n.Anchor), first.node.Line).
			WithHint("give each anchor its own name")
	}
	if m.anchors == nil {
		m.anchors = map[string]*anchored{}
	}
	a := &anchored{node: n}
	m.anchors[n.Anchor] = a
	m.open = append(m.open, n)
	values, text := m.values, m.text
	height, problem = m.content(n, depth)
	m.open = m.open[:len(m.open)-1]
	*a = anchored{n, true, m.values - values, m.text - text, height}
	return height, problem
}

func (m *meter) content(n *yaml.Node, depth int) (height int, problem *diag.Diagnostic) {
	m.values++
	if n.Kind == yaml.ScalarNode {
		m.text += len(n.Value)
		return 0, m.checkSize(n)
	}
	if depth >= MaxDepth {
		return 0, tooDeep(m.posOf(n), m.where())
	}
	for i, child := range n.Content {
		var below int
		switch {
		case n.Kind == yaml.SequenceNode:
			below, problem = m.measure(child, depth+1)
		case i%2 == 0:
			m.values-- // a key is not a value
			below, problem = m.measure(child, depth+1)
		default:
			below, problem = m.member(n.Content[i-1], child, depth)
		}
		if problem != nil {
			return 0, problem
		}
		height = max(height, below)
	}
	return height + 1, nil
}

func (m *meter) member(key, member *yaml.Node, depth int) (int, *diag.Diagnostic) {
	// What << brings becomes part of the mapping itself. Only aliases can chain that without end.
	lifted := 0
	if isMergeKey(key) && member.Kind == yaml.AliasNode {
		lifted = 1
	} else if isMergeKey(key) && member.Kind == yaml.SequenceNode {
		lifted = 2
	}
	m.keys = append(m.keys, key.Value)
	height, problem := m.measure(member, depth+1-lifted)
	m.keys = m.keys[:len(m.keys)-1]
	return height - lifted, problem
}

func (m *meter) alias(n *yaml.Node, depth int) (int, *diag.Diagnostic) {
	a := m.anchors[n.Value]
	switch {
	case a == nil:
		return 0, diag.Errorf(m.posOf(n), "the anchor %s belongs to an earlier document", m.show(n.Value)).
			WithHint("define it again in this document")
	case !a.measured:
		return 0, m.cycle(n)
	case depth+a.height > MaxDepth:
		return 0, tooDeep(m.posOf(n), m.where())
	}
	m.values += a.values
	m.text += a.text
	return a.height, m.checkSize(n)
}

func (m *meter) cycle(n *yaml.Node) *diag.Diagnostic {
	problem := diag.Errorf(m.posOf(n), "anchor cycle: the alias %s is inside its own anchor", m.show(n.Value)).
		WithHint("a value cannot hold itself: move the shared part to an anchor of its own")
	if m.Private {
		return problem
	}
	var chain []string
	for _, open := range m.open {
		if open == n.Alias || chain != nil {
			chain = append(chain, "&"+open.Anchor)
		}
	}
	return problem.WithDetail(strings.Join(append(chain, "*"+n.Value), " -> "))
}

func (m *meter) checkSize(n *yaml.Node) *diag.Diagnostic {
	const hint = "an alias counts as a full copy of its anchor: nest fewer of them"
	switch {
	case m.values > MaxValues:
		return diag.Errorf(m.posOf(n), "the file expands beyond the limit of %d million values%s", MaxValues/1_000_000, m.where()).WithHint(hint)
	case m.text > MaxTextBytes:
		return diag.Errorf(m.posOf(n), "the file expands beyond the limit of %d MiB of text%s", MaxTextBytes>>20, m.where()).WithHint(hint)
	}
	return nil
}

// where names the key being measured, by the start of its path.
func (m *meter) where() string {
	const shown = 6
	if len(m.keys) == 0 || m.Private {
		return ""
	}
	return " under the key " + m.show(strings.Join(m.keys[:min(shown, len(m.keys))], "."))
}

func tooDeep(pos diag.Pos, where string) *diag.Diagnostic {
	return diag.Errorf(pos, "nesting is deeper than the limit of %d levels%s", MaxDepth, where).
		WithHint("flatten the data")
}
