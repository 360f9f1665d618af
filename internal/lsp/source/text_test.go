package source

import (
	"math/rand/v2"
	"strings"
	"testing"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/purser-dev/purser/internal/codec"
)

func TestPositionsCountUTF16(t *testing.T) {
	text := NewText("\ufeffa\r\né😀b\rc\u2028d\n")
	for letter, want := range map[string]protocol.Position{"a": {Character: 1}, "b": {Line: 1, Character: 3}, "d": {Line: 2, Character: 2}} {
		offset := strings.Index(text.Content, letter)
		if got := text.Position(offset); got != want || text.Offset(want) != offset {
			t.Errorf("%s is at %v, and %v is the byte %d", letter, got, want, text.Offset(want))
		}
	}
	if got := text.Offset(protocol.Position{Character: 99}); text.Content[got] != '\r' {
		t.Errorf("past the end of a line is the byte %d", got)
	}
}

func TestThePositionsOfTheYAMLReaderLeadToTheirText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 500 {
		newline := pick("\n", "\r\n", "\r")
		content := pick("", byteOrderMark) + pick("", "# é\u2028"+newline, "---"+newline) +
			"a: ['" + pick("x", "é😀", "x\u0085 y") + "', " + pick("", newline+"  ") + pick("needle", "'needle'") + "]" + newline
		document, err := codec.ReadYAML([]byte(content), codec.ReadOptions{File: "f"})
		if err != nil {
			t.Fatalf("%q: %v", content, err)
		}
		text := NewText(content)
		if got := text.At(document.Get("a").Items()[1].Pos()); !strings.HasPrefix(strings.TrimPrefix(content[got:], "'"), "needle") {
			t.Fatalf("%q: got %q", content, content[got:])
		}
	}
}

func TestScalarSeesThroughEscapesAndFolding(t *testing.T) {
	const content = "$: \"\\u00e9\\n${a} \\\"\n  ${b\n  c}\" # ${d}"
	scalar := Scalar{text: NewText(content), start: 3, value: "é\n${a} \" ${b c}"}
	if got := scalar.text.Of(scalar.Locate(strings.Index(scalar.value, "${b"), len(scalar.value))); got != "${b\n  c}" {
		t.Errorf("got %q", got)
	}
}
