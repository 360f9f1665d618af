package loader_test

import (
	"path/filepath"
	"testing"

	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/pkg/diag"
)

func TestLikelyMistakesSayHowToFixThem(t *testing.T) {
	const class = "\n-- classes/svc/db.yml --\nparameters: {db: {host: h}, list: [a]}"
	var scenarios []scenario
	for value, hint := range map[string]string{
		"${db.host}":            "write ${db:host}",
		"${ db:host }":          "write ${db:host}",
		"${list[0]}":            "write ${list:0}",
		"${parameters:db:host}": "write ${db:host}",
		"${host}":               "write ${db:host}",
		"${db:hots}":            "did you mean ${db:host}?",
		"${port:-80}":           "${port::80}",
		"cd ${HOME}":            `write \${HOME}`,
		"${PORT:-80}":           `write \${PORT:-80}`,
		"${var.region}":         `write \${var.region}`,
		"${{ github.sha }}":     `write \${{ ... }}`,
		"${}":                   `write \${`,
	} {
		scenarios = append(scenarios, scenario{name: value, files: "classes: [svc.db]\nparameters: {db: {url: '" + value + "'}}" + class, wantError: "app.yml:2:24: error\n" + hint})
	}
	for text, hint := range map[string]string{
		"classes: svc.db":           "write [svc.db]",
		"classes: [svc/db.yml]":     "write svc.db:",
		"classes: [svc.db.yml]":     "write svc.db:",
		"classes: [classes.svc.db]": "write svc.db:",
		"classes: [svc.bd]":         `did you mean "svc.db"?`,
		"classes: [db]":             `did you mean "svc.db"?`,
		"classes: [svc.*]":          "--enable-class-wildcards",
		"classes: [svc.db other]":   "an entry of its own",
		"classes: [cache.redis]":    "create inventory/classes/cache/redis.yml",
		"classes: [1.10]":           "put it in quotes: '1.10'",
		"parameters: [a: 1]":        `"name: value"`,
		"- svc.db":                  `start it with "classes:"`,
	} {
		scenarios = append(scenarios, scenario{name: text, files: text + class, wantError: "app.yml:1:\n" + hint})
	}
	run(t, append(scenarios,
		scenario{name: "a failure keeps the warning that explains it", files: "parametres: {v: 1}\nparameters: {out: '${v}'}", wantError: "cannot resolve ${v}\nwarning: the unknown top-level key \"parametres\""},
	))
}

func TestEveryMissingReferenceIsReportedOnce(t *testing.T) {
	inv := open(t, parseFiles("parameters: {a: '${x}${y}', b: ['${z}'], needs_a: '${a}', needs_b: 'p${b}'}\nexports: {e: '${w}'}"), loader.Options{})
	_, err := inv.Load(t.Context(), "app")
	checkPieces(t, "error", render(diag.All(err)), "${x}\n${y}\n${z}\n${w} in exports.e")
	if count := len(diag.All(err)); count != 4 {
		t.Errorf("%d errors, want 4:\n%v", count, err)
	}
}

func TestASharedFaultReadsTheSameForEveryTarget(t *testing.T) {
	for name, classes := range map[string][2]string{
		"missing reference": {"classes: [b]", "parameters: {x: '${nothing}'}"},
		"missing class":     {"classes: [b]", "classes: [nothing]"},
		"class cycle":       {"classes: [b]", "classes: [a]"},
		"reference cycle":   {"classes: [b]", "parameters: {p: '${q}', q: '${p}'}"},
		"compile entry":     {"classes: [b]\nparameters: {kapitan: {compile: [{input_type: remove, input_paths: []}]}}", "parameters: {kapitan: {compile: [{input_type: none}]}}"},
	} {
		inv := open(t, map[string]string{
			"classes/a.yml": classes[0], "classes/b.yml": classes[1], "classes/first.yml": "parameters: {entry: '${q::1}'}",
			"targets/one.yml": "classes: [a]", "targets/two.yml": "classes: [first, b]",
		}, loader.Options{})
		_, one := inv.Load(t.Context(), "one")
		_, two := inv.Load(t.Context(), "two")
		if merged := diag.Merge(append(diag.All(one), diag.All(two)...)); one == nil || two == nil || len(merged) != 1 {
			t.Errorf("%s:\n%s", name, render(merged))
		}
	}
}

func TestUnknownTargetsAndFolders(t *testing.T) {
	dir := write(t, parseFiles("-- targets/eu/prod.yml --\n-- classes/base.yml --\n-- ../empty/README --"))
	inv, err := loader.Open(loader.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	for name, hint := range map[string]string{
		"prdo": `"prod"`, "eu.prod": `"prod"`, "inventory/targets/eu/prod.yml": `"prod"`, "base": "that is a class", "staging": "the targets are app, prod",
	} {
		_, err := inv.Load(t.Context(), name)
		checkPieces(t, "error", render(diag.All(err)), "there is no target\n"+hint)
	}
	for want, options := range map[string]loader.Options{
		"--inventory-path":            {Dir: dir, Path: "nowhere"},
		"run purser in " + dir:        {Dir: filepath.Join(dir, "empty")},
		"has no folder empty/targets": {Dir: dir, Path: "empty"},
		"it is a file":                {Dir: dir, Path: "empty/README"},
	} {
		_, err := loader.Open(options)
		checkPieces(t, "error", render(diag.All(err)), want)
	}
}
