package jinja_test

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/lang/jinja"
	"github.com/purser-dev/purser/internal/lang/jinja/jinjatest"
	"github.com/purser-dev/purser/internal/lang/jinja/py"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A fixture renders with the snippets' variables and templates.
type fixture struct {
	engine    *jinja.Engine
	vars      value.Value
	templates map[string][]byte
	untracked []string
}

func newFixture(t testing.TB) *fixture {
	f := &fixture{engine: jinja.NewEngine(), vars: jinjatest.Context(t), templates: map[string][]byte{}}
	files, _ := filepath.Glob("testdata/templates/*")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		f.templates[filepath.Base(file)] = text
	}
	return f
}

func (f *fixture) Load(name string) (jinja.Source, bool) {
	text, ok := f.templates[name]
	return jinja.Source{Name: name, Text: text}, ok
}

func (*fixture) Filter(string) jinja.Filter { return nil }
func (*fixture) FilterNames() []string      { return nil }
func (f *fixture) Untracked(what string)    { f.untracked = append(f.untracked, what) }

func (f *fixture) render(ctx context.Context, template string) (string, error) {
	return f.engine.Render(ctx, jinja.Source{Name: "main", Text: []byte(template)}, py.From(f.vars).(*py.Dict), f)
}

func TestSnippetsRenderAsInPython(t *testing.T) {
	f := newFixture(t)
	jinjatest.Compare(t, func(template string) (string, error) { return f.render(t.Context(), template) })
}

func TestRendersShareTemplatesButNoValues(t *testing.T) {
	f := newFixture(t)
	var renders sync.WaitGroup
	for range 8 {
		renders.Go(func() {
			got, err := f.render(t.Context(), "{% import 'lib' as l %}{% do l.seen.append(1), nums.append(4) %}{{ l.seen }}{{ nums }}")
			if want := "[1][3, 1, 2, 4]"; got != want {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		})
	}
	renders.Wait()
}

func TestChanceAndTheMachineAreReported(t *testing.T) {
	for template, want := range map[string]string{
		"{{ nums | random }}":                         "randomness",
		"{{ [nums] | map('random') | list }}":         "randomness",
		"{{ lipsum() }}":                              "randomness",
		"{{ moment.timestamp() }}":                    "the local time zone",
		"{{ zoned.timestamp() }}":                     "",
		"{% if nil %}{{ nums | random }}{% endif %}.": "",
	} {
		f := newFixture(t)
		if _, err := f.render(t.Context(), template); err != nil || strings.Join(f.untracked, ",") != want {
			t.Errorf("%s: got %q, %v; want %q", template, f.untracked, err, want)
		}
	}
}

func TestRawBlocksKeepAnyText(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(1, 2))
	pieces := []string{"{{", "}}", "{%", "%}", "{#", "#}", "-", "+", " ", "\n", "raw", "'", "\\", "é", "{"}
	for range 2000 {
		text := ""
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		if got, err := f.render(t.Context(), "{% raw %}"+text+"{%+ endraw %}"); got != text || err != nil {
			t.Fatalf("got %q, %v; want %q", got, err, text)
		}
	}
}

// FuzzRender requires that any text gives valid text or a diagnostic with a place, and never a panic.
func FuzzRender(fuzz *testing.F) {
	for _, snippet := range jinjatest.Snippets(fuzz) {
		fuzz.Add(snippet.Template)
	}
	f := newFixture(fuzz)
	fuzz.Fuzz(func(t *testing.T, template string) {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		f.untracked = nil
		text, err := f.render(ctx, template)
		if err != nil && ctx.Err() == nil && diag.All(err)[0].Pos.Line == 0 {
			t.Errorf("the error has no line: %v", err)
		}
		if !utf8.ValidString(text) {
			t.Errorf("the output is not UTF-8: %q", text)
		}
	})
}

func BenchmarkRender(b *testing.B) {
	f := newFixture(b)
	template := `{% from 'lib' import pair %}
{% for user in users | sort(attribute='name') if user.uid > 0 %}
- name: {{ user.name | lower }}-{{ loop.index }}
  home: {{ '/home/%s' % user.name }}
  city: {{ user.addr.city | default('none') | tojson }}
  {% for tag in user.tags %}
  {{ pair(tag, name) }}
  {% endfor %}
{% endfor %}`
	b.ReportAllocs()
	for b.Loop() {
		if _, err := f.render(b.Context(), template); err != nil {
			b.Fatal(err)
		}
	}
}
