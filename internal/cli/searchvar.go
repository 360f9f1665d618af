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
	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/internal/inventory/reclass/catalog"
	"github.com/purser-dev/purser/internal/inventory/search"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

type searchvarFlags struct {
	commonFlags
	pretty bool
}

func searchvarCommand() command {
	c := &searchvarFlags{}
	return command{
		name: "searchvar", alias: "sv",
		summary:     "list the inventory files that set a key, as they are written",
		positionals: []string{"NAME"},
		examples:    []string{"purser searchvar app.replicas", "purser searchvar 'image*' -p"},
		flags: []config.Flag{
			{Name: "pretty-print", Short: "p", Into: config.Switch(&c.pretty), Usage: "print each value as YAML"},
			c.quotingFlag(), c.project.InventoryPathFlag(), config.VerboseFlag(&c.verbose),
		},
		project: &c.project,
		run:     c.run,
	}
}

type searchHit struct {
	path  string
	value value.Value
}

// run prints what it finds even if some files do not parse, and then fails.
func (c *searchvarFlags) run(ctx context.Context, in *invocation) error {
	typedPath := c.project.InventoryPath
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
		if found := search.Find(document, in.args[0]); !found.IsNull() {
			hits = append(hits, searchHit{strings.TrimSuffix(typedPath, "/") + "/" + s.Relative(), found})
		}
	}
	slices.SortFunc(hits, func(a, b searchHit) int { return strings.Compare(a.path, b.path) })
	_, err = in.Out.Write(c.formatHits(hits))
	return errors.Join(append(errs, err)...)
}

func (c *searchvarFlags) formatHits(hits []searchHit) (text []byte) {
	width := 0
	for _, hit := range hits {
		width = max(width, utf8.RuneCountInString(hit.path))
	}
	for _, hit := range hits {
		if !c.pretty {
			text = fmt.Appendf(text, "%-*s   %s\n", width, hit.path, pyfmt.Str(hit.value))
			continue
		}
		text = fmt.Appendln(text, hit.path)
		for line := range bytes.Lines(codec.AppendYAML(nil, codec.YAMLStyle{FlatLists: true, Quoting: c.quoting()}, hit.value)) {
			text = fmt.Appendf(text, "     %s", line)
		}
		text = append(text, '\n')
	}
	return text
}
