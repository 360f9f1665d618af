package codec

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// ReadYAML reads one document with Kapitan's types. An empty text is null, and empty documents may follow.
// An alias shares its anchor's container, and the limits count the expanded size.
func ReadYAML(data []byte, o ReadOptions) (value.Value, error) {
	r, documents, err := newYAMLReader(data, o)
	if err != nil || len(documents) == 0 {
		return value.Value{}, err
	}
	for _, later := range documents[1:] {
		if root := later.Content[0]; root.Kind != yaml.ScalarNode || root.Value != "" || root.Style != 0 {
			return value.Value{}, o.fail(diag.Errorf(o.posOf(later), "a second document starts here, and the file may hold only one").
				WithHint("remove the --- line, or move what follows it to another file"))
		}
	}
	return r.document(documents[0])
}

// ReadYAMLStream reads every document as ReadYAML does. An empty one is null.
func ReadYAMLStream(data []byte, o ReadOptions) ([]value.Value, error) {
	r, documents, err := newYAMLReader(data, o)
	if err != nil {
		return nil, err
	}
	values := make([]value.Value, len(documents))
	for i, document := range documents {
		if values[i], err = r.document(document); err != nil {
			return nil, err
		}
	}
	return values, nil
}

type yamlReader struct {
	meter
	source string
	built  map[*yaml.Node]value.Value // by anchor
}

func newYAMLReader(data []byte, o ReadOptions) (*yamlReader, []*yaml.Node, error) {
	text := toUTF8(data)
	documents, failure := parse(text)
	if failure != nil {
		return nil, nil, o.fail(failure.explain(o))
	}
	return &yamlReader{meter: meter{ReadOptions: o}, source: text, built: map[*yaml.Node]value.Value{}}, documents, nil
}

func (r *yamlReader) document(document *yaml.Node) (value.Value, error) {
	root := document.Content[0]
	if problem := r.meter.document(root); problem != nil {
		return value.Value{}, r.fail(problem)
	}
	v, problem := r.value(root)
	if problem != nil {
		return value.Value{}, r.fail(problem)
	}
	return v, nil
}

func (r *yamlReader) value(n *yaml.Node) (v value.Value, problem *diag.Diagnostic) {
	switch n.Kind {
	case yaml.AliasNode:
		return r.built[n.Alias], nil
	case yaml.ScalarNode:
		v, problem = r.scalar(n)
	case yaml.SequenceNode:
		v, problem = r.sequence(n)
	default:
		v, problem = r.mapping(n)
	}
	v = v.WithPos(r.posOf(n))
	if n.Anchor != "" {
		r.built[n] = v
	}
	return v, problem
}

func (r *yamlReader) scalar(n *yaml.Node) (value.Value, *diag.Diagnostic) {
	kind, style := value.String, value.AnyStyle
	if n.Style == 0 {
		kind, style = plainKind(n.Value), value.Bare
		if problem := r.checkPlain(n); problem != nil {
			return value.Value{}, problem
		}
	} else if n.Style&yaml.TaggedStyle != 0 {
		var known bool
		if kind, known = taggedKind(n.Tag); !known {
			return value.Value{}, r.unknownTag(n)
		}
	}
	if r.AllText && kind != value.Null {
		kind = value.String
	}
	v, ok := parseScalar(kind, n.Value)
	if !ok {
		return v, diag.Errorf(r.posOf(n), "%s is not a valid %s", r.show(n.Value), kind).
			WithHint("if it is text, put it in quotes, without a tag")
	}
	return v.WithStyle(style), nil
}

func taggedKind(tag string) (value.Kind, bool) {
	kinds := [...]string{
		value.Null: "!!null", value.Bool: "!!bool", value.Int: "!!int", value.Float: "!!float",
		value.String: "!!str", value.Bytes: "!!binary", value.Timestamp: "!!timestamp",
	}
	i := slices.Index(kinds[:], tag)
	return value.Kind(i), i >= 0
}

func (r *yamlReader) unknownTag(n *yaml.Node) *diag.Diagnostic {
	return diag.Errorf(r.posOf(n), "unknown tag %s for this value", r.show(n.Tag)).
		WithHint("text that starts with ! needs quotes; the tags are !!str, !!int, !!float, !!bool, !!null, !!timestamp, !!binary and !!omap")
}

// checkPlain finds mistakes that happen to parse, as part of a plain scalar.
func (r *yamlReader) checkPlain(n *yaml.Node) *diag.Diagnostic {
	if n.Column == 1 && strings.HasPrefix(n.Value, conflictStart) && strings.Contains(r.source, "\n"+conflictEnd) {
		return conflictError(r.posOf(n))
	}
	if before, _, found := strings.Cut(n.Value, noBreakSpace); found && isStructure(before) {
		r.warn(diag.Warningf(r.posOf(n), "a no-break space (U+00A0) is not a space to YAML, so this is read as text").WithHint(noBreakHint))
	}
	return nil
}

