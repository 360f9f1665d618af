package project_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/project"
)

// Each benchmark runs at a usual size and at ten times that, so that growth which is not linear shows.

const jsonnetStep = "kapitan: {compile: [{input_type: jsonnet, input_paths: [main.jsonnet], output_path: .}]}"

func atSizes(b *testing.B, usual int, files func(size int) map[string]string) {
	for _, size := range []int{usual, 10 * usual} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			dir := scratchProject(files(size))
			defer os.RemoveAll(dir)
			compileColdAndAgain(b, dir)
		})
	}
}

func compileColdAndAgain(b *testing.B, dir string) {
	p, err := project.Open(project.Options{Dir: dir})
	must(err)
	defer reportPeakHeap(b)()
	for b.Loop() {
		isolateCache(b)
		must(os.RemoveAll(filepath.Join(dir, "compiled")))
		for range 2 {
			if _, err := p.Compile(b.Context(), compile.Options{}); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// reportPeakHeap samples the live heap until the function that it returns is called.
func reportPeakHeap(b *testing.B) (stop func()) {
	done, peak := make(chan struct{}), make(chan uint64)
	go func() {
		live, most := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, uint64(0)
		for ticks := time.Tick(5 * time.Millisecond); ; {
			select {
			case <-ticks:
				metrics.Read(live)
				most = max(most, live[0].Value.Uint64())
			case <-done:
				peak <- most
				return
			}
		}
	}()
	return func() {
		close(done)
		b.ReportMetric(float64(<-peak)/1e6, "peak-MB")
	}
}

func withTargets(count int, files map[string]string) map[string]string {
	for i := range count {
		files[fmt.Sprintf("inventory/targets/t%d.yml", i)] = fmt.Sprintf("classes: [base]\nparameters: {n: %d}\nexports: {n: %d}", i, i)
	}
	return files
}

func BenchmarkTargetsShareManyReferences(b *testing.B) {
	var class strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&class, "  key%d: v${n}\n", i)
	}
	atSizes(b, 26, func(targets int) map[string]string {
		return withTargets(targets, map[string]string{
			"inventory/classes/base.yml": "parameters:\n  " + jsonnetStep + "\n" + class.String(), "main.jsonnet": "{o: {a: 1}}",
		})
	})
}

func BenchmarkEveryTargetReadsAllOthers(b *testing.B) {
	atSizes(b, 100, func(targets int) map[string]string {
		return withTargets(targets, map[string]string{
			"inventory/classes/base.yml": "parameters: {" + jsonnetStep + "}",
			"main.jsonnet": `local all = (import 'lib/kapitan.libjsonnet').inventory_global();
				{o: {sum: std.sum([all[name].parameters.n for name in std.objectFields(all)])}}`,
		})
	})
}

func BenchmarkEveryTargetHasAQuery(b *testing.B) {
	atSizes(b, 200, func(targets int) map[string]string {
		return withTargets(targets, map[string]string{
			"inventory/classes/base.yml": "parameters: {all: '$[ exports:n ]', " + jsonnetStep + "}", "main.jsonnet": "{o: {a: 1}}",
		})
	})
}

func BenchmarkCopiedFile(b *testing.B) {
	for _, megabytes := range []int64{100, 1000} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			dir := scratchProject(map[string]string{
				"inventory/targets/a.yml": "parameters: {kapitan: {compile: [{input_type: copy, input_paths: [large], output_path: .}]}}", "large": "",
			})
			defer os.RemoveAll(dir)
			must(os.Truncate(filepath.Join(dir, "large"), megabytes<<20))
			compileColdAndAgain(b, dir)
		})
	}
}
