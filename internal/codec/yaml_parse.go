package codec

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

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

// parse returns the outline of a text.
func parse(text string) (*outline, *syntaxError) {
	o, ok := scan(text)
	if ok {
		return o, nil
	}
	// yaml.v3 would need gigabytes to find out whether it is past the limit.
	if strings.Count(text, "\n")+strings.Count(text, ",") > MaxValues {
		return nil, &syntaxError{vastFrom: o.lastLine()}
	}
	return parseMasked(text)
}

// parseStock reads text as other programs do: with yaml.v3 alone.
func parseStock(text string) (*outline, error) {
	return parseWith(text, func(content string, _ scalarStyle) string { return content })
}

func parseWith(text string, restore func(string, scalarStyle) string) (*outline, error) {
	documents, err := decodeAll(strings.NewReader(text))
	o := new(outline)
	for _, document := range documents {
		o.add(document, restore)
	}
	return o, err
}

func parseMasked(text string) (*outline, *syntaxError) {
	o, err := parseStock(text)
	if err == nil {
		return o, nil
	}
	m := newMasks(text)
	masked := m.hide(text)
	if masked != text {
		o, err = parseWith(masked, m.restore)
	}
	if err != nil {
		return o, &syntaxError{text: text, masked: masked}
	}
	return o, nil
}

// masks hide from yaml.v3 the forms that it rejects and Kapitan reads: the escape \/, a surrogate pair, a ? inside a plain
// scalar in brackets, a tab that opens a literal scalar, and %YAML 1.2. One character stands for one, so positions do not move.
type masks struct{ backslash, question, tab string }

func newMasks(text string) masks {
	unused := unusedRunes(3, text)
	return masks{string(unused[0]), string(unused[1]), string(unused[2])}
}

// unusedRunes returns private-use characters that the texts do not hold, either raw or as a YAML escape.
func unusedRunes(count int, texts ...string) []rune {
	const first = 0xf0000
	used := map[rune]bool{}
	for _, text := range texts {
		for i, r := range text {
			if strings.HasPrefix(text[i:], `\U`) {
				r, _ = hexEscape(text[i:])
			}
			if r >= first {
				used[r] = true
			}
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
		case c == '\\' && startsWithPair(rest):
			b.WriteString(strings.ReplaceAll(rest[:pairLength], `\`, m.backslash))
			i += pairLength - 1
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
	return openingTab.ReplaceAllString(b.String(), "${1}"+m.tab)
}

var openingTab = regexp.MustCompile(`((?:^|\s)\|[-+]? *(?: #.*)?(?:\r?\n *)*\r?\n +)\t`)

func startsWithPair(text string) bool {
	_, ok := surrogatePair(text)
	return ok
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

func (m masks) restore(content string, style scalarStyle) string {
	content = strings.ReplaceAll(strings.ReplaceAll(content, m.question, "?"), m.tab, "\t")
	if style != doubleStyle {
		return strings.ReplaceAll(content, m.backslash, `\`)
	}
	var b strings.Builder
	for {
		before, after, found := strings.Cut(content, m.backslash)
		if b.WriteString(before); !found {
			return b.String()
		}
		if content = after; strings.HasPrefix(after, "u") {
			high, low, _ := strings.Cut(after, m.backslash)
			r, _ := surrogatePair(`\` + high + `\` + low[:len(high)])
			b.WriteRune(r)
			content = low[len(high):]
		}
	}
}
