package loader_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/backend"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/pkg/diag"
)

func TestClasses(t *testing.T) {
	wildcards := loader.Options{ClassWildcards: true}
	run(t, []scenario{
		{
			name: "a name may need nested and replaced references",
			files: "classes: [a, b, 'stage.${pick}']\n-- classes/a.yml --\nparameters: {pick: [x], later: '${unset}'}\n" +
				"-- classes/b.yml --\nparameters: {~pick: '${${key}}', key: name, name: prod}\n-- classes/stage/prod.yml --\nparameters: {out: prod, unset: 1}",
			want: "'prod'",
		},
		{name: "an unresolvable name is never ignored", files: "classes: ['${x}']\n" + config + "ignore_class_notfound: true", wantError: "sees only the classes before it"},
		{name: "a cycle is printed", files: "classes: [b]\n-- classes/a.yml --\nclasses: [b]\n-- classes/b.yml --\nclasses: [a]", wantError: "a.yml:1:11: error: classes form a cycle: a -> b -> a\nb.yml:1:11: b includes a"},
		{name: "an ignored class warns", files: "classes: [x]\n" + config + "{ignore_class_notfound: true, ignore_class_notfound_regexp: x}", wantWarning: `no class "x", so it is skipped`},
		{name: "unless told not to", files: "classes: [x]\nparameters: {out: 1}\n" + config + "{ignore_class_notfound: true, ignore_class_notfound_warning: false}", want: "1"},
		{
			name: "a wildcard leaves out its own class", options: wildcards, want: "['b', 'all']",
			files: "classes: [a.all]\n-- classes/a/all.yml --\nclasses: [.*]\nparameters: {out: [all]}\n-- classes/a/b.yml --\nparameters: {out: [b]}",
		},
		{name: "an unmatched wildcard is named", options: wildcards, files: "classes: ['x*']", wantError: `app.yml:1:11: error: no class matches the pattern "x*"`},
		{name: "or skipped", options: wildcards, files: "classes: ['x*']\n" + config + "ignore_class_notfound: true", wantWarning: "which is skipped"},
		{name: "a mapping matches a top-level path without ./", files: config + "{class_mappings_match_path: true, class_mappings: ['app a']}\n-- classes/a.yml --\nparameters: {out: a}", want: "'a'"},
		{name: "a mapping is split as a shell does", files: config + `class_mappings: ['\* "a"', '/^(?P<n>a)(p)/ \\g<n>\\2']` + "\n-- classes/a.yml --\n-- classes/ap.yml --\nparameters: {out: ap}", want: "'ap'"},
		{name: "a mapping needs its closing slash", files: config + "class_mappings: ['/a b']", wantError: "reclass-config.yml:1:18: error: this class mapping"},
		{name: "a bad regexp is placed", files: config + "ignore_class_notfound_regexp: ['(?!a)']", wantError: "reclass-config.yml:1:32\nRE2"},
		{name: "an option of the wrong type", files: config + "allow_none_override: 'no'", wantError: `allow_none_override must be true or false, but is the string "no"`},
		{name: "no automatic parameters", files: "parameters: {out: '${_reclass_::none}'}\n" + config + "automatic_parameters: false", want: "'none'"},
		{name: "clashing targets are named", files: "-- targets/eu/app.yml --", wantError: "targets/eu/app.yml: error\nalso defined by inventory/targets/app.yml\n--compose-target-name"},
		{name: "an upper-case extension warns", files: "-- classes/a.YML --", wantWarning: "classes/a.YML: warning\nrename it to a.yml"},
		{name: "a repeated key warns", files: "parameters:\n  out: 1\n  out: 2", want: "2", wantWarning: "app.yml:3:3: warning"},
		{name: "an unknown top-level key warns", files: "parametres: {}", wantWarning: "app.yml:1:1: warning\n" + `did you mean "parameters"?`},
	})
}

