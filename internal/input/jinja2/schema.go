package jinja2

import (
	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/settings"
)

func fields() []schema.Field {
	return []schema.Field{
		schema.Word("output_type", schema.OrNull(settings.OutputType()), "plain"),
		schema.Flag("ignore_missing", true),
		schema.Flag("suffix_remove", false),
		schema.Word("suffix_stripped", schema.OrNull(schema.Text), ".j2"),
	}
}

// removedSuffix returns what a step takes off the end of its files' names, which may be nothing.
func removedSuffix(step settings.Step) string {
	if !step.Entry.Get("suffix_remove").Bool() {
		return ""
	}
	return step.Entry.Get("suffix_stripped").Text()
}
