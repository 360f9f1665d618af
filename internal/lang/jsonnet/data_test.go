package jsonnet

import (
	"slices"
	"strings"
	"testing"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/value"
)

func yamlData(t *testing.T, text string) *Data {
	t.Helper()
	v, err := codec.ReadYAML([]byte(text), codec.ReadOptions{File: "inv.yml"})
	if err != nil {
		t.Fatal(err)
	}
	return &Data{Value: v}
}

// withData returns a program in which p is the data.
func withData(source string, data *Data) *Program {
	p := project{"main": "local p = std.native('data')();\n" + source, "d.json": "{\n \"k\": 1}"}.program()
	p.Natives = []Native{{Name: "data", Call: func([]value.Value) (*Data, error) { return data, nil }}}
	return p
}

func TestResultsKeepTheirPositions(t *testing.T) {
	data := yamlData(t, "name: web\nmode: 0022\ntag: 1.0\nflag: NO\nnone: ~\nlist: [a]\nday: 2024-01-02\n")
	for source, want := range map[string]string{
		"p.name":                               "inv.yml:1:7 bare",
		"std.id([(function(x) x)(p.mode)])[0]": "inv.yml:2:7 bare 0022",
		"std.prune(p + {a: 1}).tag":            "inv.yml:3:6 bare 1.0",
		"std.mergePatch(p, {a: 1}).flag":       "inv.yml:4:7 bare NO",
		"p.none":                               "inv.yml:5:7 bare ~",
		"p.list":                               "inv.yml:6:7",
		"([1] + p.list)[1]":                    "inv.yml:6:8 bare",
		"p.day":                                "inv.yml:7:6",
		"std.objectFields(p)[0]":               "inv.yml:7:1 bare",
		"std.toString(p.mode)":                 "inv.yml:2:7",
		"(import 'd.json').k":                  "d.json:2:7",
		"'é' + p.name":                         "main:2:7",
		"local x = 'é'; 'text'":                "main:2:22",
		"p.mode + 0":                           "main:2:2",
		"std.parseJson('1')":                   "main:2:2",
	} {
		result, err := new(Engine).Evaluate(t.Context(), withData("{out: "+source+"}", data))
		if err != nil {
			t.Fatal(err)
		}
		entry := result.Entries()[0]
		got := strings.TrimSpace(entry.Value.Pos().String() + map[value.Style]string{value.Bare: " bare "}[entry.Value.Style()] + entry.Value.Spelling())
		if got != want || entry.Key.Pos().String() != "main:2:2" {
			t.Errorf("%s: the key is at %s, and the value is %q, want %q", source, entry.Key.Pos(), got, want)
		}
	}
}

func TestDataIsConverted(t *testing.T) {
	data := yamlData(t, "{80: a, '80': b, true: 1.0, null: 2001-12-14t21:59:43.10-05:00, big: 9007199254740993, unread: .inf}")
	const want = `[['80', 'big', 'null', 'true', 'unread'], 'b', 1, '2001-12-14t21:59:43.10-05:00', 9007199254740992]`
	if got := evaluate(t, new(Engine), withData("[std.objectFields(p), p['80'], p['true'], p['null'], p.big]", data)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := new(Engine).Evaluate(t.Context(), withData("p.unread", data)); !mentions(err, "must be finite") {
		t.Errorf("got %v", err)
	}
}

func TestDataIsLoadedOnceAndOnlyIfRead(t *testing.T) {
	var loaded []string
	all := &Data{Names: []string{"b", "a"}, Load: func(name string) (*Data, error) {
		loaded = append(loaded, name)
		return yamlData(t, "text: x"), nil
	}}
	got := evaluate(t, new(Engine), withData("[std.objectFields(p), (p + {}).a.text, (std.native('data')().a + {text+: '!'}).text]", all))
	if want := "[['a', 'b'], 'x', 'x!']"; got != want || !slices.Equal(loaded, []string{"a"}) {
		t.Errorf("got %s after loading %v, want %s", got, loaded, want)
	}
}
