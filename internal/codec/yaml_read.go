package codec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// ReadYAML reads one document with Kapitan's types. An empty text is null, and empty documents may follow.
// An alias shares its anchor's container, and the limits count the expanded size.
func ReadYAML(data []byte, o ReadOptions) (value.Value, error) {
	r, err := openYAML(data, o)
	if err != nil || len(r.nodes) == 0 {
		return value.Value{}, err
	}
	for i := r.after(0); i < len(r.nodes); i += 2 {
		if !r.isEmpty(i + 1) {
			return value.Value{}, o.fail(diag.Errorf(o.posOf(&r.nodes[i]), "a second document starts here, and the file may hold only one").
				WithHint("remove the --- line, or move what follows it to another file"))
		}
	}
	return r.document()
}

// ReadYAMLStream reads every document as ReadYAML does. An empty one is null.
func ReadYAMLStream(data []byte, o ReadOptions) ([]value.Value, error) {
	r, err := openYAML(data, o)
	if err != nil {
		return nil, err
	}
	return r.documents()
}

// A yamlReader builds the values of an outline that is within the limits.
type yamlReader struct {
	ReadOptions
	*outline
	text     string
	origin   value.Value // has the file's name
	dropTags bool
	next     int                     // the node to build
	built    map[string]*value.Value // by anchor
	foreign  *diag.Diagnostic        // the first tag of this document that only kubectl accepts
}

func openYAML(data []byte, o ReadOptions) (*yamlReader, error) {
	text := string(files.Text(data))
	parsed, failure := parse(text)
	if failure != nil {
		return nil, o.fail(failure.explain(o))
	}
	if problem := checkLimits(parsed, o); problem != nil {
		return nil, o.fail(problem)
	}
	return newYAMLReader(parsed, text, o), nil
}

func newYAMLReader(parsed *outline, text string, o ReadOptions) *yamlReader {
	origin := value.Value{}.WithPos(diag.Pos{File: o.File})
	return &yamlReader{ReadOptions: o, outline: parsed, text: text, origin: origin, built: map[string]*value.Value{}}
}

func (r *yamlReader) documents() ([]value.Value, error) {
	all := []value.Value{}
	for r.next < len(r.nodes) {
		v, err := r.document()
		if err != nil {
			return nil, err
		}
		all = append(all, v)
	}
	return all, nil
}

func (r *yamlReader) document() (value.Value, error) {
	r.next++
	r.foreign = nil
	v, problem := r.value()
	// Where kubectl is not the reader, a tag has a meaning that would be lost.
	if problem == nil && v.Get("apiVersion").IsNull() {
		problem = r.foreign
	}
	if problem != nil {
		return value.Value{}, r.fail(problem)
	}
	return v, nil
}

func (r *yamlReader) place(v value.Value, n *node) value.Value {
	return v.WithPosIn(r.origin, int(n.line), int(n.column))
}

// value builds the next node.
func (r *yamlReader) value() (v value.Value, problem *diag.Diagnostic) {
	i, n := r.next, &r.nodes[r.next]
	r.next++
	var anchored *value.Value // an anchor that is defined again inside this node wins
	if name := r.propertiesOf(i).anchor; name != "" {
		anchored = new(value.Value)
		r.built[name] = anchored
	}
	switch n.kind {
	case aliasNode:
		return *r.built[r.content(n)], nil
	case scalarNode:
		v, problem = r.scalar(i)
	case sequenceNode:
		v, problem = r.sequence(i)
	default:
		v, problem = r.mapping(i)
	}
	if v = r.place(v, n); anchored != nil {
		*anchored = v
	}
	return v, problem
}

func (r *yamlReader) tagOf(i int) string {
	if r.dropTags {
		return ""
	}
	return r.propertiesOf(i).tag
}

func (r *yamlReader) scalar(i int) (value.Value, *diag.Diagnostic) {
	n := &r.nodes[i]
	text, tag := r.content(n), r.tagOf(i)
	if tag == "" && n.style == plainStyle {
		return r.plainScalar(n, text)
	}
	kind, known := taggedKind(cmp.Or(tag, "!!str"))
	switch {
	case !known:
		return value.NewString(text), r.unknownTag(i)
	case kind == value.Timestamp && r.Dialect == Kubectl:
		kind = value.String
	}
	return r.typed(n, kind, text)
}