func TestNames(t *testing.T) {
	for name, c := range map[string]struct{ files, want string }{
		"dot folders and leftovers are skipped": {"-- targets/.old/a.yml --\n-- targets/CVS/b.yml --\n-- targets/.#app.yml --\n-- targets/._app.yml --\n-- targets/app.yml~ --", "app"},
		"composed by the inventory alone":       {config + "compose_node_name: true\n-- targets/_x/a.yml --\n-- targets/eu/init.yml --", "_x.a app eu.init"},
		"another folder of targets":             {config + "nodes_uri: nodes\n-- nodes/web.yaml --", "web"},
	} {
		t.Run(name, func(t *testing.T) {
			inv := open(t, parseFiles(c.files), loader.Options{})
			if got := strings.Join(inv.Names(), " "); got != c.want || inv.Warnings() != nil {
				t.Errorf("the targets are %q, want %q; warnings: %v", got, c.want, inv.Warnings())
			}
			for _, name := range inv.Names() {
				load(t, inv, name)
			}
		})
	}
}

func TestLinks(t *testing.T) {
	dir := write(t, parseFiles("-- classes/base.yml --\n-- ../more/web.yml --\nclasses: ['vendor.*']\n-- ../library/a.yml --\nparameters: {out: a}"))
	symlink(t, "../../more", dir, "targets/linked")
	symlink(t, "../../library", dir, "classes/vendor")
	symlink(t, ".", dir, "classes/loop")
	symlink(t, "nowhere", dir, "targets/broken.yml")
	inv, err := loader.Open(loader.Options{Dir: dir, ClassWildcards: true})
	if err != nil {
		t.Fatal(err)
	}
	web := load(t, inv, "web")
	if out(web) != "'a'" || !web.DependsOn(filepath.Join(dir, "library/a.yml")) || !web.DependsOn(filepath.Join(dir, "inventory/classes/vendor")) {
		t.Errorf("web does not read the linked class: out is %s", out(web))
	}
	_, err = inv.Load(t.Context(), "broken")
	if err == nil || !strings.Contains(err.Error(), "targets/broken.yml: cannot read") {
		t.Errorf("a broken link gives %v", err)
	}
}

func TestDependsOn(t *testing.T) {
	dir := write(t, parseFiles(`classes: [used, optional, 'addon.*']
-- targets/asks.yml --
parameters: {q: '$[ exports:x ]'}
-- classes/used.yml --
-- classes/unused.yml --
-- classes/addon/a.yml --
`+config+"ignore_class_notfound: true"))
	inv, err := loader.Open(loader.Options{Dir: dir, ClassWildcards: true})
	if err != nil {
		t.Fatal(err)
	}
	app, asks := load(t, inv, "app"), load(t, inv, "asks")
	for path, want := range map[string][2]bool{
		"reclass-config.yml": {true, true}, "targets/app.yml": {true, true}, "targets/eu/app.yaml": {false, true},
		"classes/used.yml": {true, true}, "classes/optional/init.yml": {true, true}, "classes/optional.yaml": {true, true},
		"classes/addon/new.yml": {true, true}, "classes/unused.yml": {false, true}, "targets/new.yml": {false, true},
		"classes/optional": {true, true}, "classes/addon/gone": {true, true}, "classes/other": {false, true}, "targets/eu": {false, true},
		"README.md": {false, false}, "../used.yml": {false, false},
	} {
		full := filepath.Join(dir, "inventory", path)
		if got := [2]bool{app.DependsOn(full), asks.DependsOn(full)}; got != want {
			t.Errorf("app and asks depend on %s: %v, want %v", path, got, want)
		}
	}
}

func TestDependsOnLooksBehindLinks(t *testing.T) {
	dir := write(t, parseFiles(`classes: [base, 'vendor.*']
-- ../shared/base.yml --
-- ../shared/unused.yml --
-- ../module/classes/a.yml --
-- ../settings.yml --
`))
	symlink(t, "../shared", dir, "classes")
	symlink(t, "../module/classes", dir, "classes/vendor")
	symlink(t, "../settings.yml", dir, "reclass-config.yml")
	inv, err := loader.Open(loader.Options{Dir: dir, ClassWildcards: true})
	if err != nil {
		t.Fatal(err)
	}
	app := load(t, inv, "app")
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{
		"shared/base.yml": true, "settings.yml": true, "module": true, "module/classes/removed.yml": true,
		"shared/unused.yml": false, "module/README.md": false,
	} {
		if got := app.DependsOn(filepath.Join(dir, path)); got != want {
			t.Errorf("app depends on %s: %v, want %v", path, got, want)
		}
	}
}

