package lsp

import (
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/purser-dev/purser/bench/fleet"
)

// BenchmarkFleet times requests as the editor sees them, each right after an edit of a class that all 2,000 targets use.
func BenchmarkFleet(b *testing.B) {
	const common = "classes/common.yml"
	defer debug.SetGCPercent(debug.SetGCPercent(200)) // about what the command chooses for a heap of this size
	e := connect(b)
	e.must(fleet.Write(e.dir, 2000, 1))
	e.initialize(object{})
	text := e.text(common)
	e.open(common)
	e.awaitDiagnostics()
	for _, c := range []struct{ name, method, piece string }{
		{"hover on a number", "hover", "c^pu: 100m"},
		{"hover on a text of each target's own", "hover", "name^space:"},
		{"hover on a mapping", "hover", "def^aults:"},
		{"definition", "definition", "${target_^name}"},
		{"completion of a parameter", "completion", "${^target_name}"},
		{"completion of a class", "completion", "[plat^form.dns"},
	} {
		b.Run(c.name, func(b *testing.B) {
			var slowest time.Duration
			partial := 0
			for i := 0; b.Loop(); i++ {
				start := time.Now()
				e.edit(common, fmt.Sprintf("%s  edit: %d\n", text, i))
				answer := string(ask[json.RawMessage](e, "textDocument/"+c.method, e.at(common, c.piece)))
				if slowest = max(slowest, time.Since(start)); len(answer) < 100 {
					b.Fatal(answer)
				}
				partial += strings.Count(answer, "still being worked out")
			}
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(slowest.Milliseconds()), "slowest-ms")
			b.ReportMetric(float64(partial)/float64(b.N), "partial/op")
			b.ReportMetric(float64(memory.HeapAlloc>>20), "live-MB")
		})
	}
}
