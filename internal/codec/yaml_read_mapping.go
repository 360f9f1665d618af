package codec

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

func (r *yamlReader) mapping(i int) (value.Value, *diag.Diagnostic) {
	if tag := r.tagOf(i); tag != "" && tag != "!!map" {
		if problem := r.unknownTag(i); problem != nil {
			return value.Value{}, problem
		}
	}
	n := &r.nodes[i]
	own := mapBuilder{entries: make([]value.Entry, 0, n.size/2)}
	var merged mapBuilder
	for range n.size / 2 {
		var problem *diag.Diagnostic
		if !r.isMergeKey(r.next) {
			problem = r.entry(&own, n.brackets)
		} else {
			if r.Dialect == Kubectl { // to it, what << brings replaces the keys above
				merged.setAll(own.entries)
				own = mapBuilder{}
			}
			_, _ = r.value() // the key may have an anchor
			problem = r.merge(&merged)
		}
		if problem != nil {
			return value.Value{}, problem
		}
	}
	if merged.entries == nil {
		return value.NewMap(own.entries...), nil
	}
	merged.setAll(own.entries)
	return value.NewMap(merged.entries...), nil
}

func (r *yamlReader) entry(into *mapBuilder, inBrackets bool) *diag.Diagnostic {
	i := r.next
	if problem := r.checkKey(i, inBrackets); problem != nil {
		return problem
	}
	if inBrackets && r.swallowedColon(i) {
		r.nodes[i].size--
	}
	key, problem := r.value()
	if problem != nil {
		return problem
	}
	member, problem := r.value()
	if problem != nil {
		return problem
	}
	if earlier, repeated := into.set(value.Entry{Key: key, Value: member}); repeated {
		r.warnRepeated(key, earlier)
	}
	return nil
}

// swallowedColon reports whether key i is the a: of {a:, b: 1}. To yaml.v3 and kubectl that colon is text, and to PyYAML it is not.
func (r *yamlReader) swallowedColon(i int) bool {
	if r.Dialect == Kubectl || !r.isBare(i) || !r.isEmpty(i+1) {
		return false
	}
	key, empty := &r.nodes[i], &r.nodes[i+1]
	text := r.content(key)
	return strings.HasSuffix(text, ":") && empty.line == key.line && int(empty.column-key.column) == utf8.RuneCountInString(text)
}

// ErrRepeatedKey is the cause of the warning about a key that a mapping has twice.
var ErrRepeatedKey = errors.New("is written twice in one mapping, and the last one wins")

func (o ReadOptions) warnRepeated(key, earlier value.Value) {
	if o.Warn == nil {
		return
	}
	warning := diag.Errorf(key.Pos(), "the key %s %w", o.show(pyfmt.Str(key)), ErrRepeatedKey)
	warning.Severity = diag.Warning
	o.warn(warning.WithHint(fmt.Sprintf("remove this one or the one on line %d; their values are not merged", earlier.Pos().Line)))
}

func (r *yamlReader) checkKey(i int, inBrackets bool) *diag.Diagnostic {
	key := &r.nodes[i]
	if key.kind > aliasNode || key.kind == aliasNode && r.built[r.content(key)].Kind() >= value.List {
		return r.containerKey(key)
	}
	switch text := r.content(key); {
	case !r.isBare(i) || r.Dialect != PyYAML && !inBrackets:
	case !inBrackets && strings.HasPrefix(text, noBreakSpace):
		return noBreakError(r.posOf(key))
	case inBrackets && strings.HasPrefix(text, "<") && strings.Contains(text, ":") && strings.Contains(r.text, "?"+text):
		pos := r.posOf(key)
		pos.Column--
		r.warn(diag.Warningf(pos, "this ref tag is read as the key of a mapping").WithHint(bracketHint))
	}
	return nil
}

func (r *yamlReader) containerKey(key *node) *diag.Diagnostic {
	pos := r.posOf(key)
	line := []rune(lineAt(r.text, pos.Line))
	if pos.Column > 1 && pos.Column <= len(line) && key.kind == mappingNode {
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
func (r *yamlReader) merge(into *mapBuilder) *diag.Diagnostic {
	n := &r.nodes[r.next]
	v, problem := r.value()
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
		into.setAll(source.Entries())
	}
	return nil
}
