package jsonnet

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/purser-dev/purser/pkg/value"
)

func workOf(t *testing.T, source string) work {
	t.Helper()
	e := newEvaluation(t.Context(), new(Engine), project{"main": source}.program())
	if failed := catch(func() { e.main() }); failed != nil {
		t.Fatalf("%s: %v", source, failed.err)
	}
	return e.work
}

// growthOfWork returns by what factor the work of a loop grows when it has twice the steps.
func growthOfWork(t *testing.T, start, step string) float64 {
	t.Helper()
	const loop = "local long = std.range(1, %d), f(n, a) = if n == std.length(long) then 0 else f(n + 1, %s) tailstrict; f(0, %s)"
	return float64(workOf(t, fmt.Sprintf(loop, 1000, step, start))) / float64(workOf(t, fmt.Sprintf(loop, 500, step, start)))
}

func TestStepsThatGetSlowerCountMoreWork(t *testing.T) {
	const more = "'xxxxxxxxxxxxxxxx'"
	for start, steps := range map[string][]string{
		"[]": {
			"std.reverse(a) + [n]", "a[:n / 2] + [n] + a[n / 2:]", "[x for x in a] + [n]", "std.map(std.id, a) + [n]", "std.range(0, n)",
			"std.sort(a + [-n])", "std.setUnion(a, [n])", "if std.member(a, -1) then 0 else a + [n]", "if a == a then a + [n]",
			"if std.toString(a) != '' then a + [n]",
		},
		"''": {
			"if std.length(a) >= 0 then a + " + more, "if std.md5(a) != '' then a + " + more, "std.asciiUpper(a) + " + more,
			"std.repeat(" + more + ", n)",
		},
		"{k: 0}": {"if a.k == 0 then a + {x: n}", "if std.length(a) > 0 then a + {['' + n]: n}", "std.mergePatch(a, {['' + n]: n})"},
	} {
		for _, step := range steps {
			if growth := growthOfWork(t, start, step); growth < 3 {
				t.Errorf("%s: twice the steps count %.1f times the work", step, growth)
			}
		}
	}
}

func TestQuickStepsOnLargeValuesCountLittleWork(t *testing.T) {
	for start, steps := range map[string][]string{
		"[]":   {"a + [n]", "[n] + a", "[n] + a + [n]", "a + long[n:n + 1]", "if std.member(long, 1) then a + [long[n]]"},
		"long": {"a[1:]", "std.get({a: a}, 'a')"},
		"''":   {"a + 'xxxxxxxxxxxxxxxx'"},
		"{}":   {"a + {['' + n]: n}"},
		"std.repeat('some words, ', 9 * std.length(long))": {
			"if std.startsWith(a, 's') || std.endsWith(a, 's') then a[1:] else a[2:]", "std.lstripChars(a[1:], ' ')", "std.trim(a[1:])",
			"std.splitLimit(a, ',', 1)[1]", "std.splitLimitR(a, ',', 1)[0]",
		},
	} {
		for _, step := range steps {
			if growth := growthOfWork(t, start, step); growth > 2.5 {
				t.Errorf("%s: twice the steps count %.1f times the work", step, growth)
			}
		}
	}
}

