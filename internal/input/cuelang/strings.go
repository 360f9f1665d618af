package cuelang

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/pkg/value"
)

// keepStrings quotes the bare scalars in cue's YAML that would not be strings once their tags are revealed.
// In a template, `port: ?{env:port}` asks for a number. Here it is how cue writes a string.
func keepStrings(ctx context.Context, host input.Host, text string) (string, error) {
	if !strings.Contains(text, "?") {
		return text, nil
	}
	documents, err := codec.ReadYAMLStream([]byte(text), codec.ReadOptions{File: "cue's output", Dialect: codec.Kubectl})
	if err != nil {
		return text, nil // the output is cue's to judge; it is written as plain text
	}
	lines := codec.SplitLines(text)
	// From the end, so that the columns of the others stay true.
	for _, scalar := range slices.Backward(appendBare(nil, value.NewList(documents...))) {
		revealed, err := host.Reveal(ctx, scalar, input.AnyRef)
		if err != nil {
			return "", err
		}
		if revealed.Text() == scalar.Text() || !strings.ContainsAny(host.DumpYAML(ctx, revealed)[:1], `'"`) {
			continue
		}
		line := &lines[scalar.Pos().Line-1]
		before := string([]rune(*line)[:scalar.Pos().Column-1])
		if after, whole := strings.CutPrefix((*line)[len(before):], scalar.Text()); whole {
			*line = before + strconv.Quote(scalar.Text()) + after
		}
	}
	return strings.Join(lines, ""), nil
}

// appendBare collects, in file order, the unquoted keys and strings that may hold a tag.
func appendBare(found []value.Value, v value.Value) []value.Value {
	if v.Style() == value.Bare && strings.Contains(v.Text(), "?") {
		return append(found, v)
	}
	for _, item := range v.Items() {
		found = appendBare(found, item)
	}
	for _, entry := range v.Entries() {
		found = appendBare(appendBare(found, entry.Key), entry.Value)
	}
	return found
}
