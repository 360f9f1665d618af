package helm

import (
	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/pkg/value"
)

func fields() []schema.Field {
	return []schema.Field{
		schema.Word("output_type", alwaysAuto, "auto"),
		schema.Flag("prune", false),
		schema.With("helm_params", schema.Mapping, value.NewMap()),
		schema.Table("helm_values"),
		schema.With("helm_values_files", schema.OrNull(schema.ListOf(schema.Text)), value.NewList()),
		schema.Maybe("helm_path", schema.Text),
		schema.Maybe("kube_version", schema.Text),
	}
}

func alwaysAuto(c *schema.Checker, name string, v value.Value) value.Value {
	return value.NewString("auto").WithPosOf(settings.OutputType()(c, name, v))
}

// chartSettings are a step's own keys.
type chartSettings struct {
	params, values, kubeVersion value.Value
	valuesFiles                 []string
	program                     string
}

func decode(entry value.Value) chartSettings {
	s := chartSettings{
		params: entry.Get("helm_params"), values: entry.Get("helm_values"),
		kubeVersion: entry.Get("kube_version"), program: entry.Get("helm_path").Text(),
	}
	for _, file := range entry.Get("helm_values_files").Items() {
		s.valuesFiles = append(s.valuesFiles, file.Text())
	}
	return s
}
