package lsp

import (
	"strings"
	"testing"
	"unicode/utf8"

	protocol "github.com/tliron/glsp/protocol_3_16"
)

// FuzzRequests asks everything about one place in any text. Each answer must come, and a symbol's ranges must nest.
func FuzzRequests(f *testing.F) {
	for _, seed := range []string{
		"", "classes: [common, .x, 'e*']\nparameters:\n  a: &a {b: \"\\x24{c} ${app:name}\"}\n  d: {<<: *a, ~e: [*a, [1], ]}\n",
		"\ufeffparameters:\r  ? [a]\r  : é${\r\n  '': |\n    ?{env:a}\u2028 ${a:${b}}\n", "parameters: {kapitan: {compile: [{input_paths: [''], ",
	} {
		for place := 0; place <= len(seed); place += 7 {
			f.Add(seed, uint16(place))
		}
	}
	e := newEditor(f, shop())
	f.Fuzz(func(t *testing.T, text string, place uint16) {
		at := min(int(place), len(text))
		if e.TB = t; !utf8.ValidString(text[:at]) || !utf8.ValidString(text) || strings.Contains(text, "^") {
			return
		}
		e.edit("targets/dev.yml", text)
		params := e.at("targets/dev.yml", text[:at]+"^")
		for _, method := range []string{"hover", "definition", "references", "completion"} {
			ask[any](e, "textDocument/"+method, params)
		}
		checkNesting(t, ask[[]protocol.DocumentSymbol](e, "textDocument/documentSymbol", params))
	})
}

func checkNesting(t *testing.T, symbols []protocol.DocumentSymbol) {
	before := func(a, b protocol.Position) bool {
		return a.Line < b.Line || a.Line == b.Line && a.Character < b.Character
	}
	for _, s := range symbols {
		if s.Name == "" || before(s.SelectionRange.Start, s.Range.Start) || before(s.Range.End, s.SelectionRange.End) {
			t.Errorf("an editor refuses %+v", s)
		}
		checkNesting(t, s.Children)
	}
}