func (r *yamlReader) typed(n *node, kind value.Kind, text string) (value.Value, *diag.Diagnostic) {
	if kind == value.String || r.AllText && kind != value.Null {
		return value.NewString(text), nil
	}
	v, ok := parseScalar(kind, text)
	if !ok {
		return v, diag.Errorf(r.posOf(n), "%s is not a valid %s", r.show(text), kind).
			WithHint("if it is text, put it in quotes, without a tag")
	}
	return v, nil
}

func (r *yamlReader) plainScalar(n *node, text string) (value.Value, *diag.Diagnostic) {
	if problem := r.checkPlain(n, text); problem != nil {
		return value.Value{}, problem
	}
	kind := plainKind(text)
	switch {
	case r.Dialect == Untyped:
		return value.NewString(text).WithStyle(value.Bare), nil
	case text == "=" || text == "<<":
		return value.NewString(text), nil // PyYAML cannot read these bare
	case kind != value.String && r.Dialect == Kubectl && !r.AllText:
		return forKubectl(text).WithStyle(value.Bare), nil
	}
	v, problem := r.typed(n, kind, text)
	if problem != nil && r.Dialect == LenientPyYAML {
		return value.NewString(text), nil
	}
	return v.WithStyle(value.Bare), problem
}

func taggedKind(tag string) (value.Kind, bool) {
	kinds := [...]string{
		value.Null: "!!null", value.Bool: "!!bool", value.Int: "!!int", value.Float: "!!float",
		value.String: "!!str", value.Bytes: "!!binary", value.Timestamp: "!!timestamp",
	}
	i := slices.Index(kinds[:], tag)
	return value.Kind(i), i >= 0
}

// unknownTag refuses the tag of node i, unless the document may be for kubectl, which ignores it.
func (r *yamlReader) unknownTag(i int) *diag.Diagnostic {
	problem := diag.Errorf(r.posOf(&r.nodes[i]), "unknown tag %s for this value", r.show(r.tagOf(i))).
		WithHint("text that starts with ! needs quotes; the tags are !!str, !!int, !!float, !!bool, !!null, !!timestamp, !!binary and !!omap")
	if r.Dialect == PyYAML {
		return problem
	}
	r.foreign = cmp.Or(r.foreign, problem)
	return nil
}

// checkPlain finds mistakes that happen to parse, as part of a plain scalar.
func (r *yamlReader) checkPlain(n *node, text string) *diag.Diagnostic {
	if n.column == 1 && strings.HasPrefix(text, conflictStart) && strings.Contains(r.text, "\n"+conflictEnd) {
		return conflictError(r.posOf(n))
	}
	if strings.IndexByte(text, noBreakSpace[0]) < 0 {
		return nil
	}
	if before, _, found := strings.Cut(text, noBreakSpace); found && isStructure(before) {
		r.warn(diag.Warningf(r.posOf(n), "a no-break space (U+00A0) is not a space to YAML, so this is read as text").WithHint(noBreakHint))
	}
	return nil
}

// isStructure reports whether a space after this start of a plain scalar would have been part of YAML's syntax.
func isStructure(start string) bool {
	return start == "" || start == "-" || strings.HasSuffix(start, ":") && !strings.Contains(start, " ")
}

func (r *yamlReader) sequence(i int) (value.Value, *diag.Diagnostic) {
	tag := r.tagOf(i)
	pairs := (tag == "!!omap" || tag == "!!pairs") && r.Dialect != Kubectl
	if !pairs && tag != "" && tag != "!!seq" {
		if problem := r.unknownTag(i); problem != nil {
			return value.Value{}, problem
		}
	}
	items := make([]value.Value, r.nodes[i].size)
	for at := range items {
		child := &r.nodes[r.next]
		item, problem := r.value()
		if problem != nil {
			return item, problem
		}
		if entries := item.Entries(); pairs && len(entries) == 1 {
			item = value.NewList(entries[0].Key, entries[0].Value).WithPosOf(item)
		} else if pairs {
			return item, diag.Errorf(r.posOf(child), "an item of %s must be a mapping with one key", tag)
		}
		items[at] = item
	}
	return value.NewList(items...), nil
}
