package project_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/project"
)

// Each target reads in one way, so that a read which is not recorded leaves exactly that target stale.
func readers() map[string]string {
	return map[string]string{
		"class":    `kap.inventory().parameters.size`,
		"import":   `import 'outer.libsonnet'`,
		"text":     `importstr 'data/a.txt'`,
		"exists":   `kap.file_exists('data/b.txt').exists`,
		"listing":  `kap.dir_files_list('data')`,
		"contents": `kap.dir_files_read('data')`,
		"yaml":     `kap.yaml_load('data/c.yml')`,
		"other":    `kap.inventory('donor').parameters.gift`,
		"selected": `kap.inventory('donor').parameters.kapitan.target_full_path`,
		"names":    `std.objectFields(kap.inventory_global())`,
		"topic":    `kap.topics('gifts')`,
		"plain":    `'?{plain:word}'`,
		"secret":   `'?{base64:secret}'`,
		"env":      `'?{env:word}'`,
		"computed": `std.md5((import 'lib/purser.libsonnet').reveal('?{env:word}'))`,
		"template": `kap.jinja2_template('page.j2', {})`,
		"styles":   `{y: 'y', lines: 'a\nb', none: null, list: [{a: 1}]}`,
		"warning":  `{apiVersion: 'v1', kind: 'ConfigMap', data: {size: kap.inventory().parameters.size}}`,
	}
}

// An edit rewrites one file with one of a few contents of equal size. "" removes it.
type edit struct {
	file     string
	contents []string
}

func edits() []edit {
	step := func(fields string) string { return "parameters: {kapitan: {compile: [{" + fields + "}]}}" }
	const topics = "kapitan: {topics: {gifts: {consume: true}}}"
	return []edit{
		{"inventory/classes/base.yml", []string{
			"parameters: {size: 18, " + topics + "}", "parameters: {size: 022, " + topics + "}", "\nparameters: {size: 022, " + topics + "}",
			"parameters: {size: 19, " + topics + "}"}},
		{"inventory/targets/donor.yml", []string{
			"parameters: {gift: 1, kapitan: {topics: {gifts: {parameters: {a: 1}}}}}", "parameters: {gift: 2, kapitan: {topics: {gifts: {parameters: {a: 1}}}}}",
			"parameters: {gift: 1, kapitan: {topics: {gifts: {parameters: {a: 2}}}}}"}},
		{"inventory/targets/extra.yml", []string{"", step("input_type: copy, input_paths: [data], output_path: ."),
			step("input_type: copy, input_paths: [data], output_path: ../shared")}},
		{"inventory/targets/query.yml", []string{"parameters: {all: '$[ exports:gift ]', kapitan: {compile: [{input_type: jinja2, input_paths: [all.j2], output_path: .}]}}"}},
		{"all.j2", []string{"{{ inventory.parameters.all }}"}},
		{"inventory/targets/giver.yml", []string{"exports: {gift: 1}", "exports: {gift: 2}"}},
		{"inventory/targets/glob.yml", []string{step("input_type: jsonnet, input_paths: ['parts/*.jsonnet'], output_path: .")}},
		{"inventory/targets/jinja.yml", []string{step("input_type: jinja2, input_paths: [templates], output_path: '?{env:word}'")}},
		{"parts/a.jsonnet", []string{"{a: 1}", "{a: 2}", "{b: 1}"}},
		{"parts/b.jsonnet", []string{"", "{c: 1}", "{c: 2}"}},
		{"lib/parts/c.jsonnet", []string{"", "{d: 1}"}},
		{"lib/outer.libsonnet", []string{"[import 'inner.libsonnet']"}},
		{"lib/inner.libsonnet", []string{"1", "2"}},
		{"outer.libsonnet", []string{"", "3"}},
		{"vendor/outer.libsonnet", []string{"4", "5"}},
		{"data/a.txt", []string{"one", "two"}},
		{"data/b.txt", []string{"", "one", "two"}},
		{"data/c.yml", []string{"a: 1", "a: 2"}},
		{"page.j2", []string{"{% include 'footer.j2' %}"}},
		{"lib/footer.j2", []string{"one", "two"}},
		{"footer.j2", []string{"", "own"}},
		{"templates/a", []string{"{{ 'data/*.txt' | fileglob }}", "{{ inventory_global.donor.parameters.gift }}"}},
		{"templates/sub/b", []string{"", "{% include 'footer.j2' %}"}},
		{"refs/word", []string{"data: one", "data: two"}},
		{"refs/secret", []string{"data: b25l", "data: dHdv"}},
		{".env", []string{"", "KAPITAN_VAR_word=six", "KAPITAN_VAR_WORD=ten"}},
	}
}