// isStructure reports whether a space after this start of a plain scalar would have been part of YAML's syntax.
func isStructure(start string) bool {
	return start == "" || start == "-" || strings.HasSuffix(start, ":") && !strings.Contains(start, " ")
}

func (r *yamlReader) sequence(n *yaml.Node) (value.Value, *diag.Diagnostic) {
	pairs := n.Tag == "!!omap" || n.Tag == "!!pairs"
	if !pairs && n.Tag != "!!seq" {
		return value.Value{}, r.unknownTag(n)
	}
	items := make([]value.Value, len(n.Content))
	for i, child := range n.Content {
		item, problem := r.value(child)
		if problem != nil {
			return item, problem
		}
		if entries := item.Entries(); pairs && len(entries) == 1 {
			item = value.NewList(entries[0].Key, entries[0].Value).WithPosOf(item)
		} else if pairs {
			return item, diag.Errorf(r.posOf(child), "an item of %s must be a mapping with one key", n.Tag)
		}
		items[i] = item
	}
	return value.NewList(items...), nil
}

func isMergeKey(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!merge" }

func (r *yamlReader) mapping(n *yaml.Node) (value.Value, *diag.Diagnostic) {
	if n.Tag != "!!map" {
		return value.Value{}, r.unknownTag(n)
	}
	own := mapBuilder{entries: make([]value.Entry, 0, len(n.Content)/2)}
	var merged mapBuilder
	for pair := range slices.Chunk(n.Content, 2) {
		var problem *diag.Diagnostic
		if isMergeKey(pair[0]) {
			problem = r.merge(&merged, pair[1])
		} else {
			problem = r.entry(&own, n, pair[0], pair[1])
		}
		if problem != nil {
			return value.Value{}, problem
		}
	}
	if merged.entries == nil {
		return value.NewMap(own.entries...), nil
	}
	for _, entry := range own.entries {
		merged.set(entry)
	}
	return value.NewMap(merged.entries...), nil
}

func (r *yamlReader) entry(into *mapBuilder, mapping, keyNode, valueNode *yaml.Node) *diag.Diagnostic {
	if problem := r.checkKey(mapping, keyNode); problem != nil {
		return problem
	}
	key, problem := r.value(keyNode)
	if problem != nil {
		return problem
	}
	member, problem := r.value(valueNode)
	if problem != nil {
		return problem
	}
	if earlier, repeated := into.set(value.Entry{Key: key, Value: member}); repeated {
		r.warnRepeated(key, earlier)
	}
	return nil
}

func (o ReadOptions) warnRepeated(key, earlier value.Value) {
	o.warn(diag.Warningf(key.Pos(), "the key %s is written twice in one mapping, and the last one wins", o.show(pyfmt.Str(key))).
		WithHint(fmt.Sprintf("remove this one or the one on line %d; their values are not merged", earlier.Pos().Line)))
}

func (r *yamlReader) checkKey(mapping, key *yaml.Node) *diag.Diagnostic {
	inBrackets := mapping.Style&yaml.FlowStyle != 0
	switch {
	case key.Kind == yaml.AliasNode && key.Alias.Kind == yaml.ScalarNode:
	case key.Kind != yaml.ScalarNode:
		return r.containerKey(key)
	case key.Style != 0:
	case strings.HasPrefix(key.Value, noBreakSpace) && !inBrackets:
		return noBreakError(r.posOf(key))
	case inBrackets && strings.HasPrefix(key.Value, "<") && strings.Contains(key.Value, ":") && strings.Contains(r.source, "?"+key.Value):
		pos := r.posOf(key)
		pos.Column--
		r.warn(diag.Warningf(pos, "this ref tag is read as the key of a mapping").WithHint(bracketHint))
	}
	return nil
}

func (r *yamlReader) containerKey(key *yaml.Node) *diag.Diagnostic {
	pos := r.posOf(key)
	line := []rune(lineAt(r.source, pos.Line))
	if pos.Column > 1 && pos.Column <= len(line) && key.Kind == yaml.MappingNode {
		switch pos.Column--; line[pos.Column-1] {
		case '{':
			return templateError(pos)
		case '?':
			return bracketError(pos)
		}
	}
	return diag.Errorf(r.posOf(key), "a key cannot be a list or a mapping").WithHint("if it is text, put it in quotes")
}

// merge adds what << names. Of several mappings the first wins, so it is added last.
func (r *yamlReader) merge(into *mapBuilder, n *yaml.Node) *diag.Diagnostic {
	v, problem := r.value(n)
	if problem != nil {
		return problem
	}
	sources := []value.Value{v}
	if v.Kind() == value.List {
		sources = v.Items()
	}
	for _, source := range slices.Backward(sources) {
		if source.Kind() != value.Map {
			return diag.Errorf(r.posOf(n), "<< needs a mapping or a list of mappings, found: %s", source.Kind()).
				WithHint("write <<: *anchor, where the anchor is on a mapping")
		}
		into.entries = slices.Grow(into.entries, source.Len())
		for _, entry := range source.Entries() {
			into.set(entry)
		}
	}
	return nil
}
