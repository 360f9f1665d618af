package helm

import (
	"context"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

// A merger gives one file of the actual render its tags back, wherever the marked render shows that a value is
// only printed. The rest was computed, and it notes from which values that may have been.
type merger struct {
	slots          []*slot
	toValue, toTag *strings.Replacer
	sources        map[input.Source]bool
	computed       map[bool]bool // whether anything was computed, by whether it is in a Secret
}

// merge returns the chart's files. following names those with a checksum of a stand-in.
func (c *chart) merge(ctx context.Context, marked, actual rendering, following map[string]bool) ([]manifest, error) {
	slots := c.slotsWith(func(s *slot) bool { return s.held || s.isRevealed() })
	m := merger{slots: slots, toValue: replacer(slots, (*slot).mark, (*slot).value), toTag: replacer(slots, (*slot).mark, (*slot).tag)}
	secretsReach, found := c.secretsReach(ctx), c.findValues(ctx, marked, actual)
	merged := make([]manifest, len(actual))
	for i, file := range actual {
		m.sources, m.computed = map[input.Source]bool{}, map[bool]bool{}
		text, err := found.settle(found.files[i])
		if err != nil {
			return nil, err
		}
		documents, err := c.documents(file.Name, []byte(text))
		if err != nil {
			return nil, err
		}
		pass := m
		for _, model := range found.models {
			markedText, _ := model.text(file.Name)
			models, _ := c.documents(file.Name, []byte(markedText)) // without them, all counts as computed
			documents = pass.value(value.NewList(models...), value.NewList(documents...), false).Items()
			// Only the first has every marker, and so shows what was computed.
			pass.sources, pass.computed = map[input.Source]bool{}, map[bool]bool{}
		}
		for _, s := range c.slotsWith((*slot).isRevealed) {
			mayReach := s.unmarked || s.held && following[file.Name] || len(m.computed) > 0
			if mayReach && (!s.Secret || secretsReach(file)) {
				inSecret := m.computed[true] && !s.unmarked || s.unmarked && slices.ContainsFunc(documents, func(d value.Value) bool {
					return codec.IsSecret(d) && holds(d, s.Text)
				})
				m.sources[input.Source{Tag: s.written, InSecret: inSecret}] = true
			}
		}
		merged[i] = manifest{file.Name, documents, slices.SortedFunc(maps.Keys(m.sources), func(a, b input.Source) int { return strings.Compare(a.Tag, b.Tag) })}
	}
	return merged, nil
}

// secretsReach returns a test of whether a file that computes may do so with a secret value.
// Beside an image tag, a password would otherwise make every such file secret. The test costs one more render.
func (c *chart) secretsReach(ctx context.Context) func(input.File) bool {
	secrets := c.slotsWith(func(s *slot) bool { return s.Secret })
	var without rendering
	tried := len(secrets) == len(c.slotsWith((*slot).isRevealed)) // then what differs is theirs
	return func(file input.File) bool {
		if !tried {
			tried = true
			var err error
			if without, err = c.run(ctx, except(secrets, (*slot).probe), ""); err != nil {
				without = nil
			}
		}
		text, found := without.text(file.Name)
		return !found || text != string(file.Data)
	}
}

// holds reports whether text is part of a scalar of v, also behind base64.
func holds(v value.Value, text string) bool {
	decoded, _ := codec.DecodeSecretEntry(v)
	return v.Kind() < value.List && (strings.Contains(textOfScalar(v), text) || strings.Contains(decoded, text)) ||
		slices.ContainsFunc(v.Items(), func(item value.Value) bool { return holds(item, text) }) ||
		slices.ContainsFunc(v.Entries(), func(e value.Entry) bool { return holds(e.Value, text) })
}

func textOfScalar(v value.Value) string {
	if spelling := v.Spelling(); spelling != "" {
		return spelling
	}
	return pyfmt.Str(v)
}

// value returns actual with its tags. model is what the marked render has in its place.
func (m *merger) value(model, actual value.Value, inSecret bool) value.Value {
	if inSecret = inSecret || codec.IsSecret(actual); actual.Kind() < value.List && model.Kind() < value.List {
		return m.scalar(model, actual, inSecret)
	}
	if model.Kind() != actual.Kind() || model.Len() != actual.Len() {
		m.computed[inSecret] = true
	}
	switch actual.Kind() {
	case value.List:
		items, models := slices.Clone(actual.Items()), model.Items()
		for i := range items {
			var itemModel value.Value
			if i < len(models) {
				itemModel = models[i]
			}
			items[i] = m.member("", itemModel, items[i], inSecret)
		}
		return value.NewList(items...)
	case value.Map:
		return m.mapping(model, actual, inSecret, false)
	}
	return m.scalar(value.Value{}, actual, inSecret)
}

func (m *merger) mapping(model, actual value.Value, inSecret, encoded bool) value.Value {
	models := make(map[string]value.Entry, model.Len())
	for _, e := range model.Entries() {
		models[m.toValue.Replace(textOfScalar(e.Key))] = e
	}
	entries := slices.Clone(actual.Entries())
	for i, e := range entries {
		entryModel := models[m.toValue.Replace(textOfScalar(e.Key))]
		entries[i].Key = m.key(entryModel.Key, e.Key, inSecret)
		switch {
		case encoded:
			entries[i].Value = m.secretEntry(e.Key.Text(), entryModel.Value, e.Value)
		case e.Key.Text() == "data" && e.Value.Kind() == value.Map && codec.IsSecret(actual):
			entries[i].Value = m.mapping(entryModel.Value, e.Value, true, true)
		default:
			entries[i].Value = m.member(e.Key.Text(), entryModel.Value, e.Value, inSecret)
		}
	}
	return value.NewMap(entries...)
}

var (
	numberOrBoolean = regexp.MustCompile(`^(true|false|0|-?[1-9][0-9]{0,17})$`)
	// The fields of Kubernetes that take no string, as far as their names show it.
	typedField = regexp.MustCompile(`(?i)(replicas|port|seconds|threshold|limit|utilization|percentage|available|surge|weight|priority|parallelism|` +
		`completions|runAs(User|Group|NonRoot)|fsGroup|defaultMode|enabled|suspend|paused|privileged|hostNetwork|readOnly)$`)
)

// member is value, but for a number or boolean that the chart prints bare where it asks for one, as in replicas.
func (m *merger) member(key string, model, actual value.Value, inSecret bool) value.Value {
	for _, s := range m.slots {
		if actual.Style() == value.Bare && actual.Text() == s.marker && numberOrBoolean.MatchString(s.Text) && (s.typed || typedField.MatchString(key)) {
			m.sources[input.Source{Tag: s.written, InSecret: inSecret}] = true
			return codec.AsKubectlReads(s.Text)
		}
	}
	return m.value(model, actual, inSecret)
}

// key is scalar for a key, in which only an env tag would be replaced again.
func (m *merger) key(model, actual value.Value, inSecret bool) value.Value {
	key := m.scalar(model, actual, inSecret)
	for _, s := range m.slots {
		if !s.Env && strings.Contains(key.Text(), s.written) {
			key = value.NewString(strings.ReplaceAll(key.Text(), s.written, s.Text))
			m.sources[input.Source{Tag: s.written, InSecret: inSecret}] = true
		}
	}
	return key
}

func (m *merger) scalar(model, actual value.Value, inSecret bool) value.Value {
	modelText, text := textOfScalar(model), textOfScalar(actual)
	switch {
	case modelText == text:
	case actual.Kind() == value.String && model.Kind() == value.String && m.toValue.Replace(modelText) == m.toValue.Replace(text):
		text = modelText
	default:
		m.explain(modelText, text, inSecret)
	}
	if tagged := m.toTag.Replace(text); tagged != textOfScalar(actual) {
		return value.NewString(tagged)
	}
	return actual
}

// explain notes why text is not its model: the chart has escaped the values that are marked there, or has computed.
func (m *merger) explain(model, text string, inSecret bool) {
	if withoutEscapes(m.toValue.Replace(model)) != withoutEscapes(m.toValue.Replace(text)) {
		m.computed[inSecret] = true
	}
	for _, s := range m.slots {
		if strings.Contains(model, s.marker) {
			m.sources[input.Source{Tag: s.written, InSecret: inSecret}] = true
		}
	}
}

var escapes = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&", `\`, "", `"`, "", "'", "", " ", "", "\n", "")

// withoutEscapes drops what quote, toYaml and toJson may add, which depends on the text and on its length.
func withoutEscapes(text string) string { return escapes.Replace(text) }

// secretEntry merges the content of a Secret's base64, which may be a file with values printed in it.
func (m *merger) secretEntry(name string, model, actual value.Value) value.Value {
	modelText, modelEncoded := codec.DecodeSecretEntry(model)
	decoded, encoded := codec.DecodeSecretEntry(actual)
	if !modelEncoded || !encoded || m.toTag.Replace(model.Text()) != model.Text() {
		return m.value(model, actual, true)
	}
	text := putMarkersBack(modelText, decoded, m.slots)
	if text != modelText && (m.toValue.Replace(modelText) == decoded || m.sameYAML(name, modelText, decoded)) {
		text = modelText
	}
	if text != modelText {
		m.explain(modelText, text, true)
	}
	if text = m.toTag.Replace(text); text == decoded {
		return actual
	}
	return value.NewString(base64.StdEncoding.EncodeToString([]byte(text)))
}

// sameYAML reports whether a YAML file differs from its model only in how the values are quoted.
func (m *merger) sameYAML(name, model, actual string) bool {
	read := func(text string) (string, bool) {
		documents, err := codec.ReadYAMLStream([]byte(text), codec.ReadOptions{Dialect: codec.Kubectl, AllText: true})
		return pyfmt.Str(value.NewList(documents...)), err == nil
	}
	// A value such as 6379 needs the chart's quotes, which its tag would not get.
	if !strings.HasSuffix(name, ".yaml") && !strings.HasSuffix(name, ".yml") || slices.ContainsFunc(m.slots, func(s *slot) bool {
		return codec.NeedsQuotes(s.Text) && strings.Contains(model, s.marker)
	}) {
		return false
	}
	want, modelReads := read(model)
	got, reads := read(actual)
	return modelReads && reads && m.toValue.Replace(want) == got
}
