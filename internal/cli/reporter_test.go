package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/purser-dev/purser/pkg/diag"
)

func reported(screen terminal, all ...*diag.Diagnostic) string {
	var b strings.Builder
	(&reporter{w: &b, terminal: screen}).report(all...)
	return b.String()
}

func TestExcerptKeepsTheCaretUnderItsColumn(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"bom":    "\ufeffé: X\r\n",
		"utf-16": "\xff\xfe\xe9\x00:\x00 \x00X\x00\n\x00",
		"tab":    "\t\t\tX",
		"long":   strings.Repeat("a", 500) + "X" + strings.Repeat("b", 500),
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		column := 4
		if name == "long" {
			column = 501
		}
		lines := strings.Split(reported(terminal{}, diag.Errorf(diag.Pos{File: name, Line: 1, Column: column}, "here")), "\n")
		source, caret := []rune(lines[1]), strings.Index(lines[2], "^")
		if source[caret] != 'X' || len(source) > 140 {
			t.Errorf("%s:\n%s", name, strings.Join(lines, "\n"))
		}
	}
}

func TestPrivateFileIsNotQuoted(t *testing.T) {
	file := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(file, []byte("hunter2"), 0o600); err != nil {
		t.Fatal(err)
	}
	got := reported(terminal{}, &diag.Diagnostic{Pos: diag.Pos{File: file, Line: 1}, Message: "bad", Private: true})
	if got != file+":1: error: bad\n" {
		t.Errorf("got %q", got)
	}
}

func TestManyTargetsAreCounted(t *testing.T) {
	got := reported(terminal{}, &diag.Diagnostic{Message: "bad", Targets: strings.Fields("g f e d c b a")})
	if got != "error: bad\n  in targets a, b, c, d, e and 2 more\n" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyATerminalGetsProgressAndColour(t *testing.T) {
	for screen, want := range map[terminal]string{
		{}:                       "error: bad\n",
		{width: 6}:               "\r\x1b[Kcompi\r\x1b[Kerror: bad\n",
		{width: 6, colour: true}: "\r\x1b[Kcompi\r\x1b[K\x1b[1;31merror:\x1b[0m bad\n",
	} {
		var b strings.Builder
		r := &reporter{w: &b, terminal: screen}
		r.status("compiling")
		r.report(&diag.Diagnostic{Message: "bad"})
		if b.String() != want {
			t.Errorf("%+v: got %q, want %q", screen, b.String(), want)
		}
	}
}
