package codec

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

var readCases = [][2]string{
	{"[~, null, None, NO, yEs, y, on, =]", "[None, None, 'None', False, 'yEs', 'y', True, '=']"},
	{"[0755, 0o755, 1_000, 12:30, -1:00, 0b11, 0x1f, 089, 0X1F, 08:30, 8080:80]", "[493, 493, 1000, 750, -60, 3, 31, '089', '0X1F', '08:30', '8080:80']"},
	{"-123456789012345678901234567890", "-123456789012345678901234567890"},
	{"[1.10, 3., .5, 1.0e+3, 1:30.5, -.inf, .NaN, -0.0, 1e3, 1.0e3, -.5]", "[1.1, 3.0, 0.5, 1000.0, 90.5, -inf, nan, -0.0, '1e3', '1.0e3', '-.5']"},
	{"2024-5-6t7:08:09.2500009+02:00", "2024-05-06 07:08:09.250000+02:00"},
	{"2024-05-06 07:08:09.0 Z", "2024-05-06 07:08:09+00:00"},
	{"[2024-05-06, 2024-5-6, 2024-05-06T07:08]", "[datetime.date(2024, 5, 6), '2024-5-6', '2024-05-06T07:08']"},
	{"[!!str 1, !!int '12', !!float 1e3, !!bool yEs, !!null x, !!binary aGk=, !!timestamp 2024-5-6]", "['1', 12, 1000.0, True, None, b'hi', datetime.date(2024, 5, 6)]"},
	{"!!omap [b: 1, a: 2]", "[['b', 1], ['a', 2]]"},
	{"{80: a, '80': b, 1: c, true: d, '': e, ~: f}", "{80: 'a', '80': 'b', 1: 'c', True: 'd', '': 'e', None: 'f'}"},
	{"{a: {x: 1}, b: 2, a: {y: 1}}", "{'a': {'y': 1}, 'b': 2}"},
	{"[&a {x: 1, y: 1}, &b {z: 2, y: 2}, {x: 0, w: 0, <<: [*a, *b]}, {'<<': 1}]",
		"[{'x': 1, 'y': 1}, {'z': 2, 'y': 2}, {'z': 2, 'y': 1, 'x': 0, 'w': 0}, {'<<': 1}]"},
	{"[&k key, {*k : 1}]", "['key', {'key': 1}]"},
	{"<<<<<<< a: b >>>>>>> c", "{'<<<<<<< a': 'b >>>>>>> c'}"},

	// yaml.v3 rejects these.
	{`["x\/y", 'x\/y', x\/y, "x\\/y", "\U000F0000"]`, `['x/y', 'x\\/y', 'x\\/y', 'x\\/y', '\U000f0000']`},
	{"%YAML 1.2\n# note\n---\na: yes", "{'a': True}"},
	{"a: [http://x/y?z=1, is it ?, {? k: v?}]\n? b\n: c?", "{'a': ['http://x/y?z=1', 'is it ?', {'k': 'v?'}], 'b': 'c?'}"},
	{"[{a:, b: 1, c:}, {a:: , 'b:'}]", "[{'a': None, 'b': 1, 'c': None}, {'a:': None, 'b:': None}]"},
	{"a: |\n  \tb\nc: \"\\ud83d\\udd25\"", `{'a': '\tb\n', 'c': '🔥'}`},
	{"%YAML 1.2\n---\na: |\n\n  \tb\nc: [\"\\ud83d\\udd25\", \\ud83d\\udd25]", `{'a': '\n\tb\n', 'c': ['🔥', '\\ud83d\\udd25']}`},

	{"", "None"}, {"\n\n", "None"}, {"# only\n", "None"}, {"---\n", "None"}, {"\ufeff", "None"},
}

