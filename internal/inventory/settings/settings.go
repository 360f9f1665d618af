// Package settings checks a target's parameters.kapitan, fills in its defaults and decodes it.
package settings

import (
	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/pkg/value"
)

// Settings are a target's parameters.kapitan.
type Settings struct {
	Steps        []Step
	Labels       map[string]string
	Dependencies []Dependency
	Secrets      value.Value // each backend's settings by its type's name: as written, without what the document fills in
	Target       value.Value // vars.target: a string or null
	Topics       map[string]Topic
}

// A Topic is what a target does with one topic.
type Topic struct {
	Parameters value.Value // what it publishes; null if nothing
	Consume    bool
}

// HasLabels reports whether the target carries all of these.
func (s Settings) HasLabels(wanted map[string]string) bool {
	for key, want := range wanted {
		if have, ok := s.Labels[key]; !ok || have != want {
			return false
		}
	}
	return true
}

// A Step is one entry of kapitan.compile. A field that messages point at is a value.Value, for its position.
type Step struct {
	Type, Name  string
	InputPaths  []value.Value
	OutputPath  value.Value
	InputParams value.Value
	OutputType  string
	OnMissing   OnMissing

	Prune, ContinueOnError bool

	Entry value.Value // all of it, from which an input type decodes its own fields
}

// OnMissing is what a step does about an input path that matches nothing.
type OnMissing uint8

const (
	// FailMissing is ignore_missing: false.
	FailMissing OnMissing = iota
	// WarnMissing is an ignore_missing that is true only by its type's default.
	WarnMissing
	// IgnoreMissing is ignore_missing: true, written out.
	IgnoreMissing
)

// OutputType is the rule for a step's output_type.
func OutputType() schema.Rule { return schema.OneOf("json", "yaml", "yml", "plain", "toml", "auto") }

// stepFields are those of every input type.
func stepFields() []schema.Field {
	return []schema.Field{
		schema.Maybe("name", schema.Text),
		schema.Need("input_type", schema.Text),
		schema.Need("input_paths", schema.ListOf(schema.Text)),
		schema.Need("output_path", schema.Text),
		schema.With("input_params", schema.Mapping, value.NewMap()),
		schema.Flag("continue_on_compile_error", false),
		schema.Word("output_type", OutputType(), "yaml"),
		schema.Flag("ignore_missing", false),
		schema.Flag("prune", true),
	}
}

// Decode returns the settings in parameters, which a Schema has completed from written.
func Decode(parameters, written value.Value) Settings {
	kapitan := parameters.Get("kapitan")
	s := Settings{
		Labels:  map[string]string{},
		Secrets: written.Get("kapitan").Get("secrets"),
		Target:  kapitan.Get("vars").Get("target"),
		Topics:  map[string]Topic{},
	}
	for _, topic := range kapitan.Get("topics").Entries() {
		s.Topics[topic.Key.Text()] = Topic{topic.Value.Get("parameters"), topic.Value.Get("consume").Bool()}
	}
	for _, label := range kapitan.Get("labels").Entries() {
		s.Labels[label.Key.Text()] = label.Value.Text()
	}
	for _, entry := range kapitan.Get("dependencies").Items() {
		s.Dependencies = append(s.Dependencies, DecodeDependency(entry))
	}
	writtenSteps := written.Get("kapitan").Get("compile").Items()
	for i, entry := range kapitan.Get("compile").Items() {
		s.Steps = append(s.Steps, decodeStep(entry, writtenSteps[i]))
	}
	return s
}

func decodeStep(entry, written value.Value) Step {
	return Step{
		Type:            entry.Get("input_type").Text(),
		Name:            entry.Get("name").Text(),
		InputPaths:      entry.Get("input_paths").Items(),
		OutputPath:      entry.Get("output_path"),
		InputParams:     entry.Get("input_params"),
		OutputType:      entry.Get("output_type").Text(),
		Prune:           entry.Get("prune").Bool(),
		OnMissing:       decodeOnMissing(entry, written),
		ContinueOnError: entry.Get("continue_on_compile_error").Bool(),
		Entry:           entry,
	}
}

func decodeOnMissing(entry, written value.Value) OnMissing {
	const key = "ignore_missing"
	if !entry.Get(key).Bool() {
		return FailMissing
	}
	if _, isWritten := written.Lookup(key); isWritten {
		return IgnoreMissing
	}
	return WarnMissing
}
