package dotenv

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/purser-dev/purser/pkg/diag"
)

func TestValuesAreReadAsWritten(t *testing.T) {
	for written, want := range map[string]string{
		`pa$SWORD`:           `pa$SWORD`,
		`"$2b$12$ABCdef"`:    `$2b$12$ABCdef`,
		`${B:-d}`:            `${B:-d}`,
		`\$(x)`:              `\$(x)`,
		`"say \"hi\""`:       `say "hi"`,
		`"a\tb"`:             `a\tb`,
		`"a\nb\r\\n"`:        "a\nb\r\\n",
		`"C:\\"`:             `C:\`,
		`'C:\'`:              `C:\`,
		`'a\n"b"'`:           `a\n"b"`,
		`"'a'"`:              `'a'`,
		`C:\new`:             `C:\new`,
		` # note`:            ``,
		`#hash`:              `#hash`,
		`a#b # one # two`:    `a#b`,
		`"a # b" # note`:     `a # b`,
		`  spaced out  `:     `spaced out`,
		`""`:                 ``,
		``:                   ``,
		`a=b:c`:              `a=b:c`,
		`it's "so"`:          `it's "so"`,
		"\"one\n  # two\n\"": "one\n  # two\n",
		"a\u00a0#b":          "a\u00a0#b",
		"'\u00a0é'":          "\u00a0é",
	} {
		for _, ending := range []string{"", "\n"} {
			got, err := Parse(".env", []byte("B=earlier\nA="+written+ending))
			if err != nil || len(got) != 2 || got[1] != (Setting{"A", want, 2}) {
				t.Errorf("A=%s gives %+v, %v; want %q", written, got, err, want)
			}
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "A=1\nB=\"é\ny\"\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":             clean,
		"byte order mark":   "\ufeff" + clean,
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":            utf16,
		"blank and comment": clean + "\n \t\n  # it's over",
		"trailing dashes":   clean + "---\n",
		"shell":             "export\tA = 1\n\texport B=\"é\ny\"",
		"YAML":              "A: 1\nB: \"é\\ny\"",
	} {
		got, err := Parse(".env", []byte(text))
		if want := []Setting{{"A", "1", 1}, {"B", "é\ny", 2}}; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestErrorsGiveTheLineAndNoText(t *testing.T) {
	for text, cause := range map[string]string{
		"HUNTER2":                    "expected NAME=VALUE",
		"HUNTER2 x=1":                "expected NAME=VALUE",
		"=HUNTER2":                   "expected NAME=VALUE",
		"db-name=HUNTER2":            "cannot hold -",
		"A=\"HUNTER2\nB=1":           "never closed",
		"A=\"HUNTER2\nB=\"x\"":       "text follows",
		`A='it\'s HUNTER2'`:          "text follows",
		"A=HUNTER2\xe9":              "not UTF-8",
		"A\x00=\x00HUNTER2":          "NUL",
		"A=HUNTER2\rB=1":             "carriage return",
		"A\u00a0=HUNTER2":            "no-break space",
		"A=HUNTER2\u00a0":            "no-break space",
		"<<<<<<< HUNTER2\nA=1":       "conflict",
		"=======\nA=HUNTER2":         "conflict",
		"---\n# comment\nA=HUNTER2":  "second document",
		"export HUNTER2\nOTHER=good": "expected NAME=VALUE",
	} {
		_, err := Parse("my.env", []byte("FIRST='HUNTER2\nmore'\n"+text))
		d, ok := errors.AsType[*diag.Diagnostic](err)
		if !ok || d.Pos.String() != "my.env:3" || !d.Private || !strings.Contains(d.Message, cause) || strings.Contains(d.Message+d.Hint+d.Detail, "HUNTER2") {
			t.Errorf("%q gives %#v, want %q at line 3", text, err, cause)
		}
	}
}

func doubleQuoted(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(text) + `"`
}

func TestAnyQuotedValueComesBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`\`, `"`, `'`, "$", "${A}", "#", " ", "\n", "n", "r", "A", "=", "é", "\t", "`", "\u00a0", "d"}
	for range 3000 {
		var want string
		for range random.IntN(8) {
			want += pieces[random.IntN(len(pieces))]
		}
		forms := []string{doubleQuoted(want)}
		if !strings.Contains(want, "'") {
			forms = append(forms, "'"+want+"'")
		}
		for _, form := range forms {
			got, err := Parse(".env", []byte("A=1\nB="+form+" # it's \"x\"\nC=3"))
			if err != nil || len(got) != 3 || got[1].Value != want || got[2].Value != "3" {
				t.Fatalf("B=%s gives %+v, %v", form, got, err)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"A=1 # c\nexport B='x\ny'\n", `A="a\"\\\n$B"`, "\ufeffA: b\r\n---\n", "\xff\xfeA\x00=\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		settings, err := Parse(".env", data)
		if d, ok := errors.AsType[*diag.Diagnostic](err); err != nil && (!ok || !d.Private || d.Pos.Line < 1) {
			t.Fatalf("error %#v", err)
		}
		for _, setting := range settings {
			again, err := Parse(".env", []byte(setting.Name+"="+doubleQuoted(setting.Value)))
			if err != nil || len(again) != 1 || again[0].Name != setting.Name || again[0].Value != setting.Value {
				t.Fatalf("%+v comes back as %+v, %v", setting, again, err)
			}
		}
	})
}