// A twin is one of two equal projects: one is compiled with the cache, the other without.
type twin struct {
	t   *testing.T
	dir string
}

func (w twin) put(name, text string) {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	err := os.RemoveAll(path)
	if err == nil && text != "" {
		_ = os.MkdirAll(filepath.Dir(path), 0o755) // the write fails if this does
		if err = os.WriteFile(path, []byte(text), 0o644); err == nil {
			err = os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)) // times must not be what shows a change
		}
	}
	if err != nil {
		w.t.Fatal(err)
	}
}

// outcome compiles, and describes all that a user could see.
func (w twin) outcome(env map[string]string, options compile.Options) (text string, skipped int) {
	w.t.Helper()
	p, err := project.Open(project.Options{Dir: w.dir, LookupEnv: func(name string) (string, bool) {
		text, ok := env[name]
		return text, ok
	}})
	if err != nil {
		w.t.Fatal(err)
	}
	result, err := p.Compile(w.t.Context(), options)
	var b strings.Builder
	for _, d := range slices.Concat(result.Warnings, diag.All(err)) {
		fmt.Fprintln(&b, d.Severity, d.Error(), d.Detail, d.Targets)
	}
	fmt.Fprintln(&b, result.Changes)
	_ = fs.WalkDir(os.DirFS(w.dir), "compiled", func(name string, entry fs.DirEntry, err error) error {
		if err == nil {
			info, _ := entry.Info()
			data, _ := os.ReadFile(filepath.Join(w.dir, name))
			fmt.Fprintf(&b, "%s %v %q\n", name, info.Mode(), data)
		}
		return err
	})
	return b.String(), len(result.Skipped)
}

func TestOutputThatChangesAfterItsTargetWasSkippedIsWrittenAgain(t *testing.T) {
	isolateCache(t)
	w := twin{t, t.TempDir()}
	w.put("inventory/targets/app.yml", "parameters: {kapitan: {compile: [{input_type: copy, input_paths: [a], output_path: .}]}}")
	w.put("a", "one")
	w.outcome(nil, compile.Options{})
	got, _ := w.outcome(nil, compile.Options{OnTarget: func(p compile.Progress) {
		if p.Reason == "" {
			w.put("compiled/app/a", "two")
		}
	}})
	if !strings.HasPrefix(got, "[{app/a false }]") || !strings.Contains(got, `app/a -rw-r--r-- "one"`) {
		t.Errorf("the changes and the output are:\n%s", got)
	}
}

// A trial makes the same changes to both twins, and compares what they compile to.
type trial struct {
	*testing.T
	rng           *rand.Rand
	cached, plain twin
	targets       []string
	env           map[string]string
	options       compile.Options

	compiles, skipped int
}

func isolateCache(t testing.TB) {
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, t.TempDir())
	}
}

func newTrial(t *testing.T, source rand.Source) *trial {
	isolateCache(t)
	return &trial{T: t, rng: rand.New(source), cached: twin{t, t.TempDir()}, plain: twin{t, t.TempDir()}, env: map[string]string{}}
}

func (t *trial) shuffleAndCompare(changes []change) {
	t.rng.Shuffle(len(changes), func(i, j int) { changes[i], changes[j] = changes[j], changes[i] })
	for _, c := range changes {
		c.make()
		t.compare(c.name, t.options)
	}
}

func (t *trial) put(name, text string) {
	t.cached.put(name, text)
	t.plain.put(name, text)
}

func (t *trial) compare(did string, options compile.Options) {
	got, skipped := t.cached.outcome(t.env, options)
	options.NoCache = true
	if want, _ := t.plain.outcome(t.env, options); got != want {
		t.Fatalf("compile %d, after %s:\n%s\nwithout the cache:\n%s", t.compiles, did, got, want)
	}
	t.compiles++
	t.skipped += skipped
}

