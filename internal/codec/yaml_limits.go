package codec

import (
	"strings"

	"github.com/purser-dev/purser/pkg/diag"
)

// A meter checks anchors, and the size that a stream has once its aliases are expanded.
// It runs before any value is built, because building what << merges costs that much memory.
type meter struct {
	ReadOptions
	*outline
	next         int // the node to measure
	anchors      map[string]*anchored
	earlier      map[string]bool // the anchors of earlier documents
	open         []*anchored     // the anchors being measured, outermost first
	keys         []string        // the path to the node being measured
	values, text int
}

// anchored is an anchor and, once it has been measured, its expanded size.
type anchored struct {
	name                 string
	line                 uint32
	measured             bool
	values, text, height int
}

func (o ReadOptions) posOf(n *node) diag.Pos {
	return diag.Pos{File: o.File, Line: int(n.line), Column: int(n.column)}
}

// checkLimits measures every document.
func checkLimits(parsed *outline, o ReadOptions) *diag.Diagnostic {
	m := meter{ReadOptions: o, outline: parsed, anchors: map[string]*anchored{}, earlier: map[string]bool{}}
	for m.next < len(m.nodes) {
		m.next++
		if _, problem := m.measure(0); problem != nil {
			return problem
		}
		for name := range m.anchors {
			m.earlier[name] = true
		}
		clear(m.anchors)
	}
	return nil
}

// measure adds the next node, which depth containers enclose, to the totals, and returns how many levels it has.
func (m *meter) measure(depth int) (height int, problem *diag.Diagnostic) {
	n, name := &m.nodes[m.next], m.propertiesOf(m.next).anchor
	m.next++
	if n.kind == aliasNode {
		return m.alias(n, depth)
	}
	if name == "" {
		return m.body(n, depth)
	}
	if first := m.anchors[name]; first != nil && m.Dialect == PyYAML {
		return 0, diag.Errorf(m.posOf(n), "the anchor %s is already defined on line %d", m.show(name), first.line).
			WithHint("give each anchor its own name")
	}
	a := &anchored{name: name, line: n.line}
	m.anchors[name] = a
	m.open = append(m.open, a)
	values, text := m.values, m.text
	height, problem = m.body(n, depth)
	m.open = m.open[:len(m.open)-1]
	a.measured, a.values, a.text, a.height = true, m.values-values, m.text-text, height
	return height, problem
}

func (m *meter) body(n *node, depth int) (height int, problem *diag.Diagnostic) {
	m.values++
	if n.kind == scalarNode {
		m.text += int(n.size)
		return 0, m.checkSize(n)
	}
	if depth >= MaxDepth {
		return 0, tooDeep(m.posOf(n), m.where())
	}
	problem = m.checkSize(n)
	for i := 0; i < int(n.size) && problem == nil; i++ {
		var below int
		if n.kind == sequenceNode {
			below, problem = m.measure(depth + 1)
		} else {
			below, problem = m.entry(depth)
			i++
		}
		height = max(height, below)
	}
	return height + 1, problem
}

func (m *meter) entry(depth int) (int, *diag.Diagnostic) {
	key := m.next
	m.values-- // a key is not a value
	keyHeight, problem := m.measure(depth + 1)
	if problem != nil {
		return 0, problem
	}
	// What << brings becomes part of the mapping itself. Only aliases can chain that without end.
	lifted := 0
	if kind := m.nodes[m.next].kind; kind == aliasNode && m.isMergeKey(key) {
		lifted = 1
	} else if kind == sequenceNode && m.isMergeKey(key) {
		lifted = 2
	}
	var name string
	if m.nodes[key].kind <= aliasNode {
		name = m.content(&m.nodes[key])
	}
	m.keys = append(m.keys, name)
	height, problem := m.measure(depth + 1 - lifted)
	m.keys = m.keys[:len(m.keys)-1]
	return max(keyHeight, height-lifted), problem
}

func (m *meter) alias(n *node, depth int) (int, *diag.Diagnostic) {
	name := m.content(n)
	a := m.anchors[name]
	switch {
	case a == nil && m.earlier[name]:
		return 0, diag.Errorf(m.posOf(n), "the anchor %s belongs to an earlier document", m.show(name)).
			WithHint("define it again in this document")
	case a == nil:
		return 0, unknownAnchor(m.posOf(n), m.show(name))
	case !a.measured:
		return 0, m.cycle(n, a)
	case depth+a.height > MaxDepth:
		return 0, tooDeep(m.posOf(n), m.where())
	}
	m.values += a.values
	m.text += a.text
	return a.height, m.checkSize(n)
}

func (m *meter) cycle(n *node, a *anchored) *diag.Diagnostic {
	problem := diag.Errorf(m.posOf(n), "anchor cycle: the alias %s is inside its own anchor", m.show(a.name)).
		WithHint("a value cannot hold itself: move the shared part to an anchor of its own")
	if m.Private {
		return problem
	}
	var chain []string
	for _, open := range m.open {
		if open == a || chain != nil {
			chain = append(chain, "&"+open.name)
		}
	}
	return problem.WithDetail(strings.Join(append(chain, "*"+a.name), " -> "))
}

func (m *meter) checkSize(n *node) *diag.Diagnostic {
	if m.values <= MaxValues && m.text <= MaxTextBytes {
		return nil
	}
	hint := "split the data over several files"
	if len(m.anchors) > 0 {
		hint = "an alias counts as a full copy of its anchor: nest fewer of them"
	}
	if m.values > MaxValues {
		return diag.Errorf(m.posOf(n), "the file expands beyond the limit of %d million values%s", MaxValues/1_000_000, m.where()).WithHint(hint)
	}
	return diag.Errorf(m.posOf(n), "the file expands beyond the limit of %d MiB of text%s", MaxTextBytes>>20, m.where()).WithHint(hint)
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
