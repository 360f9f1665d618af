package lsp

import (
	"fmt"
	"os"
	"testing"
)

func family() map[string]string {
	return map[string]string{
		"classes/app/web.yml":     "classes: [.base]\n",
		"classes/app/base.yml":    "parameters: {a: app.base}\n",
		"classes/app/db/init.yml": "classes: [app.base]\n",
		"targets/a.yml":           "# é😀\r\nclasses: [app.web, \"app.db\", app.base] # app.base\r\n",
	}
}

func TestRenameMovesTheFileAndEditsEveryUse(t *testing.T) {
	for _, c := range []struct {
		piece, to string
		want      map[string]string
	}{
		{"app.b^ase", "app.core", map[string]string{
			"classes/app/core.yml": "parameters: {a: app.base}\n", "classes/app/web.yml": "classes: [.core]\n", "classes/app/db/init.yml": "classes: [app.core]\n",
			"targets/a.yml": "# é😀\r\nclasses: [app.web, \"app.db\", app.core] # app.base\r\n",
		}},
		{"app.b^ase", "no", map[string]string{"classes/app/web.yml": "classes: ['no']\n"}},
		{"app.w^eb", "site.www", map[string]string{"classes/site/www.yml": "classes: [app.base]\n"}},
		{"app.w^eb", "app.www", map[string]string{"classes/app/www.yml": "classes: [.base]\n"}},
		{"app.d^b", "store", map[string]string{
			"classes/store/init.yml": "classes: [app.base]\n", "targets/a.yml": "# é😀\r\nclasses: [app.web, \"store\", app.base] # app.base\r\n",
		}},
	} {
		t.Run(c.to, func(t *testing.T) {
			inBoth(t, family(), func(e *editor, _ func(string) string) {
				e.must(e.rename("targets/a.yml", c.piece, c.to))
				for name, text := range c.want {
					e.expect([]string{e.text(name)}, text)
				}
				e.open("targets/a.yml")
				e.awaitDiagnostics()
			})
		})
	}
}

func TestRenameRefusesWithTheReason(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, text, to, reason string }{
		{"classes/x.yml", "", "x", "exists already"},
		{"classes/x.yml", "", "../x", "not a class name"},
		{"classes/x", "", "x.y", "in the way"},
		{"targets/b.yml", "classes: [app.base", "x", "targets/b.yml has an error"},
		{"targets/b.yml", "classes: ['app.b*']", "x", "targets/b.yml would change"},
		{"targets/b.yml", "classes: [named, 'app.${name}']", "x", "target b would change"},
		{"reclass-config.yml", "class_mappings: ['c app.base']", "x", "target c would change"},
	} {
		e := newEditor(t, family())
		e.write("../.kapitan", "global: {enable-class-wildcards: true}")
		e.write("classes/named.yml", "parameters: {name: base}")
		e.write("targets/c.yml", "")
		e.write(c.file, c.text)
		e.holds(fmt.Sprint(e.rename("targets/a.yml", "app.b^ase", c.to)), c.reason)
		_, err := os.Stat(e.path("classes/app/base.yml"))
		e.must(err)
	}
}

func TestRenameEditsAnAliasedEntryOnce(t *testing.T) {
	t.Parallel()
	for _, from := range []string{"targets/a.yml", "targets/b.yml"} {
		e := newEditor(t, family())
		e.write("targets/b.yml", "classes: [&c app.base, app.web, *c]\n")
		e.must(e.rename(from, "app.b^ase", "app.foundation"))
		e.expect([]string{e.text("targets/b.yml")}, "classes: [&c app.foundation, app.web, *c]\n")
	}
}