// Each pass makes every change once, in a random order, and no change is idle.
func TestSkippingEqualsNoCache(test *testing.T) {
	t := newTrial(test, rand.NewPCG(1, 7))
	t.targets = slices.Sorted(maps.Keys(readers()))
	for name, read := range readers() {
		t.put("inventory/targets/"+name+".yml", "classes: [base]\nparameters: {kapitan: {compile: [{input_type: jsonnet, input_paths: [read/"+name+".jsonnet], output_path: .}]}}")
		t.put("read/"+name+".jsonnet", "local kap = import 'lib/kapitan.libjsonnet'; {out: ["+read+"]}")
	}
	for _, e := range edits() {
		t.put(e.file, e.contents[0])
	}
	t.compare("nothing", t.options)
	changes := slices.Concat(t.fileChanges(edits()), t.modeAndEnvChanges(), t.optionChanges(), t.mishaps())
	for range 3 {
		t.shuffleAndCompare(changes)
	}
	if t.skipped < t.compiles*len(t.targets)/3 {
		t.Errorf("only %d targets were skipped in %d compiles", t.skipped, t.compiles)
	}
}

type change struct {
	name string
	make func()
}

// cycle returns a change that moves on to the next of the states each time. The first is the present one.
func cycle[T any](name string, set func(T), states ...T) change {
	at := 0
	return change{name, func() {
		at++
		set(states[at%len(states)])
	}}
}

func (t *trial) fileChanges(edits []edit) []change {
	var all []change
	for _, e := range edits {
		if len(e.contents) > 1 {
			all = append(all, cycle(e.file, func(text string) { t.put(e.file, text) }, e.contents...))
		}
	}
	return all
}

func (t *trial) modeAndEnvChanges() []change {
	var all []change
	for _, name := range []string{"data/a.txt", "templates/a"} {
		all = append(all, change{"chmod " + name, func() { t.flipMode(name) }})
	}
	for _, name := range []string{"KAPITAN_VAR_word", "KAPITAN_VAR_WORD"} {
		all = append(all, cycle(name, func(text string) {
			if t.env[name] = text; text == "" {
				delete(t.env, name)
			}
		}, "", name[len(name)-4:], "tan"))
	}
	return all
}

func (t *trial) flipMode(name string) {
	for _, w := range []twin{t.cached, t.plain} {
		if info, err := os.Stat(filepath.Join(w.dir, name)); err == nil {
			_ = os.Chmod(filepath.Join(w.dir, name), info.Mode()^0o111) // both fail or neither
		}
	}
}

func (t *trial) optionChanges() []change {
	o := &t.options
	flip := func(name string, option *bool) change { return change{name, func() { *option = !*option }} }
	return []change{
		flip("reveal", &o.Reveal), flip("reveal-env", &o.NoRevealEnv), flip("embed", &o.EmbedRefs),
		flip("quoting", &o.KapitanQuoting), flip("null", &o.NullAsEmpty),
		cycle("indent", func(n int) { o.Indent = n }, 2, 4, 3),
		cycle("multiline", func(style string) { o.MultilineStyle = style }, "literal", "folded"),
		cycle("search", func(paths []string) { o.SearchPaths = paths }, nil, []string{"vendor", ".", "lib"}),
	}
}

// mishaps tamper with the output, or compile in a way that publishes little or nothing.
func (t *trial) mishaps() []change {
	output := func(name string) string { return "compiled/" + t.targets[t.rng.IntN(len(t.targets))] + "/" + name }
	between := func(name string, vary func(*compile.Options)) change {
		return change{name, func() {
			options := t.options
			vary(&options)
			t.put("data/c.yml", fmt.Sprint("a: ", t.compiles))
			t.compare(name, options)
		}}
	}
	return []change{
		{"a removed output", func() { t.put(output("out.yaml"), "") }},
		{"a stray output", func() { t.put(output("stray"), "stray") }},
		{"an output's mode", func() { t.flipMode(output("out.yaml")) }},
		{"an edited output", func() {
			name := output("out.yaml")
			old, _ := os.ReadFile(filepath.Join(t.plain.dir, name)) // a missing one is removed again
			t.put(name, strings.Repeat("x", len(old)))
		}},
		between("a check", func(o *compile.Options) { o.Check = true }),
		between("a partial compile", func(o *compile.Options) { o.Targets = t.targets }),
		{"a failure", func() {
			t.put("data/c.yml", fmt.Sprint("a: ", t.compiles))
			t.put("inventory/targets/broken.yml", "classes: [absent]")
			t.compare("a broken target", t.options)
			t.put("inventory/targets/broken.yml", "")
		}},
	}
}