// countingFiles notes the name of each YAML file that is read or examined.
type countingFiles struct {
	files.Disk
	mu          sync.Mutex
	read, stats []string
}

func (c *countingFiles) note(list *[]string, path string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if name, ok := strings.CutSuffix(filepath.Base(path), ".yml"); ok && name != "reclass-config" {
		*list = append(*list, name)
	}
}

func (c *countingFiles) ReadFile(path string) ([]byte, error) {
	c.note(&c.read, path)
	return os.ReadFile(path)
}

func (c *countingFiles) Stat(path string) (fs.FileInfo, error) {
	c.note(&c.stats, path)
	return os.Stat(path)
}

func TestOnlyWhatIsNeededIsRead(t *testing.T) {
	files := &countingFiles{}
	inv := open(t, parseFiles("classes: [base]\n-- targets/twin.yml --\nclasses: [base]\n-- targets/other.yml --\n-- classes/base.yml --\n-- classes/unused.yml --"), loader.Options{Files: files})
	if files.stats != nil {
		t.Errorf("Open examined %v", files.stats)
	}
	load(t, inv, "app")
	load(t, inv, "twin")
	if want := []string{"app", "base", "twin"}; !slices.Equal(files.read, want) {
		t.Errorf("read %v, want %v", files.read, want)
	}
}

func TestConcurrentQueriesResolveExportsOnce(t *testing.T) {
	const targets = 20
	files := &countingFiles{}
	inv := open(t, fleet(targets, "stage.prod", "out: '$[ exports:domain if exports:domain == self:domain ]'"), loader.Options{Files: files})
	var group sync.WaitGroup
	for _, name := range inv.Names() {
		group.Go(func() {
			target, err := inv.Load(t.Context(), name)
			if want := "{'" + name + "': '" + name + ".prod.example'}"; err != nil || out(target) != want {
				t.Errorf("%s does not get %s: %v", name, want, err)
			}
		})
	}
	group.Wait()
	if reads := len(slices.DeleteFunc(files.read, func(name string) bool { return name[0] != 't' })); reads != 2*targets {
		t.Errorf("target files were read %d times, want twice each", reads)
	}
}

func TestADeadLinkHidesNoTargets(t *testing.T) {
	dir := write(t, parseFiles("-- classes/a.yml --"))
	symlink(t, "nowhere", dir, "classes/vendor")
	inv, err := loader.Open(loader.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	checkPieces(t, "warning", render(inv.Warnings()), "cannot follow the link inventory/classes/vendor")
	symlink(t, "nowhere", dir, "targets/eu")
	_, err = loader.Open(loader.Options{Dir: dir})
	checkPieces(t, "error", render(diag.All(err)), "cannot follow the link inventory/targets/eu\nsubmodule")
}

// unlistable denies one folder, which a mode cannot do to root.
type unlistable struct {
	files.Disk
	name string
}

func (u unlistable) ReadDir(path string) ([]fs.DirEntry, error) {
	if filepath.Base(path) == u.name {
		return nil, fs.ErrPermission
	}
	return u.Disk.ReadDir(path)
}

func TestAnUnreadableFolderHidesNoTargets(t *testing.T) {
	_, err := loader.Open(loader.Options{Dir: write(t, parseFiles("-- targets/eu/b.yml --")), Files: unlistable{name: "eu"}})
	checkPieces(t, "error", render(diag.All(err)), "cannot list inventory/targets/eu: permission denied")
}

func TestRepeatedKeysGetFewWarnings(t *testing.T) {
	inv := open(t, parseFiles("parameters:\n"+strings.Repeat("  a: 1\n", 2001)), loader.Options{})
	warnings := load(t, inv, "app").Warnings
	checkPieces(t, "warning", render(warnings[50:]), "1950 more warnings")
	if len(warnings) != 51 {
		t.Errorf("%d warnings", len(warnings))
	}
}

func TestReclassRSPrintsJSON(t *testing.T) {
	run(t, []scenario{{
		name: "keys are sorted", options: loader.Options{Backend: backend.ReclassRS},
		files: "parameters: {m: {z: [1.5, true, null], a: 'é<\"'}, t: true, out: '${m} ${t}'}", want: `'{"a":"é<\\"","z":[1.5,true,null]} True'`,
	}})
}
