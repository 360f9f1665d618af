package codec

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/python/pyfmt"
)

func TestReadJSON(t *testing.T) {
	got := pyfmt.Str(mustJSON(t, "\ufeff"+`{"z": [2.0, 1E3, -0, 123456789012345678901234567890, NaN, -Infinity], "a": 1, "\u00e9\ud83d\ude00\/": null, "a": true}`))
	if want := "{'z': [2.0, 1000.0, 0, 123456789012345678901234567890, nan, -inf], 'a': True, 'é😀/': None}"; got != want {
		t.Errorf("got %s", got)
	}
	v, err := ReadJSON([]byte("{\n \"é\": [1]}"), ReadOptions{File: "f.json"})
	if pos := v.Get("é").Items()[0].Pos().String(); err != nil || pos != "f.json:2:8" {
		t.Error(pos, err)
	}
}

func TestJSONMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"":                "1:1: invalid JSON: expected a value, but the text ends",
		"[1,\n]":          "2:1: invalid JSON: expected a value",
		`{"a": 1,}`:       "1:9: invalid JSON: expected a key",
		`{"a" 1}`:         "1:6: invalid JSON: expected a colon",
		`[01]`:            "1:2: invalid JSON: expected a value",
		`[1e]`:            "1:2: invalid JSON: expected a value",
		`"\x"`:            "1:1: invalid JSON: expected a string whose escapes",
		"\"a\nb\"":        "1:3: invalid JSON: expected a closing quote",
		"\"\xe9\"":        "1:1: invalid JSON: expected a string in UTF-8",
		"1 2":             "1:3: invalid JSON: expected the end",
		nested(1001, "1"): "1:1001: nesting is deeper",
	} {
		if _, err := ReadJSON([]byte(text), ReadOptions{File: "f"}); err == nil || !strings.HasPrefix(err.Error(), "f:"+want) {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
		}
	}
	mustJSON(t, nested(1000, "1"))
}

func TestAppendJSON(t *testing.T) {
	v := mustYAML(t, `{b: [1.0e-5, 2.0, {}], a: "<é😀\x7f/\n", c: {80: 2024-05-06, ~: .inf}}`)
	for style, want := range map[JSONStyle]string{
		{OneLine: true, KeepOrder: true}: `{"b": [1e-05, 2.0, {}], "a": "<\u00e9\ud83d\ude00\u007f/\n", "c": {"80": "2024-05-06", "null": Infinity}}`,
		{Indent: 1}:                      "{\n \"a\": \"<\\u00e9\\ud83d\\ude00\\u007f/\\n\",\n \"b\": [\n  1e-05,\n  2.0,\n  {}\n ],\n \"c\": {\n  \"80\": \"2024-05-06\",\n  \"null\": Infinity\n }\n}",
	} {
		if got, err := AppendJSON(nil, style, v); err != nil || string(got) != want {
			t.Errorf("got %s, %v", got, err)
		}
	}
	if _, err := AppendJSON(nil, JSONStyle{}, mustYAML(t, "a: !!binary aGk=")); err == nil || !strings.HasPrefix(err.Error(), "f.yml:1:4") {
		t.Errorf("binary: %v", err)
	}
}

func TestRandomJSONReadsBack(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 1000 {
		v := randomTree(r, 4, true)
		text, err := AppendJSON(nil, JSONStyle{Indent: r.IntN(3), KeepOrder: true}, v)
		if err != nil || !json.Valid(text) || pyfmt.Repr(mustJSON(t, string(text))) != pyfmt.Repr(v) {
			t.Fatalf("%s from %s: %v", text, pyfmt.Repr(v), err)
		}
	}
}

func FuzzReadJSON(f *testing.F) {
	f.Add(`{"a": [1, -2.5e3, "\u00e9\n", true, null], "b": {}}`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := ReadJSON([]byte(text), ReadOptions{File: "f"})
		var want any
		if json.Unmarshal([]byte(text), &want) != nil || !utf8.ValidString(text) || len(text) > MaxDepth {
			return
		}
		if err != nil || !reflect.DeepEqual(decoded(t, []byte(asJSON(t, v))), want) {
			t.Fatalf("got %s, %v", asJSON(t, v), err)
		}
	})
}
