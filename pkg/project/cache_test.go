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
		{"inventory/targets/glob.yml", []string{step("input_type: jsonnet, input_paths: ['parts/*.jsonnet'], output_path: .")}},
		{"inventory/targets/jinja.yml", []string{step("input_type: jinja2, input_paths: [templates], output_path: '?{env:word}'")}},
		{"parts/a.jsonnet", []string{"{a: 1}", "{a: 2}", "{b: 1}"}},
		{"parts/b.jsonnet", []string{"", "{c: 1}", "{c: 2}"}},
		{"lib/parts/c.jsonnet", []string{"", "{d: 1}"}},
		{"lib/outer.libsonnet", []string{"[import 'inner.libsonnet']"}},
		{"lib/inner.libsonnet", []string{"1", "2", "x"}},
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

func TestSkippingEqualsNoCache(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { editAtRandom(t, rand.New(rand.NewPCG(seed, 7))) })
	}
}

func editAtRandom(t *testing.T, rng *rand.Rand) {
	cached, plain := twin{t, t.TempDir()}, twin{t, t.TempDir()}
	put := func(name, text string) {
		cached.put(name, text)
		plain.put(name, text)
	}
	for name, read := range readers() {
		put("inventory/targets/"+name+".yml", "classes: [base]\nparameters: {kapitan: {compile: [{input_type: jsonnet, input_paths: [read/"+name+".jsonnet], output_path: .}]}}")
		put("read/"+name+".jsonnet", "local kap = import 'lib/kapitan.libjsonnet'; {out: ["+read+"]}")
	}
	for _, e := range edits() {
		put(e.file, e.contents[0])
	}
	targets := slices.Sorted(maps.Keys(readers()))
	env, options, skipped := map[string]string{}, compile.Options{}, 0
	const rounds = 120
	for round := range rounds {
		var did string
		switch output := "compiled/" + pick(rng, targets) + "/"; rng.IntN(10) {
		case 0:
			did = changeOption(rng, &options, targets)
		case 1:
			did = pick(rng, []string{"KAPITAN_VAR_word", "KAPITAN_VAR_WORD"})
			if env[did] = pick(rng, []string{"red", "tan", "unset"}); env[did] == "unset" {
				delete(env, did)
			}
		case 2:
			did = output + pick(rng, []string{"out.yaml", "stray"})
			old, _ := os.ReadFile(filepath.Join(plain.dir, did))
			put(did, pick(rng, []string{"", "stray", strings.Repeat("x", len(old))}))
		case 3:
			did = pick(rng, []string{output + "out.yaml", "data/a.txt", "templates/a"})
			mode := pick(rng, []fs.FileMode{0o644, 0o755})
			_, _ = os.Chmod(filepath.Join(cached.dir, did), mode), os.Chmod(filepath.Join(plain.dir, did), mode) // both fail or neither
		default:
			e := pick(rng, edits())
			did = e.file
			put(did, pick(rng, e.contents))
		}
		noCache := options
		noCache.NoCache = true
		got, n := cached.outcome(env, options)
		if want, _ := plain.outcome(env, noCache); got != want {
			t.Fatalf("round %d, after changing %s:\n%s\nwithout the cache:\n%s", round, did, got, want)
		}
		skipped += n
	}
	if skipped < rounds*len(targets)/3 {
		t.Errorf("only %d targets were skipped in %d rounds", skipped, rounds)
	}
}

func changeOption(rng *rand.Rand, o *compile.Options, targets []string) string {
	changes := map[string]func(){
		"reveal":     func() { o.Reveal = !o.Reveal },
		"reveal-env": func() { o.NoRevealEnv = !o.NoRevealEnv },
		"embed":      func() { o.EmbedRefs = !o.EmbedRefs },
		"quoting":    func() { o.KapitanQuoting = !o.KapitanQuoting },
		"null":       func() { o.NullAsEmpty = !o.NullAsEmpty },
		"indent":     func() { o.Indent = 2 + rng.IntN(3) },
		"multiline":  func() { o.MultilineStyle = pick(rng, []string{"literal", "folded"}) },
		"search":     func() { o.SearchPaths = pick(rng, [][]string{nil, {"vendor", ".", "lib"}}) },
		"selection":  func() { o.Targets = pick(rng, [][]string{nil, targets}) },
	}
	name := pick(rng, slices.Sorted(maps.Keys(changes)))
	changes[name]()
	return name
}

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }
