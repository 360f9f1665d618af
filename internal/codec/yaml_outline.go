package codec

import (
	"strings"

	"gopkg.in/yaml.v3"
)

// An outline is a parsed YAML stream: its nodes in the order of the text, each container before its members.
// A node takes an eighth of the memory of yaml.v3's, and holds no pointer for the collector to follow.
type outline struct {
	nodes      []node
	source     string
	decoded    strings.Builder    // the content of scalars that is not a piece of source
	properties map[int]properties // by the index of a marked node
}

type nodeKind uint8

const (
	documentNode nodeKind = iota
	scalarNode
	aliasNode
	sequenceNode
	mappingNode
)

type node struct {
	line, column uint32
	start        uint32 // of a scalar's content or an alias's name, in source followed by decoded
	size         uint32 // its length; of a container, the number of its items, or of its keys and values
	kind         nodeKind
	style        scalarStyle
	brackets     bool // a container in flow style
	marked       bool // it has properties
}

type properties struct{ anchor, tag string }

// content returns the content of a scalar, or the name of an alias.
func (o *outline) content(n *node) string {
	if start := int(n.start) - len(o.source); start >= 0 {
		return o.decoded.String()[start:][:n.size]
	}
	return o.source[n.start:][:n.size]
}

func (o *outline) propertiesOf(i int) properties {
	if !o.nodes[i].marked {
		return properties{}
	}
	return o.properties[i]
}

func (o *outline) mark(i int, p properties) {
	if p == (properties{}) {
		return
	}
	if o.properties == nil {
		o.properties = map[int]properties{}
	}
	o.nodes[i].marked, o.properties[i] = true, p
}

// decodedEnd returns the start that the next decoded content gets.
func (o *outline) decodedEnd() uint32 { return uint32(len(o.source) + o.decoded.Len()) }

// lastLine returns the line of the last node, or 1.
func (o *outline) lastLine() int {
	if o == nil || len(o.nodes) == 0 {
		return 1
	}
	return int(o.nodes[len(o.nodes)-1].line)
}

// members returns how many nodes stand directly below n.
func (n *node) members() int {
	if n.kind == scalarNode || n.kind == aliasNode {
		return 0
	}
	return int(n.size)
}

// after returns the index of the node that follows node i and all below it.
func (o *outline) after(i int) int {
	for left := 1; left > 0; i++ {
		left += o.nodes[i].members() - 1
	}
	return i
}

// isBare reports whether node i is a scalar whose type follows from its content.
func (o *outline) isBare(i int) bool {
	return o.nodes[i].kind == scalarNode && o.nodes[i].style == plainStyle && o.propertiesOf(i).tag == ""
}

func (o *outline) isEmpty(i int) bool { return o.isBare(i) && o.nodes[i].size == 0 }

func (o *outline) isMergeKey(i int) bool {
	n := &o.nodes[i]
	return n.size == 2 && o.isBare(i) && o.content(n) == "<<" || n.kind == scalarNode && o.propertiesOf(i).tag == "!!merge"
}

// add appends a tree of yaml.v3. restore gives the content of a scalar whose text was masked.
func (o *outline) add(from *yaml.Node, restore func(string, scalarStyle) string) {
	n := node{line: uint32(from.Line), column: uint32(from.Column), size: uint32(len(from.Content)), brackets: from.Style&yaml.FlowStyle != 0}
	switch from.Kind {
	case yaml.DocumentNode:
		n.kind = documentNode
	case yaml.SequenceNode:
		n.kind = sequenceNode
	case yaml.MappingNode:
		n.kind = mappingNode
	case yaml.AliasNode:
		n.kind = aliasNode
	case yaml.ScalarNode:
		n.kind, n.style = scalarNode, styleOfNode(from)
	}
	if from.Value != "" {
		content := restore(from.Value, n.style)
		n.start, n.size = o.decodedEnd(), uint32(len(content))
		o.decoded.WriteString(content)
	}
	o.nodes = append(o.nodes, n)
	p := properties{anchor: from.Anchor}
	if from.Style&yaml.TaggedStyle != 0 {
		p.tag = from.Tag
	}
	o.mark(len(o.nodes)-1, p)
	for _, member := range from.Content {
		o.add(member, restore)
	}
}

func styleOfNode(n *yaml.Node) scalarStyle {
	switch {
	case n.Style&yaml.SingleQuotedStyle != 0:
		return singleStyle
	case n.Style&yaml.DoubleQuotedStyle != 0:
		return doubleStyle
	case n.Style&yaml.LiteralStyle != 0:
		return literalStyle
	case n.Style&yaml.FoldedStyle != 0:
		return foldedStyle
	}
	return plainStyle
}
