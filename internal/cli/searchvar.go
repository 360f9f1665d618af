package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/inventory/reclass/catalog"
	"github.com/purser-dev/purser/internal/inventory/search"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

func searchvarCommand() command {
	return command{
		name: "searchvar", alias: "sv",
		summary:     "list the inventory files that set a key, as they are written",
		positionals: []string{"NAME"},
		examples:    []string{"purser searchvar app.replicas", "purser searchvar 'image*' -p"},
		flags: []flag{
			{name: "pretty-print", short: "p", usage: "print each value as YAML"},
			quotingFlag(), inventoryPathFlag(), verboseFlag(),
		},
		run: runSearchvar,
	}
}

type searchHit struct {
	path  string
	value value.Value
}

// runSearchvar prints what it finds even if some files do not parse, and then fails.
func runSearchvar(ctx context.Context, in *invocation) error {
	typedPath := in.String("inventory-path")
	folder, err := catalog.OpenFolder(catalog.Options{Path: typedPath})
	if err != nil {
		return err
	}
	sources, warnings, err := folder.ListAll()
	in.report(warnings...)
	errs := []error{err}
	var hits []searchHit
	for _, s := range sources {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		document, _, err := folder.ReadYAML(s.Path())
		errs = append(errs, err)
		if found := search.Find(document, in.Args().First()); !found.IsNull() {
			hits = append(hits, searchHit{strings.TrimSuffix(typedPath, "/") + "/" + s.Relative(), found})
		}
	}
	slices.SortFunc(hits, func(a, b searchHit) int { return strings.Compare(a.path, b.path) })
	_, err = in.Out.Write(in.formatHits(hits))
	return errors.Join(append(errs, err)...)
}

func (in *invocation) formatHits(hits []searchHit) (text []byte) {
	width := 0
	for _, hit := range hits {
		width = max(width, utf8.RuneCountInString(hit.path))
	}
	for _, hit := range hits {
		if !in.Bool("pretty-print") {
			text = fmt.Appendf(text, "%-*s   %s\n", width, hit.path, pyfmt.Str(hit.value))
			continue
		}
		text = fmt.Appendln(text, hit.path)
		for line := range bytes.Lines(codec.AppendYAML(nil, codec.YAMLStyle{FlatLists: true, Quoting: in.quoting()}, hit.value)) {
			text = fmt.Appendf(text, "     %s", line)
		}
		text = append(text, '\n')
	}
	return text
}
