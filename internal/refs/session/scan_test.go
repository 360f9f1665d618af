package session

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/purser-dev/purser/pkg/value"
)

func scanningSession() *Session { return NewStore(Options{}).NewSession(value.Value{}, nil) }

func tagTexts(text string) []string {
	var found []string
	for _, tag := range scanningSession().Tags(text) {
		found = append(found, text[tag.Start:tag.End])
	}
	return found
}

func TestTags(t *testing.T) {
	for text, want := range map[string][]string{
		"x?{plain:a}??{gpg:é/b-1.c=@d:0a}?":         {"?{plain:a}", "?{gpg:é/b-1.c=@d:0a}"},
		"?{plain:a||random:str:4}-?{plain:b}":       {"?{plain:a||random:str:4}", "?{plain:b}"},
		`{"p":"?{plain:a||basicauth:u:p}"}`:         {"?{plain:a||basicauth:u:p}"},
		"?{plain:a||random:special:8:{}!|base64}":   {"?{plain:a||random:special:8:{}!|base64}"},
		"?{plain:a||f:?{plain:b}":                   {"?{plain:b}"},
		"?{vaultkv:app/db:::password||random}":      {"?{vaultkv:app/db:::password||random}"},
		"?{gpg:ab+c=:embedded} ?{gpg:ab+c}":         {"?{gpg:ab+c=:embedded}"},
		"<a>?<env:x>?<plain:a||f:<b>>></a>":         {"?<env:x>", "?<plain:a||f:<b>>"},
		"(?<year>.)(?<=a) ?<box:x> ?{box:x}":        {"?{box:x}"},
		`"?\u003cenv:x\u003e ?\u003cbox:x\u003e"`:   {`?\u003cenv:x\u003e`},
		"?{a:b||f:x|} ?{a:b||f:x||g} ?{a:b||f:!|$}": nil,
		"?{a:b||f:?{c:d||g}}":                       {"?{c:d||g}"},
		"?<env:x} ?{env:x> ?{plain:a||} ?{:a} ?{":   nil,
	} {
		if got := tagTexts(text); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestNearTags(t *testing.T) {
	for text, want := range map[string]string{
		"?{base64:db/pw|basicauth:u:HUNTER2}":   "?{base64:db/pw... is not a ref tag and stays as text: it has one |",
		"?<env:a|random>":                       "one |",
		"?{box:a|random}":                       "one |",
		"?{plain:a||basicauth:u:HUNTER2 x}":     "do not end properly",
		"?{box:a||basicauth:u:HUNTER2|$}":       "do not end properly",
		"?{plain:a b}":                          "cannot hold ' '",
		"?{plain:a+b}":                          "cannot hold '+'",
		"?{ plain:a }":                          "space",
		"?{plain:}":                             "empty",
		"?{plain}":                              "no path",
		`"?{plain:a"`:                           "not closed",
		"?{base64:eyJkYXRhHUNTER2:embedded":     "not closed",
		"?{plain:a} a?{2} (?<env>x) c?{a:1}:{}": "",
		"x ?{ a: 1 } ?<b:c|d>":                  "",
	} {
		got := scanningSession().NearTags(text)
		if len(got) != min(1, len(want)) {
			t.Errorf("%s: got %v", text, got)
		}
		for _, d := range got {
			if !strings.Contains(d.Message, want) || strings.Contains(d.Message+d.Hint, "HUNTER2") || strings.Contains(text, "HUNTER2") && !d.Private {
				t.Errorf("%s: got %#v, want %q", text, d, want)
			}
		}
	}
}

// Each of these would take minutes if a failed tag were scanned again from every later start.
func TestHostileTextIsScannedInOnePass(t *testing.T) {
	for _, unit := range []string{"?{a:b||f:", "?<env:b||f:?{a:b||f:", "?{", "?{env:a+", `?\u003cenv:a`} {
		text := strings.Repeat(unit, 200_000) + " ?{a:b}"
		if got := tagTexts(text); !slices.Equal(got, []string{"?{a:b}"}) {
			t.Errorf("%s: found %d tags", unit, len(got))
		}
		scanningSession().NearTags(text)
	}
}

var tagGrammar = regexp.MustCompile(`^\?(?:\{[\pL\pN_]+|<(?:plain|base64|env|file)):(?:[-\pL\pN_.@=/:]*\+[-+\pL\pN_.@=/:]*:embedded|[-\pL\pN_.@=/:]+)` +
	`(?:\|(?:\|[\pL\pN_]+(?::[^|\t-\r\x1c-\x1f\x{85}\pZ]*)?)+=*)?$`)

// slowTags is the grammar without the scanner's shortcuts: a tag ends at the bracket that closes its own.
func slowTags(text string) []string {
	var found []string
	for i := 0; i+1 < len(text); i++ {
		if text[i] != '?' {
			continue
		}
		opener, closer, rest := text[i+1:i+2], string(closerOf(text[i+1])), text[i:]
		if escaped, ok := strings.CutPrefix(rest, `?\u003c`); ok {
			inner, _, closed := strings.Cut(escaped, `\u003e`)
			if plain := "?<" + inner + ">"; closed && !strings.Contains(inner, `\`) && slices.Equal(slowTags(plain), []string{plain}) {
				tag := `?\u003c` + inner + `\u003e`
				found, i = append(found, tag), i+len(tag)-1
			}
			continue
		}
		end := 2
		for depth := 1; depth > 0 && end < len(rest); end++ {
			depth += strings.Count(rest[end:end+1], opener) - strings.Count(rest[end:end+1], closer)
			if depth == 0 && tagGrammar.MatchString(rest[:end]) {
				found, i = append(found, rest[:end+1]), i+end
			}
		}
	}
	return found
}

func checkScanner(t *testing.T, text string) {
	t.Helper()
	if got, want := tagTexts(text), slowTags(text); !slices.Equal(got, want) {
		t.Fatalf("%q: got %q, want %q", text, got, want)
	}
	for _, tag := range scanningSession().Tags(text) {
		if tag.check() == nil && !tag.embedded() && tag.name != "" && !slices.Equal(tagTexts(tag.bare()), []string{tag.bare()}) && !strings.Contains(tag.name, "+") {
			t.Fatalf("%q is not a tag", tag.bare())
		}
	}
	scanningSession().NearTags(text)
}

func TestScannerAgreesWithTheGrammar(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pieces := []string{"?{a:b", "?<env:é", "?{", "?", "||f", "||f:", "|g", "|", ":", "{", "}", "}", "<", ">", ">", " ", "=", "+", "@x", ":embedded", "\xff", `?\u003cenv:b`, `\u003e`}
	for range 20_000 {
		var text string
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		checkScanner(t, text)
	}
}

func FuzzTags(f *testing.F) {
	for _, seed := range []string{"?{plain:a@b.c:0a1b}", "?<env:a||random:special:8:<>|base64>", "?{a:b||f:?{c:d||g:{}} ?{gpg:a+b:embedded}"} {
		f.Add(seed)
	}
	f.Fuzz(checkScanner)
}
