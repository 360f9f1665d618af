package tool_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
	"sigs.k8s.io/yaml"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/input/tool"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/proc/proctest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// received is the test data as a program hands it back.
type received struct {
	Items []string
	Keys  map[string]string
}

func awkwardStrings(t *testing.T) []string {
	text, err := os.ReadFile("../../../cmd/purser/testdata/strings-that-must-stay-strings.json")
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	if err := json.Unmarshal(text, &all); err != nil {
		t.Fatal(err)
	}
	return all
}

func inputYAML(all []string) string {
	var items []value.Value
	var keys []value.Entry
	for i, s := range all {
		items = append(items, value.NewString(s).WithStyle(value.Bare))
		keys = append(keys, value.Field(s, value.NewString(strconv.Itoa(i))))
	}
	return string(tool.QuotedYAML(value.NewMap(value.Field("items", value.NewList(items...)), value.Field("keys", value.NewMap(keys...)))))
}

func TestProgramsReadTheStringsThatQuotedYAMLWrites(t *testing.T) {
	all := awkwardStrings(t)
	t.Run("helm", func(t *testing.T) {
		output := run(t, map[string]string{
			"Chart.yaml":       "{apiVersion: v2, name: echo, version: 1.0.0}",
			"templates/x.yaml": "data: {{ toJson .Values | b64enc }}",
			"input.yaml":       inputYAML(all),
		}, "helm", "template", "--values", "input.yaml", ".")
		var rendered struct{ Data []byte }
		if err := yaml.Unmarshal(output, &rendered); err != nil {
			t.Fatal(err)
		}
		compare(t, rendered.Data, all)
	})
	t.Run("cue", func(t *testing.T) {
		// CUE normalizes its labels, so two spellings of é are one key there.
		normal := slices.DeleteFunc(slices.Clone(all), func(s string) bool { return !norm.NFC.IsNormalString(s) })
		compare(t, run(t, map[string]string{"input.yaml": inputYAML(normal)}, "cue", "export", "input.yaml"), normal)
	})
}

func run(t *testing.T, files map[string]string, program string, args ...string) []byte {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	output, err := proc.Run(t.Context(), proc.Command{Program: proctest.Need(t, program), Args: args, Dir: dir})
	if err != nil {
		t.Fatalf("%v\n%s", err, diag.All(err)[0].Detail)
	}
	return output
}

func compare(t *testing.T, text []byte, want []string) {
	var got received
	if err := json.Unmarshal(text, &got); err != nil || len(got.Items) != len(want) {
		t.Fatalf("got %d of %d strings: %v", len(got.Items), len(want), err)
	}
	for i, s := range want {
		if got.Items[i] != s {
			t.Errorf("the string %q arrived as %q", s, got.Items[i])
		}
		if got.Keys[s] != strconv.Itoa(i) {
			t.Errorf("the key %q did not arrive", s)
		}
	}
}

func TestDocuments(t *testing.T) {
	documents, err := tool.Documents([]byte("---\n# Source: a\n---\na: 1\n---\n"), "the output", codec.Safe)
	if err != nil || len(documents) != 1 {
		t.Errorf("got %d documents: %v", len(documents), err)
	}
	_, err = tool.Documents([]byte("a: 1\nb: !odd x\n"), "the output", codec.Safe)
	if err == nil || !strings.HasPrefix(err.Error(), "cannot read line 2 of the output: ") {
		t.Errorf("got %v", err)
	}
}
