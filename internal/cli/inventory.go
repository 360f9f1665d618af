package cli

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/inventory/search"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/value"
)

// Under --flat, lines fold only after this column.
const flatWidth = 10000

func inventoryCommand() command {
	return command{
		name: "inventory", alias: "i",
		summary: "print targets with their classes merged and references resolved",
		examples: []string{
			"purser inventory -t prod",
			"purser inventory -t prod -p parameters.app.replicas",
			"purser inventory --topics ports",
		},
		flags: slices.Concat(
			[]flag{
				{name: "target-name", short: "t", kind: textFlag, meta: "NAME", usage: "only this target"},
				{name: "pattern", short: "p", kind: textFlag, meta: "A.B", usage: "only the value at this path; needs -t or --topics"},
				{name: "topics", kind: optionalTextFlag, meta: "NAME", lineOnly: true, usage: "print all topics, or this one, instead of targets"},
				{name: "flat", short: "F", usage: "join nested keys with dots"},
				{name: "indent", short: "i", kind: numberFlag, meta: "N", preset: preset("2"), usage: "spaces for each level"},
				{name: "multiline-string-style", short: "L", kind: textFlag, choices: multilineFlag().choices, usage: multilineFlag().usage},
				quotingFlag(),
			},
			inventoryFlags(),
		),
		run: runInventory,
	}
}

func runInventory(ctx context.Context, in *invocation) error {
	target, pattern := in.String("target-name"), in.String("pattern")
	if pattern != "" && target == "" && !in.given("topics") {
		return &usageError{message: "--pattern needs -t or --topics", hint: "name a target with -t, or search every file with `purser searchvar " + pattern + "`"}
	}
	inv, err := in.openInventory()
	if err != nil {
		return err
	}
	var shown value.Value
	switch {
	case in.given("topics"):
		shown, err = in.topics(ctx, inv)
	case target != "":
		shown, err = in.documents(ctx, inv, []string{target})
		shown = shown.Get(target)
	case in.Bool("flat") || len(inv.Names()) == 0:
		shown, err = in.documents(ctx, inv, inv.Names())
	default:
		return in.printAllTargets(ctx, inv)
	}
	if err != nil {
		return err
	}
	if pattern != "" {
		shown = search.Find(shown, pattern)
	}
	if in.Bool("flat") {
		shown = search.Flatten(shown)
	}
	_, err = in.Out.Write(codec.AppendYAML(nil, in.inventoryStyle(), shown))
	return err
}

func (in *invocation) inventoryStyle() codec.YAMLStyle {
	style := codec.YAMLStyle{Indent: in.Int("indent"), Quoting: in.quoting()}
	if multiline, ok := codec.ParseMultiline(in.String("multiline-string-style")); ok {
		style.Multiline = multiline
	}
	if in.Bool("flat") {
		style.FlatLists, style.Width = true, flatWidth
	}
	return style
}

// printAllTargets keeps each target as text, which is far smaller than its tree.
func (in *invocation) printAllTargets(ctx context.Context, inv *inventory.Inventory) error {
	style := in.inventoryStyle()
	texts, err := loadTargets(ctx, in, inv, inv.Names(), func(t *inventory.Target) []byte {
		return codec.AppendYAML(nil, style, value.NewMap(value.Field(t.Name, t.Document)))
	})
	for i := 0; i < len(texts) && err == nil; i++ {
		_, err = in.Out.Write(texts[i])
	}
	return err
}

func (in *invocation) documents(ctx context.Context, inv *inventory.Inventory, names []string) (value.Value, error) {
	entries, err := loadTargets(ctx, in, inv, names, func(t *inventory.Target) value.Entry { return value.Field(t.Name, t.Document) })
	return value.NewMap(entries...), err
}

func (in *invocation) topics(ctx context.Context, inv *inventory.Inventory) (value.Value, error) {
	targets, err := loadTargets(ctx, in, inv, inv.Names(), func(t *inventory.Target) *inventory.Target { return t })
	all, name := inventory.Topics(targets), in.String("topics")
	if name == "" {
		return all, err
	}
	if topic, ok := all.Lookup(name); ok {
		return topic, err
	}
	return value.NewMap(value.Field("parameters", value.NewMap(value.Field("targets", value.NewMap())))), err
}

// openInventory indexes the inventory, and reports what that finds.
func (in *invocation) openInventory() (*inventory.Inventory, error) {
	project, err := in.openProject()
	if err != nil {
		return nil, err
	}
	inv, err := project.Inventory()
	if err == nil {
		in.report(inv.Warnings()...)
	}
	return inv, err
}

func loadTargets[T any](ctx context.Context, in *invocation, inv *inventory.Inventory, names []string, keep func(*inventory.Target) T) ([]T, error) {
	return eachTarget(ctx, in, inv, names, func(name string) (kept T, warnings []*diag.Diagnostic, err error) {
		target, err := inv.Load(name)
		if err != nil {
			return kept, nil, err
		}
		return keep(target), target.Warnings, nil
	})
}

// eachTarget runs work for all names in parallel, and reports every warning and failure. There are no results if one fails.
func eachTarget[T any](ctx context.Context, in *invocation, inv *inventory.Inventory, names []string,
	work func(name string) (T, []*diag.Diagnostic, error),
) ([]T, error) {
	results, problems, known := make([]T, len(names)), make([][]*diag.Diagnostic, len(names)), inv.Names()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(names) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			result, warnings, err := work(names[i])
			results[i], problems[i] = result, diag.All(err)
			for _, warning := range warnings {
				problems[i] = append(problems[i], new(*warning))
			}
			if _, exists := slices.BinarySearch(known, names[i]); exists {
				for _, problem := range problems[i] {
					problem.Targets = names[i : i+1]
				}
			}
			return err
		})
	}
	failure := group.Wait()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	in.report(slices.Concat(problems...)...)
	if failure != nil {
		return nil, errReported
	}
	return results, nil
}
