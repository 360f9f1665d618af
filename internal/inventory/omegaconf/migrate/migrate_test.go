package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/folder"
)

func TestRewrite(t *testing.T) {
	for _, c := range []struct{ text, want, warned string }{
		{"a: ${_reclass_:name:${b:c}}:x # ${d:e}\r\n", "a: ${_kapitan_.name.${b.c}}:x # ${d.e}\r\n", ""},
		{"a: ${x:{y} ${b:c} ${x:$ ${d:e}}", "a: ${x:{y} ${b.c} ${x:$ ${d.e}}", ""},
		{`a: echo (!) \${HOME} \${A:-b}`, "a: echo (!) ${escape:HOME} ${escape:A:-b}", ""},
		{"\n" + `a: "\\${x}"`, "", `2:\\${x}`},
		{`a: \${1.10} \${a,b} \${ x } \${#a} \${}`, "", `1:\${1.10} 1:\${a,b} 1:\${ 1:\${#a} 1:\${}`},
		{`a: \${A:-${b:c}}`, `a: \${A:-${b.c}}`, `1:\${...}`},
		{"~a: 1\nb: {=c: 2}\n'~d':\ne: ~\nf: a=b: c", "", "1:~a 2:=c 3:~d"},
		{"a: ${b:x.y:0} ${x.y:c d} ${b:${c:k8s.io/d}}", "a: ${b[${oc.decode:x.y}].0} ${[${oc.decode:x.y}][${oc.decode:c d}]} ${b.${c[${oc.decode:k8s.io/d}]}}", ""},
		{"a: ${b:1.10}\nc: ${b:x-${d}} ${b:(c)} ${x.y}", "a: ${b.1.10}\nc: ${b.x-${d}} ${b.(c)} ${x.y}", "1:${b:1.10} 2:${b:x-${d}} 2:${b:(c)}"},
		{"a: $[exports:x]", "", "1:$[exports:x]"},
	} {
		r := rewriter{}
		got := r.rewrite(c.text)
		var warned []string
		for _, w := range r.warnings {
			warned = append(warned, fmt.Sprintf("%d:%s", w.Pos.Line, strings.Fields(w.Message)[0]))
		}
		if got != cmp.Or(c.want, c.text) || strings.Join(warned, " ") != c.warned {
			t.Errorf("%q becomes %q, with warnings for %s", c.text, got, warned)
		}
	}
}

func FuzzRewriteKeepsLines(f *testing.F) {
	f.Add("a: ${b:${c}} \\${D}\r\n~e: $[ f ]\n")
	f.Fuzz(func(t *testing.T, text string) {
		got := (&rewriter{}).rewrite(text)
		if strings.Count(got, "\n") != strings.Count(text, "\n") || got != text && !strings.Contains(text, "${") {
			t.Fatalf("%q becomes %q", text, got)
		}
	})
}

func TestAFailureLeavesEveryFileAsItWas(t *testing.T) {
	const text = "a: ${b:c}"
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{"inventory/a.yml": {Data: []byte(text)}, "inventory/b.yml": {Data: []byte(text)}}); err != nil {
		t.Fatal(err)
	}
	f, err := folder.Open(files.Disk{}, dir, "")
	if err != nil {
		t.Fatal(err)
	}
	m, err := Plan(f)
	// No file can be renamed onto a folder.
	second := filepath.Join(f.Root, "b.yml")
	if err := errors.Join(err, os.Remove(second), os.Mkdir(second, 0o755)); err != nil {
		t.Fatal(err)
	}
	err = m.Write()
	first, _ := os.ReadFile(filepath.Join(f.Root, "a.yml"))
	if entries, _ := os.ReadDir(f.Root); err == nil || string(first) != text || len(entries) != 2 {
		t.Errorf("after %v, a.yml holds %q among %d files", err, first, len(entries))
	}
}
