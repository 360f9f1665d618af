package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/inventory"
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

// run prints what it finds even if some files do not parse, and then fails.
func (c *searchvarFlags) run(ctx context.Context, in *invocation) error {
	opened, err := in.openProject()
	if err != nil {
		return err
	}
	hits, warnings, searchErr := opened.Search(ctx, in.args[0])
	in.report(warnings...)
	for i := range hits {
		hits[i].Path = strings.TrimSuffix(c.project.InventoryPath, "/") + "/" + hits[i].Path
	}
	_, err = in.Out.Write(c.formatHits(hits))
	return errors.Join(searchErr, err)
}

func (c *searchvarFlags) formatHits(hits []inventory.Match) (text []byte) {
	width := 0
	for _, hit := range hits {
		width = max(width, utf8.RuneCountInString(hit.Path))
	}
	for _, hit := range hits {
		if !c.pretty {
			text = fmt.Appendf(text, "%-*s   %s\n", width, hit.Path, pyfmt.Str(hit.Value))
			continue
		}
		text = fmt.Appendln(text, hit.Path)
		for line := range bytes.Lines(codec.AppendYAML(nil, codec.YAMLStyle{FlatLists: true, Quoting: c.quoting()}, hit.Value)) {
			text = fmt.Appendf(text, "     %s", line)
		}
		text = append(text, '\n')
	}
	return text
}
