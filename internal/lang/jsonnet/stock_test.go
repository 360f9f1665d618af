package jsonnet

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	stock "github.com/google/go-jsonnet"
)

// agreesWithStock requires that both fail, or print the same. It reports whether they print.
func agreesWithStock(t *testing.T, g *Engine, source string) bool {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	got, err := g.EvaluateJSON(ctx, project{"main": source}.program())
	if errors.Is(err, context.DeadlineExceeded) || mentions(err, "nested more than", "would be", "would have", "has not ended", "too large to write") {
		return false // this may crash go-jsonnet
	}
	vm := stock.MakeVM()
	vm.Importer(&stock.MemoryImporter{})
	want, stockErr := vm.EvaluateAnonymousSnippet("/project/main", source)
	switch {
	case err == nil && mentions(stockErr, "INTERNAL ERROR", "Expected an integer", "should be an integer", "max stack frames"):
	case stockErr == nil && strings.Contains(source, "manifestYaml") && mentions(err, "a function cannot be written"):
	case (stockErr == nil) != (err == nil) || string(got) != want:
		t.Errorf("%s\nstock: %s %v\n ours: %s %v", source, want, stockErr, got, err)
	}
	return err == nil
}

func mentions(err error, phrases ...string) bool {
	for _, phrase := range phrases {
		if err != nil && strings.Contains(err.Error(), phrase) {
			return true
		}
	}
	return false
}

func TestGeneratedProgramsAgreeWithStock(t *testing.T) {
	const count = 2000
	var g Engine
	succeeded := 0
	for seed := uint64(0); seed < count && !t.Failed(); seed++ {
		if agreesWithStock(t, &g, newGenerator(seed).program()) {
			succeeded++
		}
	}
	if succeeded < count/3 || succeeded > count*9/10 {
		t.Errorf("%d of %d programs succeeded, so one outcome is hardly tested", succeeded, count)
	}
}

func FuzzGeneratedProgramAgreesWithStock(f *testing.F) {
	var g Engine
	f.Add(uint64(1 << 40))
	f.Fuzz(func(t *testing.T, seed uint64) { agreesWithStock(t, &g, newGenerator(seed).program()) })
}

// FuzzText looks for panics in both modes, and compares whatever go-jsonnet's parser takes as it is.
func FuzzText(f *testing.F) {
	var g Engine
	for seed := range uint64(20) {
		f.Add(newGenerator(seed).program())
	}
	f.Add("{a::-1, b: |||\n  x==-1\n|||, c: @'''', /* ' */ d: $.a==-1}")
	f.Fuzz(func(t *testing.T, source string) {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		p := project{"main": source}.program()
		p.Mode = CPP
		if _, err := g.Evaluate(ctx, p); errors.Is(err, context.DeadlineExceeded) {
			return
		}
		if _, err := stock.SnippetToAST("main", source); err == nil && CheckUTF8([]byte(source), "") == nil && !strings.Contains(source, "\r") {
			agreesWithStock(t, &g, source)
		}
	})
}
