package loader

import (
	"cmp"
	"maps"
	"slices"

	"github.com/purser-dev/purser/pkg/value"
)

// Topics gathers what targets publish under kapitan.topics.NAME.parameters,
// as {NAME: {parameters: {targets: {TARGET: value}}}}, sorted by both names.
func Topics(targets []*Target) value.Value {
	published := map[string][]value.Entry{}
	for _, target := range targets {
		for name, topic := range target.Settings.Topics {
			if !topic.Parameters.IsNull() {
				published[name] = append(published[name], value.Field(target.Name, topic.Parameters))
			}
		}
	}
	var topics []value.Entry
	for _, name := range slices.Sorted(maps.Keys(published)) {
		slices.SortFunc(published[name], func(a, b value.Entry) int { return cmp.Compare(a.Key.Text(), b.Key.Text()) })
		byTarget := value.NewMap(value.Field("targets", value.NewMap(published[name]...)))
		topics = append(topics, value.Field(name, value.NewMap(value.Field("parameters", byTarget))))
	}
	return value.NewMap(topics...)
}
