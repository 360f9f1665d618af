package jinja2_test

import (
	"context"
	"io/fs"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/jinja2"
	"github.com/purser-dev/purser/internal/input/pycode"
	"github.com/purser-dev/purser/internal/lang/jinja/jinjatest"
	"github.com/purser-dev/purser/pkg/value"
)

// host has one file, main. The scripts of cmd/purser try the input with the real host.
type host struct {
	input.Host
	template  string
	untracked []string
}

func (*host) Settings() input.Settings   { return input.Settings{} }
func (*host) Display(path string) string { return path }

func (h *host) ReadFile(path string) ([]byte, error) {
	if path != "main" {
		return nil, fs.ErrNotExist
	}
	return []byte(h.template), nil
}

func (h *host) Depend(reads ...input.Read) { h.untracked = append(h.untracked, reads[0].Name) }

func (*host) DumpYAML(_ context.Context, documents ...value.Value) string {
	return string(codec.AppendYAML(nil, codec.YAMLStyle{FlatLists: true, Quoting: codec.Kapitan, Anchors: true}, documents...))
}

func (h *host) render(t *testing.T, vars value.Value) (string, error) {
	return jinja2.New(&pycode.Runtime{}).Start(h).(input.Renderer).Render(t.Context(), input.Template{Path: "main", Vars: vars})
}

func TestFiltersWorkAsKapitans(t *testing.T) {
	vars := jinjatest.Context(t)
	jinjatest.Compare(t, func(template string) (string, error) { return (&host{template: template}).render(t, vars) })
}

func TestFiltersReportWhatCannotBeRecorded(t *testing.T) {
	for template, want := range map[string]string{
		"{{ '%Y' | strftime }}":            "the clock, the local time zone",
		"{{ '%Y' | strftime(0) }}":         "the local time zone",
		"{{ [1, 2] | shuffle }}":           "randomness",
		"{{ [1, 2] | shuffle(0) }}":        "randomness",
		"{{ [1, 2] | shuffle(1) }}":        "",
		"{{ '2024' | to_datetime('%Y') }}": "",
	} {
		h := &host{template: template}
		if _, err := h.render(t, value.NewMap()); err != nil || strings.Join(h.untracked, ", ") != want {
			t.Errorf("%s: got %q, %v; want %q", template, h.untracked, err, want)
		}
	}
}

func TestFilterErrorsNameTheCauseAndNotTheInput(t *testing.T) {
	vars := value.NewMap(value.Field("secret", value.NewString("hunter2")))
	for template, want := range map[string]string{
		"{{ secret | regex_search('(') }}":                         `main:1:13: cannot use the pattern "(": missing closing )`,
		"{{ secret | regex_search('(?<n>a)') }}":                   "(?P<name>...)",
		"{{ secret | regex_search('r*+') }}":                       "cannot use the pattern",
		"{{ (secret * 9) | regex_search('(\\\\w+)+\\\\d\\\\d') }}": "limit of 2s",
		"{{ secret | b64decode }}":                                 "padded base64",
		"{{ secret | to_datetime }}":                               "does not fit the time format",
		"{{ secret | to_datetime('%U') }}":                         `does not support "%U"`,
		"{{ secret | shuffle(1.5) }}":                              "as the seed",
		"{{ ([secret * 10**6] * 10**4) | yaml }}":                  "64 MiB",
		"{{ {'a': [[secret * 10**6]] * 10**4} | toml }}":           "64 MiB",
		"{{ secret | toml }}":                                      "main:1:13: TOML needs a mapping",
	} {
		_, err := (&host{template: template}).render(t, vars)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", template, err, want)
		}
	}
}
