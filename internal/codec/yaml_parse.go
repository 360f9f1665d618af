package codec

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

// toUTF8 drops a byte order mark, and converts UTF-16 that has one.
func toUTF8(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // both decoders replace what is wrong
	return string(text)
}

// decodeAll returns the document nodes of a stream.
func decodeAll(r io.Reader) (documents []*yaml.Node, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("yaml: the parser cannot read this text")
		}
	}()
	decoder := yaml.NewDecoder(r)
	for {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

// parse returns the document nodes of a text.
func parse(text string) ([]*yaml.Node, *syntaxError) {
	documents, err := decodeAll(strings.NewReader(text))
	if err == nil {
		return documents, nil
	}
	m := newMasks(text)
	masked := m.hide(text)
	if masked != text {
		documents, err = decodeAll(strings.NewReader(masked))
	}
	if err != nil {
		return nil, &syntaxError{text: text, masked: masked}
	}
	for _, document := range documents {
		m.restore(document)
	}
	return documents, nil
}

// masks hide from yaml.v3 three forms that it rejects and Kapitan reads: the escape \/, a ? inside a
// plain scalar in brackets, and %YAML 1.2. One character stands for one, so positions do not move.
type masks struct{ backslash, question string }

func newMasks(text string) masks {
	unused := unusedRunes(text, 2)
	return masks{string(unused[0]), string(unused[1])}
}

// unusedRunes returns private-use characters that text does not hold, either raw or as a YAML escape.
func unusedRunes(text string, count int) []rune {
	const first = 0xf0000
	used := map[rune]bool{}
	for i, r := range text {
		if strings.HasPrefix(text[i:], `\U00`) && i+10 <= len(text) {
			_, _ = fmt.Sscanf(text[i+2:i+10], "%x", &r) // anything else leaves r a backslash
		}
		if r >= first {
			used[r] = true
		}
	}
	var unused []rune
	for r := rune(first); len(unused) < count; r++ {
		if !used[r] {
			unused = append(unused, r)
		}
	}
	return unused
}

func (m masks) hide(text string) string {
	var b strings.Builder
	end := 0 // of the last character that was not a space
	for i := 0; i < len(text); i++ {
		switch c, rest := text[i], text[i:]; {
		case strings.HasPrefix(rest, `\\`):
			b.WriteString(`\\`)
			i++
		case strings.HasPrefix(rest, `\/`):
			b.WriteString(m.backslash)
		case c == '?' && continuesScalar(text[:end], end < i):
			b.WriteString(m.question)
		case c == '%' && (i == 0 || text[i-1] == '\n') && isVersionDirective(rest):
			b.WriteString("%YAML 1.1")
			i += len("%YAML 1.1") - 1
		default:
			b.WriteByte(c)
		}
		if text[i] != ' ' && text[i] != '\t' {
			end = i + 1
		}
	}
	return b.String()
}

// continuesScalar reports whether a ? after that text cannot be the mark of a key.
func continuesScalar(before string, spaced bool) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	if spaced && strings.ContainsRune(":-?", last) {
		return false
	}
	return before != "" && !isBreak(last) && !strings.ContainsRune("[{,", last)
}

// isVersionDirective reports whether text starts with %YAML 1.x before a ---, where no scalar can be.
func isVersionDirective(text string) bool {
	c := cursor{strings.TrimPrefix(text, "%YAML 1.")}
	if !c.one(digits) {
		return false
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '%' && line[0] != '#' {
			return strings.HasPrefix(line, "---")
		}
	}
	return false
}

func (m masks) restore(n *yaml.Node) {
	backslash := `\`
	if n.Style&yaml.DoubleQuotedStyle != 0 {
		backslash = ""
	}
	n.Value = strings.ReplaceAll(strings.ReplaceAll(n.Value, m.backslash, backslash), m.question, "?")
	for _, child := range n.Content {
		m.restore(child)
	}
}