func TestOnlyALongLoopIsHeldToTheLimitOfWork(t *testing.T) {
	// Each step counts the bytes of s, though it passes them quickly.
	const step = "local s = std.repeat('x', 4e6), step(n) = if std.findSubstr('y', s) == [] then n + 1; "
	const loop = step + "local f(n) = if n == %d then n else f(step(n)) tailstrict; f(0)"
	for _, source := range []string{fmt.Sprintf(loop, unmeteredCalls), step + "std.foldl(function(n, _) step(n), std.range(1, 2000), 0)"} {
		if done := workOf(t, source); done < 2*maxLoopWork {
			t.Errorf("%s counts only %d", source, done)
		}
	}
	_, err := new(Engine).Evaluate(t.Context(), project{"main": fmt.Sprintf(loop, -1)}.program())
	if !mentions(err, "has not ended after 1400 calls, and has used up its limit of work") || !strings.HasPrefix(err.Error(), "main:1:") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyWhatALoopKeepsCountsAsItsMemory(t *testing.T) {
	const loop = "local f(n, a) = local s = std.repeat('x', 1e6); if n == 600 || s == '' then n else f(n + 1, %s) tailstrict; f(0, [])"
	if got := evaluate(t, new(Engine), project{"main": fmt.Sprintf(loop, "s")}.program()); got != "600" {
		t.Errorf("got %s", got)
	}
	runtime.GC() // garbage from before a loop widens its limit
	_, err := new(Engine).Evaluate(t.Context(), project{"main": fmt.Sprintf(loop, "[a, s]")}.program())
	if !mentions(err, "and keeps more than 256 MB") || !strings.HasPrefix(err.Error(), "main:1:") {
		t.Errorf("got %v", err)
	}
}

func TestArraysThatShareABufferKeepTheirItems(t *testing.T) {
	const source = `local a = [0] + std.range(1, 300), b = [-1] + a, c = [-2] + a, d = b + [-3], e = a + [-4], f = [-5] + b[:280], g = [-6] + d;
		std.foldl(function(all, x) all + [std.length(x)], [a, b, c, d, e, f, g, f + [-7], g + [-8]], []) + [a, b, c, d, e, f, g]`
	if !agreesWithStock(t, new(Engine), source) {
		t.Error("it fails")
	}
}

func TestAFinishedStepKeepsWhatItsResultStillReads(t *testing.T) {
	for _, step := range []string{
		"a + [x * 2]", "a + [std.length(a)]", "local y = x + 1, z = y + 1; a + [z]", "local z = y + 1, y = x + 1; a + [z]",
		"local b = [y], y = x + std.length(a); a + b", "a + [{y: x}]", "a + [y + x for y in [1]]", "a + std.map(function(y) x, [1])",
		"local one(y) = [y]; a + one(x + 1)", "local one(y) = [y]; a + one(y=x + 1)", "local y = x, one(y) = [y]; a + one(y)",
		"a + [d]", "a + [std.get({}, 'k', x + 1)]", "a + [x + 1, 0][:1]", "a + std.objectValues({['k' + x]: x})",
	} {
		for _, loop := range []string{
			"std.foldl(step, [1, 2, 3], [])", "std.foldr(function(x, a) step(a, x), [1, 2, 3], [])", "f([], 0)",
		} {
			source := fmt.Sprintf("local step(a, x, d=7) = %[1]s, f(a, x, d=7) = if x == 3 then a else f((%[1]s), x + 1) tailstrict; %s", step, loop)
			if !agreesWithStock(t, new(Engine), source) {
				t.Errorf("%s fails", source)
			}
		}
	}
	const lazyDefault = "std.foldl(function(a, x, d=x + 1) a + [d], [1, 2], [])"
	if got := evaluate(t, new(Engine), project{"main": lazyDefault}.program()); got != "[2, 3]" {
		t.Errorf("got %s", got)
	}
}

func TestALoopDoesNotKeepItsEarlierRunningValues(t *testing.T) {
	const steps, allowed = 1500, 4 << 20 // they would take 18 MB or more
	for _, loop := range []string{
		"local f(n, a) = if n == last then a else local b = std.reverse(a); f(n + 1, b + [n * 2]) tailstrict; f(0, [])",
		"std.foldl(function(o, n) if std.objectHas(o, '' + n) then o else o + {['' + n]: n}, std.range(1, last), {})",
	} {
		var live []int64
		p := project{"main": fmt.Sprintf("local last = %d, probe = std.native('probe'), result = (%s); [probe(0), probe(std.length(result)), result]", steps, loop)}.program()
		p.Natives = []Native{{Name: "probe", Params: []string{"after"}, Call: func([]value.Value) (*Data, error) {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			live = append(live, int64(stats.HeapAlloc))
			return &Data{}, nil
		}}}
		if evaluate(t, new(Engine), p); live[1]-live[0] > allowed {
			t.Errorf("%s keeps %d bytes", loop, live[1]-live[0])
		}
	}
}

func TestLongTextIsWrittenWhole(t *testing.T) {
	for _, writer := range []string{"std.id", "std.toString", "std.manifestJson", "std.manifestYamlDoc", "std.manifestToml"} {
		source := fmt.Sprintf("local s = std.repeat('x', 999); %s({a: [s + i for i in std.range(1, %d)]})", writer, 3*pageBytes/1000)
		if !agreesWithStock(t, new(Engine), source) {
			t.Errorf("%s fails", writer)
		}
	}
}

func TestExtentCountsOnlyFieldsThatAreStillToCompute(t *testing.T) {
	e := newEvaluation(t.Context(), new(Engine), project{"main": "local o = {a: 1, b: self.a, c: [self.b]}; [o, o]"}.program())
	e.output.json(e.main(), printedLayout())
	if got, want := e.output.extent, (extent{parts: 10, levels: 2 + 6*2 + 2*3, computed: 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
