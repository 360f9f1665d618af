// Package jinjatest compares a renderer with the results that were recorded from Python's Jinja2.
// internal/lang/jinja/testdata/record.py describes the files and writes them.
package jinjatest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/value"
)

// A Snippet is a template and what Python made of it.
type Snippet struct {
	Place, Template string
	Output          string
	Fails           bool
}

// Snippets reads testdata/snippets.
func Snippets(t testing.TB) []Snippet {
	t.Helper()
	visible := strings.NewReplacer("⏎", "\n", "␍", "\r", "⇥", "\t")
	files, _ := filepath.Glob("testdata/snippets/*.txt") // the pattern is well formed
	var all []Snippet
	for _, file := range files {
		lines := strings.Split(string(read(t, file)), "\n")
		for i := 0; i+1 < len(lines); i += 2 {
			s := Snippet{Place: fmt.Sprintf("%s:%d", file, i+1), Template: visible.Replace(lines[i])}
			s.Fails = strings.HasPrefix(lines[i+1], "!! ")
			if !s.Fails && json.Unmarshal([]byte(strings.TrimPrefix(lines[i+1], "=> ")), &s.Output) != nil {
				t.Fatalf("%s has no recorded result", s.Place)
			}
			all = append(all, s)
		}
	}
	if len(all) == 0 {
		t.Fatal("there are no snippets")
	}
	return all
}

// Context reads the snippets' variables.
func Context(t testing.TB) value.Value {
	t.Helper()
	vars, err := codec.ReadYAML(read(t, "testdata/context.yml"), codec.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return vars
}

// Compare requires render to give Python's output for each snippet, and to fail where Python does.
func Compare(t *testing.T, render func(template string) (string, error)) {
	t.Helper()
	for _, s := range Snippets(t) {
		switch got, err := render(s.Template); {
		case s.Fails && err == nil:
			t.Errorf("%s: %s\n got %q\nwant an error", s.Place, s.Template, got)
		case !s.Fails && (err != nil || got != s.Output):
			t.Errorf("%s: %s\n got %q, %v\nwant %q", s.Place, s.Template, got, err, s.Output)
		}
	}
}

func read(t testing.TB, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
