package loader_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/pkg/diag"
)

// ladder returns parameters a0 to aN, last first. Each is step with PREVIOUS standing for a reference to the one before.
func ladder(first, step string, n int) string {
	lines := []string{"  a0: " + first + "\n"}
	for i := range n {
		lines = append(lines, fmt.Sprintf("  a%d: %s\n", i+1, strings.ReplaceAll(step, "PREVIOUS", fmt.Sprintf("${a%d}", i))))
	}
	slices.Reverse(lines)
	return "\n" + strings.Join(lines, "")
}

func TestLimits(t *testing.T) {
	const values, text, depth = "past the limit of 5 million values", "past the limit of 256 MiB of text", "past the limit of 1000 levels"
	tenTimes := "[" + strings.Repeat("'PREVIOUS', ", 10) + "]"
	copies := func(n int, of string) string { return "  copies: [" + strings.Repeat("'${"+of+"}', ", n) + "]\n" }
	megabyte := "\n  big: " + strings.Repeat("x", 1<<20) + "\n"
	aliases := "\n  v: 1\n  a0: &a0 ['${v}']\n"
	for i := range 19 {
		aliases += fmt.Sprintf("  a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	doubling, branching := ladder("[x]", "PREVIOUS", 80), ladder("{x: 1}", "{l: 'PREVIOUS', r: 'PREVIOUS'}", 40)
	run(t, []scenario{
		{name: "just enough values", files: "parameters:" + ladder("1", tenTimes, 6) + copies(3, "a6")},
		{name: "too many values", files: "parameters:" + ladder("1", tenTimes, 6) + copies(4, "a6"), wantError: "app.yml:9:\ncopies expands the target " + values},
		{name: "far too many values", files: "parameters:" + ladder("1", tenTimes, 40), wantError: "a7\n" + values},
		{name: "lists joined with themselves", files: over(doubling, doubling), wantError: "a22\n" + values},
		{name: "mappings merged with themselves", files: over(branching, branching), wantError: values},
		{name: "aliases that hold references", files: "parameters:" + aliases + "  out: ${a2}", want: "[[[1], [1]], [[1], [1]]]"},
		{name: "and one reference too many", files: "parameters:" + aliases + copies(2, "a19"), wantError: values},
		{name: "just enough text", files: "parameters:" + megabyte + copies(254, "big")},
		{name: "too much text", files: "parameters:" + megabyte + copies(256, "big"), wantError: text},
		{name: "one string that is too long", files: "parameters:" + megabyte + "  out: " + strings.Repeat("${big}", 257), wantError: "out expands the target " + text},
		{name: "the digits of huge integers are text", files: "parameters:" + ladder(strings.Repeat("9", 4000), tenTimes, 6), wantError: text},
		{name: "escapes count when a list is printed", files: "parameters:" + ladder(`"\0\0\0\0"`, "PREVIOUSPREVIOUS", 18) + copies(33, "a18") + "  out: x${copies}", wantError: "out expands the target " + text},
		{name: "just deep enough", files: "parameters:" + ladder("1", "{k: 'PREVIOUS'}", 998)},
		{name: "too deep", files: "parameters:" + ladder("1", "{k: 'PREVIOUS'}", 1001), wantError: depth},
		{name: "references nested too deep", files: "parameters:\n  out: " + strings.Repeat("${", 50_001), wantError: "app.yml:2:8\n50000 levels"},
		{name: "references nested deeply", files: "parameters:\n  a: a\n  out: " + strings.Repeat("${", 49_000) + "a" + strings.Repeat("}", 49_000), want: "'a'"},
		{name: "a long chain", files: "parameters:" + ladder("1", "PREVIOUS", 49_000) + "  out: ${a49000}", want: "1"},
		{name: "too long a chain", files: "parameters:" + ladder("1", "PREVIOUS", 50_001), wantError: "a50001 needs a chain of references past the limit"},
		{name: "nested references are links of a chain", files: "parameters:" + ladder("''", strings.Repeat("${e", 500)+"PREVIOUS"+strings.Repeat("}", 500), 101) + "  e: ''", wantError: "a101 needs a chain"},
		{name: "a long cycle is cut short", files: "parameters:" + ladder("${a500}", "PREVIOUS${a500}", 500), wantError: "a0 -> a500 -> a499\n(471 more) -> a0"},
	})
}

func TestAnExplanationIsBoundedByTheSizeOfItsValues(t *testing.T) {
	text := "parameters:" + ladder(strings.Repeat("x", 1<<20), "PREVIOUS", 300)
	explanation, err := open(t, parseFiles(text), loader.Options{}).Explain(t.Context(), "app", "a300")
	if err != nil {
		t.Fatal(err)
	}
	if !explanation.Truncated || len(explanation.Parameters) != 256 {
		t.Errorf("%d parameters of 1 MiB, truncated: %v", len(explanation.Parameters), explanation.Truncated)
	}
}

func TestALongChainOfClasses(t *testing.T) {
	const length = 2000
	files := map[string]string{"targets/app.yml": "classes: [c0]", fmt.Sprintf("classes/c%d.yml", length): "parameters: {out: deepest}"}
	for i := range length {
		files[fmt.Sprintf("classes/c%d.yml", i)] = fmt.Sprintf("classes: [c%d]", i+1)
	}
	if got := out(load(t, open(t, files, loader.Options{}), "app")); got != "'deepest'" {
		t.Errorf("out is %s", got)
	}
}

func TestALargeFileIsRefusedUnread(t *testing.T) {
	dir, files := write(t, parseFiles("")), &countingFiles{}
	if err := os.Truncate(filepath.Join(dir, "inventory/targets/app.yml"), 32<<20+1); err != nil {
		t.Fatal(err)
	}
	inv, err := loader.Open(loader.Options{Dir: dir, Files: files})
	if err == nil {
		_, err = inv.Load(t.Context(), "app")
	}
	checkPieces(t, "error", render(diag.All(err)), "targets/app.yml: error\n32 MiB")
	if files.read != nil {
		t.Errorf("%v was read", files.read)
	}
}
