package syntax

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-jsonnet/ast"
	"github.com/google/go-jsonnet/formatter"

	"github.com/purser-dev/purser/pkg/diag"
)

func TestOnlyCodeIsMended(t *testing.T) {
	for text, want := range map[string]string{
		"x==-1":                              "x== -1",
		"{a::-1, b+:$.a, c:-1}":              "{a:: -1, b+: $.a, c:-1}",
		"a&&!!b||~c":                         "a&& ! !b|| ~c",
		`'\'==-' + "==-" + @'''\' ==-1`:      `'\'==-' + "==-" + @'''\' == -1`,
		"1 # ==-'\n// ==-\n==-/* ==- */1":    "1 # ==-'\n// ==-\n== -/* ==- */1",
		"|||\n\n  ==-'\n  |||\n\n |||==-1":   "|||\n\n  ==-'\n  |||\n\n |||== -1",
		"{a:|||-\n  ==-\n|||, b: 1==/**/-1}": "{a:|||-\n  ==-\n|||, b: 1==/**/-1}",
	} {
		gaps, _ := scan(text)
		if got := new(File).mend(text, gaps); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
		if _, err := Parse("f", text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestPositionsAreThoseOfTheWrittenText(t *testing.T) {
	f, err := Parse("f", "[a==-1, b,\n'é', c==-d, e<=-1, g]")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, item := range f.Root.(*ast.Array).Elements {
		got = append(got, f.Pos(item.Expr.Loc().Begin).String())
	}
	if want := []string{"f:1:2", "f:1:9", "f:2:1", "f:2:6", "f:2:13", "f:2:20"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if _, err := Parse("f", "a==-1 )"); diag.All(err)[0].Pos.Column != 7 {
		t.Errorf("got %v", err)
	}
}

func TestLongFlatTextIsNotTooDeep(t *testing.T) {
	for _, text := range []string{
		"[" + strings.Repeat("a.b + [1], ", maxLinks) + "]",
		"{" + strings.Repeat("local a = 1, assert a, ", 2*maxBrackets) + "}",
		strings.Repeat("local a = b.c + 1, d = 2; assert a; ", 2*maxBrackets) + "a",
		"'" + strings.Repeat("[", 2*maxBrackets) + "'",
	} {
		if _, tooDeep := scan(text); tooDeep != nil {
			t.Errorf("%.40s: %s", text, tooDeep.message)
		}
	}
}

// FuzzMending requires that text which the parser takes means the same once it is mended.
func FuzzMending(f *testing.F) {
	for _, text := range []string{"a+-~1", "x[1::-1]", "|||\n  ==-\n|||", "@'''==-'", `"\\" + -!a /*==-*/`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		gaps, tooDeep := scan(text)
		if tooDeep != nil {
			return
		}
		want, err := formatter.Format("f", text, formatter.DefaultOptions())
		if got, _ := formatter.Format("f", new(File).mend(text, gaps), formatter.DefaultOptions()); err == nil && got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	})
}
