package cli

import (
	"context"
	"slices"

	"github.com/purser-dev/purser/internal/cli/present"
	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/value"
)

// Under --flat, lines fold only after this column.
const flatWidth = 10000

type inventoryFlags struct {
	commonFlags
	target, pattern, topic, multiline string
	topicGiven, flat, json            bool
	indent                            int
}

func inventoryCommand() command {
	c := &inventoryFlags{}
	multiline := config.MultilineFlag(&c.multiline)
	multiline.Name, multiline.Preset = "multiline-string-style", nil
	return command{
		name: "inventory", alias: "i",
		summary: "print targets with their classes merged and references resolved",
		examples: []string{
			"purser inventory -t prod",
			"purser inventory -t prod -p parameters.app.replicas",
			"purser inventory -t prod --json",
			"purser inventory --topics ports",
		},
		flags: slices.Concat(
			[]config.Flag{
				{Name: "target-name", Short: "t", Into: config.Text(&c.target), Meta: "NAME", Usage: "only this target"},
				{Name: "pattern", Short: "p", Into: config.Text(&c.pattern), Meta: "A.B", Usage: "only the value at this path; needs -t or --topics"},
				{Name: "topics", Into: config.OptionalText(&c.topic), Given: &c.topicGiven, Meta: "NAME", LineOnly: true, Usage: "print all topics, or this one, instead of targets"},
				{Name: "flat", Short: "F", Into: config.Switch(&c.flat), Usage: "join nested keys with dots"},
				{Name: "indent", Short: "i", Into: config.Number(&c.indent), Meta: "N", Preset: config.Preset("2"), Usage: "spaces for each level"},
				multiline, jsonFlag(&c.json),
				c.quotingFlag(),
			},
			c.inventoryFlags(),
		),
		project: &c.project,
		run:     c.run,
	}
}

func (c *inventoryFlags) run(ctx context.Context, in *invocation) error {
	target, pattern := c.target, c.pattern
	if pattern != "" && target == "" && !c.topicGiven {
		return &config.UsageError{Message: "--pattern needs -t or --topics", Hint: "name a target with -t, or search every file with `purser searchvar " + pattern + "`"}
	}
	inv, err := in.openInventory()
	if err != nil {
		return err
	}
	var shown value.Value
	switch {
	case c.topicGiven:
		shown, err = c.topics(ctx, in, inv)
	case target != "":
		shown, err = in.documents(ctx, inv, []string{target})
		shown = shown.Get(target)
	case c.flat || c.json || len(inv.Names()) == 0:
		shown, err = in.documents(ctx, inv, inv.Names())
	default:
		return c.printAllTargets(ctx, in, inv)
	}
	if err != nil {
		return err
	}
	if pattern != "" {
		shown = inventory.Find(shown, pattern)
	}
	if c.flat {
		shown = inventory.Flatten(shown)
	}
	text, err := c.format(shown)
	if err == nil {
		_, err = in.Out.Write(text)
	}
	return err
}

func (c *inventoryFlags) format(shown value.Value) ([]byte, error) {
	if c.json {
		return present.Data(shown, codec.JSONStyle{Indent: c.indent})
	}
	return codec.AppendYAML(nil, c.style(), shown), nil
}

func (c *inventoryFlags) style() codec.YAMLStyle {
	style := codec.YAMLStyle{Indent: c.indent, Quoting: c.quoting()}
	if multiline, ok := codec.ParseMultiline(c.multiline); ok {
		style.Multiline = multiline
	}
	if c.flat {
		style.FlatLists, style.Width = true, flatWidth
	}
	return style
}

// printAllTargets keeps each target as text, which is far smaller than its tree.
func (c *inventoryFlags) printAllTargets(ctx context.Context, in *invocation, inv inventory.Inventory) error {
	style := c.style()
	texts, err := loadTargets(ctx, in, inv, inv.Names(), func(t *inventory.Target) []byte {
		return codec.AppendYAML(nil, style, value.NewMap(value.Field(t.Name, t.Document)))
	})
	for i := 0; i < len(texts) && err == nil; i++ {
		_, err = in.Out.Write(texts[i])
	}
	return err
}

func (in *invocation) documents(ctx context.Context, inv inventory.Inventory, names []string) (value.Value, error) {
	entries, err := loadTargets(ctx, in, inv, names, func(t *inventory.Target) value.Entry { return value.Field(t.Name, t.Document) })
	return value.NewMap(entries...), err
}

func (c *inventoryFlags) topics(ctx context.Context, in *invocation, inv inventory.Inventory) (value.Value, error) {
	all, warnings, err := inv.Topics(ctx)
	if err = in.reportLoading(ctx, warnings, err); c.topic == "" {
		return all, err
	}
	if topic, ok := all.Lookup(c.topic); ok {
		return topic, err
	}
	return value.NewMap(value.Field("parameters", value.NewMap(value.Field("targets", value.NewMap())))), err
}
