package loader_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	benchfleet "github.com/purser-dev/purser/bench/fleet"
	"github.com/purser-dev/purser/internal/inventory/backend"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/pkg/value"
)

var backends = []string{backend.Reclass, backend.OmegaConf}

// sharing returns targets that all include one class with that many references.
func sharing(targets, references int) map[string]string {
	var class strings.Builder
	class.WriteString("parameters:\n  domain: example.com\n  hosts:\n")
	for i := range references {
		fmt.Fprintf(&class, "    h%d: h%[1]d.${domain}\n", i)
	}
	files := map[string]string{"classes/hosts.yml": class.String()}
	for i := range targets {
		files[fmt.Sprintf("targets/t%d.yml", i)] = fmt.Sprintf("classes: [hosts]\nparameters: {number: %d}", i)
	}
	return files
}

func TestTargetsShareWhatResolvesAlike(t *testing.T) {
	files := sharing(2, 3)
	files["targets/other.yml"] = "classes: [hosts]\nparameters: {domain: other.org}"
	for _, backend := range backends {
		inv := open(t, files, loader.Options{Backend: backend})
		hosts := func(target string) value.Value { return load(t, inv, target).Document.Get("parameters").Get("hosts") }
		if first := hosts("t0"); !value.Same(first, hosts("t1")) || hosts("other").Get("h2").Text() != "h2.other.org" || first.Get("h2").Text() != "h2.example.com" {
			t.Errorf("%s: equal mappings are not shared, or different ones are", backend)
		}
	}
}

func loadAll(b *testing.B, o loader.Options) []*loader.Target {
	o.Types = builtinTypes(noVariables)
	inv, err := loader.Open(o)
	if err != nil {
		b.Fatal(err)
	}
	targets := make([]*loader.Target, len(inv.Names()))
	if _, err := inv.LoadEach(b.Context(), inv.Names(), func(i int, t *loader.Target) { targets[i] = t }); err != nil {
		b.Fatal(err)
	}
	return targets
}

// grow loads and keeps all targets of an inventory of the usual size, and of ten times that.
func grow(b *testing.B, backend string, usual int, files func(size int) map[string]string) {
	for _, size := range []int{usual, 10 * usual} {
		b.Run(fmt.Sprint(backend, "/", size), func(b *testing.B) {
			o := loader.Options{Dir: write(b, files(size)), Backend: backend}
			var kept []*loader.Target
			for b.Loop() {
				kept = loadAll(b, o)
			}
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			b.ReportMetric(float64(stats.HeapAlloc)/1e6, "MB-kept")
			runtime.KeepAlive(kept)
		})
	}
}

func BenchmarkSharedReferences(b *testing.B) {
	for _, backend := range backends {
		grow(b, backend, 20, func(targets int) map[string]string { return sharing(targets, 10_000) })
	}
}

func BenchmarkAQueryInEveryTarget(b *testing.B) {
	for name, query := range map[string]string{"all": "exports:host", "peers": "exports:host if exports:zone == self:zone"} {
		b.Run(name, func(b *testing.B) {
			grow(b, backend.Reclass, 200, func(targets int) map[string]string {
				files := map[string]string{}
				for i := range targets {
					files[fmt.Sprintf("targets/t%d.yml", i)] = fmt.Sprintf("exports: {host: h%d, zone: '${zone}'}\nparameters: {zone: z%d, out: '$[ %s ]'}", i, i/4, query)
				}
				return files
			})
		})
	}
}

func BenchmarkNestedReferences(b *testing.B) {
	for _, backend := range backends {
		grow(b, backend, 4000, func(depth int) map[string]string {
			return parseFiles("parameters:\n  a: a\n  out: " + strings.Repeat("${", depth) + "a" + strings.Repeat("}", depth))
		})
	}
}

func BenchmarkRepeatedKeys(b *testing.B) {
	grow(b, backend.Reclass, 2000, func(keys int) map[string]string {
		return parseFiles("parameters:\n" + strings.Repeat("  a: 1\n", keys))
	})
}

func BenchmarkFleet(b *testing.B) {
	for i, write := range []func(string, int, uint64) error{benchfleet.Write, benchfleet.WriteOmegaConf} {
		b.Run(backends[i], func(b *testing.B) {
			o := loader.Options{Dir: b.TempDir(), Backend: backends[i]}
			if err := write(o.Dir, 200, benchfleet.DefaultSeed); err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			for b.Loop() {
				loadAll(b, o)
			}
		})
	}
}
