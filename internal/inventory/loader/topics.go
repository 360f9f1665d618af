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
		for _, topic := range target.Settings.Topics.Entries() {
			if parameters := topic.Value.Get("parameters"); !parameters.IsNull() {
				published[topic.Key.Text()] = append(published[topic.Key.Text()], value.Field(target.Name, parameters))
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