func TestReadYAML(t *testing.T) {
	for _, c := range readCases {
		if got := pyfmt.Str(mustYAML(t, c[0])); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "a: |\n  é\n  two\nb: [x?y]\n"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), little, big,
		"\n\n" + clean + "\n\n", "---\n" + clean + "---\n", clean + "---\n# end\n---", clean + "...\n",
	} {
		if got := pyfmt.Str(mustYAML(t, text)); got != `{'a': 'é\ntwo\n', 'b': ['x?y']}` {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestValuesRememberTheirSource(t *testing.T) {
	v := mustYAML(t, "a: 0022\né: [x, 'y']\n")
	key, items := v.Entries()[1].Key, v.Get("é").Items()
	got := fmt.Sprintln(v.Get("a").Spelling(), key.Pos(), items[1].Pos(), items[0].Style() == value.Bare, items[1].Style() == value.Bare)
	if want := "0022 f.yml:2:1 f.yml:2:8 true false\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestAllText(t *testing.T) {
	v, err := ReadYAML([]byte("[0819, 0022, NO, 2024-13-45, ~, 1.10]"), ReadOptions{AllText: true})
	if got := pyfmt.Str(v); err != nil || got != "['0819', '0022', 'NO', '2024-13-45', None, '1.10']" {
		t.Error(got, err)
	}
}

func TestReadYAMLStream(t *testing.T) {
	for text, want := range map[string]string{"": "[]", "a: &x 1\n---\n---\n- &x b\n": "[{'a': 1}, None, ['b']]"} {
		all, err := ReadYAMLStream([]byte(text), ReadOptions{})
		if got := pyfmt.Str(value.NewList(all...)); err != nil || got != want {
			t.Errorf("%q gives %s, %v", text, got, err)
		}
	}
	if _, err := ReadYAMLStream([]byte("&x a\n---\n*x"), ReadOptions{}); err == nil {
		t.Error("an alias reached into another document")
	}
}

// Each mistake has the word HUNTER2 in it, which a private text must keep out of the message.
var mistakes = []struct{ text, place, words string }{
	{"a:\n\tb: HUNTER2\n", "2:1", "tab"},
	{"a:\n  b: 1\n  c: 2\n\td: HUNTER2\n", "4:1", "tab"},
	{"a:\n  - x\n  \t- HUNTER2\n", "3:3", "tab"},
	{"a: 1\nb: HUNTER2 caf\xe9\n", "2:15", "Latin-1"},
	{"a: 1\nb: HUNTER2\x1b\n", "2:11", "control character"},
	{"a\x00:\x00 HUNTER2", "1:2", "UTF-16"},
	{"a:\n\u00a0\u00a0b: HUNTER2\n", "2:1", "no-break space"},
	{"a:\n  b: 1\n\u00a0 c: HUNTER2\n", "3:1", "no-break space"},
	{"x: 1\na:\u00a0HUNTER2\nb: 2\n", "2:3", "no-break space"},
	{"a:\u00a0HUNTER2\nb: 2\n", "1:3", "no-break space"},
	{"a:\n<<<<<<< HUNTER2\n  b: 1\n=======\n  b: 2\n>>>>>>> other\n", "2:1", "conflict"},
	{"<<<<<<< HUNTER2\n- a\n=======\n- b\n>>>>>>> other\n", "1:1", "conflict"},
	{"a: 1\n# note\n---\nb: HUNTER2\n", "3:1", "second document"},
	{"  a: 1\nb: HUNTER2\n", "2:1", "line it up"},
	{"a: 1\nb: {{ HUNTER2 }}\n", "2:4", "in quotes"},
	{"a: 1\nb: {{ HUNTER2 }}-x\n", "2:4", "{{"},
	{"a: 1\nb: [?{plain:HUNTER2}]\n", "2:5", "ref tag"},
	{"a: 1\nb: {c: ?{plain:HUNTER2}}\n", "2:8", "ref tag"},
	{"a: 1\nb: ['${x}', ${HUNTER2}]\n", "2:13", "reference"},
	{"a: 1\n[HUNTER2]: b\n", "2:1", "key cannot be a list"},
	{"a: 1\nb: *HUNTER2\n", "2:4", "unknown anchor"},
	{"a: *.HUNTER2\n", "1:4", "needs quotes"},
	{"a: @HUNTER2\n", "1:4", "needs quotes"},
	{"a: &HUNTER2 1\nb: &HUNTER2 2\n", "2:4", "already defined on line 1"},
	{"a: &HUNTER2 [&b [*HUNTER2]]\n", "1:18", "&HUNTER2 -> &b -> *HUNTER2"},
	{"a: 1\nb: !HUNTER2 x\n", "2:4", "unknown tag"},
	{"a: !HUNTER2 [x]\n", "1:4", "unknown tag"},
	{"a: !!int HUNTER2\n", "1:4", "not a valid integer"},
	{"HUNTER2: 2024-02-30\n", "1:10", "not a valid date"},
	{"HUNTER2: " + strings.Repeat("9", 5000), "1:10", "not a valid integer"},
	{"<<: HUNTER2\n", "1:5", "<< needs a mapping"},
	{"a: \"HUNTER2\nb: 1\nc: 2\n", "1:4", "not closed"},
	{"x: 1\na: 'HUNTER2\nb: 1\nc: 'y'\n", "2:4", "not closed"},
	{"a: 1\nb: \"C:\\HUNTER2\"\n", "2:7", "single quotes"},
	{"a: 1\nb: HUNTER2: c\n", "2:1", `holds ": " needs quotes`},
	{"a: 1\n  b: HUNTER2\n", "2:3", "indentation"},
	{"a: 1\nb:HUNTER2\nc: 2\n", "2:2", "space after its colon"},
	{"x:\n  a:HUNTER2\n  c: 2\n", "2:4", "space after its colon"},
	{"a: 1\nHUNTER2\nc: 2\n", "2:1", "no key"},
	{"a: 1\nb: [HUNTER2, 2\nc: 2\n", "2:4", "closing ]"},
	{"{\n  \"a\": 1,\n  \"b\": \"HUNTER2\"\n  \"c\": 3\n}\n", "3:8", "comma"},
	{"a: - HUNTER2\n", "1:4", "list cannot start"},
	{"a:\n  b:\n" + strings.Repeat("    k: [x?y]\n", 40) + "   c: HUNTER2\n" + strings.Repeat("z: 1\n", 40), "43:4", "line it up"},
	{"a:\r\n  - 1\r\n\r\n  # note\r\n  b: HUNTER2\r\n", "5:3", "line it up"},
}

func everything(d *diag.Diagnostic) string { return d.Error() + "\n" + d.Detail + "\n" + d.Hint }

func TestMistakesGetTheirLineCauseAndFix(t *testing.T) {
	for _, m := range mistakes {
		for _, private := range []bool{false, true} {
			_, err := ReadYAML([]byte(m.text), ReadOptions{File: "f.yml", Private: private})
			if err == nil {
				t.Fatalf("%q was read", m.text)
			}
			d := diag.All(err)[0]
			shown := everything(d)
			switch {
			case d.Pos.String() != "f.yml:"+m.place || d.Hint == "" || d.Private != private,
				!private && !strings.Contains(shown, m.words), private && strings.Contains(shown, "HUNTER2"):
				t.Errorf("%.60q (private: %v): want %s and %q, got\n%s", m.text, private, m.place, m.words, shown)
			}
		}
	}
}

func TestWarnings(t *testing.T) {
	many := ""
	for i := range 30 {
		many += fmt.Sprintf("k%d: 1\n", i)
	}
	for text, want := range map[string]string{
		"a: 1\nb: 2\na: 3\n":              `f.yml:3:1: the key "a" is written twice`,
		many + "k2: 2\n":                  "on line 3",
		"a: [?<env:x>]\n":                 "f.yml:1:5: this ref tag",
		"a:\n  b:\u00a01\n":               "f.yml:2:3: a no-break space",
		"a: &a {x: 1}\nb: {<<: *a, x: 2}": "",
		"a: 10\u00a0km":                   "",
	} {
		got := ""
		_, err := ReadYAML([]byte(text), ReadOptions{File: "f.yml", Warn: func(d *diag.Diagnostic) { got += everything(d) }})
		if err != nil || !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func nested(levels int, inner string) string {
	return strings.Repeat("[", levels) + inner + strings.Repeat("]", levels)
}

func listOf(count int, item string) string { return "[" + strings.Repeat(item+",", count) + "]" }

func TestLimits(t *testing.T) {
	// With the root, a, b and c, the expansion is 3 + 1000 + 4998 * 1000 + extra values.
	wide := func(extra int) string {
		return "a: &a " + listOf(999, "x") + "\nb: " + listOf(4998, "*a") + "\nc: " + listOf(extra, "x")
	}
	long := func(copies int) string { return "a: &a " + strings.Repeat("x", 1<<20) + "\nb: " + listOf(copies, "*a") }
	merges := "a0: &a0 {k: 1}\n"
	for i := range 2 * MaxDepth {
		merges += fmt.Sprintf("a%d: &a%[1]d {<<: *a%d}\n", i+1, i)
	}
	for _, c := range []struct{ under, over, message string }{
		{"a: " + nested(999, "x"), "a: " + nested(1000, "x"), `1000 levels under the key "a"`},
		{"a: &a " + nested(500, "") + "\nb: " + nested(499, "*a"), "a: &a " + nested(500, "") + "\nb: " + nested(500, "*a"), `1000 levels under the key "b"`},
		{merges, nested(100_000, ""), "1000 levels"},
		{wide(997), wide(998), `5 million values under the key "c"`},
		{"%YAML 1.1\n---\n" + listOf(9, "1"), "%YAML 1.1\n---\n" + listOf(MaxValues, "1"), "5 million values"},
		{long(254), long(256), `256 MiB of text under the key "b"`},
	} {
		mustYAML(t, c.under)
		_, err := ReadYAML([]byte(c.over), ReadOptions{File: "f.yml"})
		if err == nil || !strings.Contains(err.Error(), c.message) || !strings.HasPrefix(err.Error(), "f.yml:") {
			t.Errorf("got %v, want %s", err, c.message)
		}
	}
}

func FuzzReadYAML(f *testing.F) {
	for _, c := range readCases {
		f.Add([]byte(c[0]))
	}
	for _, m := range mistakes {
		f.Add([]byte(m.text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		documents, err := ReadYAMLStream(data, ReadOptions{File: "f.yml"})
		if err != nil {
			if d := diag.All(err)[0]; d.Pos.Line < 1 {
				t.Fatalf("no line: %v", err)
			}
			return
		}
		if strings.Count(string(data), "*") > 12 {
			return // the expansion may be too large to write quickly
		}
		written := AppendYAML(nil, YAMLStyle{}, documents...)
		again, err := ReadYAMLStream(written, ReadOptions{})
		if rewritten := AppendYAML(nil, YAMLStyle{}, again...); err != nil || string(rewritten) != string(written) {
			t.Fatalf("wrote %q, then %q, %v", written, rewritten, err)
		}
	})
}

func BenchmarkReadYAML(b *testing.B) {
	data := AppendYAML(nil, YAMLStyle{}, manifests(b, 100))
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := ReadYAML(data, ReadOptions{File: "f.yml"}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkRefuse(b *testing.B) {
	var keys, bomb strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&keys, "  key%d: value\n", i)
	}
	bomb.WriteString("a0: &a0 x\n")
	for i := range 12 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d %s\n", i+1, listOf(9, fmt.Sprint("*a", i)))
	}
	for name, text := range map[string]string{
		"last line of 40000": "a:\n" + keys.String() + " b: 1\n",
		"aliases":            bomb.String(),
		"merges":             "a: &a\n" + keys.String() + "b: " + listOf(1000, "{<<: *a}"),
		"depth":              nested(1_000_000, ""),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := ReadYAML([]byte(text), ReadOptions{}); err == nil {
					b.Fatal("it was read")
				}
			}
		})
	}
}
