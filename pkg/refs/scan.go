package refs

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Tags returns the tags in text, in order, in time that is linear in its length.
func (s *Session) Tags(text string) []Tag {
	if strings.IndexByte(text, '?') < 0 {
		return nil
	}
	var tags []Tag
	for tag, fits := range candidates(text, s.store.options.Registry) {
		if fits {
			tags = append(tags, tag)
		}
	}
	return tags
}

// candidates yields what starts at each ?{ or ?< outside a tag, and whether it is a tag. If not, only Start is set.
func candidates(text string, registry *Registry) iter.Seq2[Tag, bool] {
	return func(yield func(Tag, bool) bool) {
		sc := scanner{text: text, registry: registry}
		for at := 0; ; {
			i := strings.IndexByte(text[at:], '?')
			if at += i + 1; i < 0 || at == len(text) {
				return
			}
			if text[at] != '{' && text[at] != '<' {
				continue
			}
			tag, fits := sc.tagAt(at - 1)
			if fits {
				at = tag.End
			} else {
				tag = Tag{Start: at - 1}
			}
			if !yield(tag, fits) {
				return
			}
		}
	}
}

type scanner struct {
	text     string
	registry *Registry

	// The brackets that a search for the end of some arguments found never to close, in order.
	// Tags that start there fail without another search, which keeps the scan linear.
	unclosedBraces, unclosedAngles []int
}

func (sc *scanner) tagAt(start int) (Tag, bool) {
	text, opener := sc.text, sc.text[start+1]
	typeEnd := skip(text, start+2, isWordRune)
	typ := text[start+2 : typeEnd]
	if typ == "" || !strings.HasPrefix(text[typeEnd:], ":") || opener == '<' && !sc.registry.has(typ) {
		return Tag{}, false
	}
	tokenEnd := skip(text, typeEnd+1, isPathRune)
	if strings.HasPrefix(text[tokenEnd:], "+") {
		// Base64 has a + where the payload has a ~ or a >.
		end := skip(text, tokenEnd, func(r rune) bool { return r == '+' || isPathRune(r) })
		if strings.HasSuffix(text[tokenEnd:end], ":"+embeddedMark) {
			tokenEnd = end
		}
	}
	end, functions := tokenEnd, ""
	if strings.HasPrefix(text[tokenEnd:], "||") {
		if end, functions = sc.functionsAt(tokenEnd+2, start+1); functions == "" {
			return Tag{}, false
		}
	}
	if tokenEnd == typeEnd+1 || end == len(text) || text[end] != closerOf(opener) {
		return Tag{}, false
	}
	return newTag(text, start, end+1, typ, text[typeEnd+1:tokenEnd], functions), true
}

// functionsAt returns the functions that start at from, or "", and where the bracket at opener must close.
func (sc *scanner) functionsAt(from, opener int) (end int, functions string) {
	for at := from; ; at = end + 1 {
		end = skip(sc.text, at, isWordRune)
		switch {
		case end == at || end == len(sc.text):
			return 0, ""
		case sc.text[end] == ':':
			if end = sc.argumentsEnd(end, opener); end < 0 {
				return 0, ""
			}
			return end, sc.text[from:end]
		case sc.text[end] != '|':
			return skip(sc.text, end, func(r rune) bool { return r == '=' }), sc.text[from:end]
		}
	}
}

// argumentsEnd returns the bracket that closes the one at opener, or -1 if white space comes first.
func (sc *scanner) argumentsEnd(from, opener int) int {
	opening, unclosed := sc.text[opener], &sc.unclosedBraces
	if opening == '<' {
		unclosed = &sc.unclosedAngles
	}
	for len(*unclosed) > 0 && (*unclosed)[0] < opener {
		*unclosed = (*unclosed)[1:]
	}
	if len(*unclosed) > 0 && (*unclosed)[0] == opener {
		return -1
	}
	var open []int
	for i, r := range sc.text[from:] {
		if isSpaceRune(r) {
			break
		}
		switch r {
		case rune(opening):
			open = append(open, from+i)
		case rune(closerOf(opening)):
			if len(open) == 0 {
				return from + i
			}
			open = open[:len(open)-1]
		}
	}
	*unclosed = open
	return -1
}

func closerOf(opener byte) byte {
	if opener == '<' {
		return '>'
	}
	return '}'
}

// skip returns the first offset at or after from whose character is not accepted.
func skip(text string, from int, accept func(rune) bool) int {
	for i, r := range text[from:] {
		if !accept(r) {
			return from + i
		}
	}
	return len(text)
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '_'
	}
	return unicode.IsLetter(r) || unicode.IsNumber(r)
}

func isPathRune(r rune) bool {
	return isWordRune(r) || r == '-' || r == '.' || r == '@' || r == '=' || r == '/' || r == ':'
}

// isSpaceRune is Python's white space, which includes the four ASCII separators.
func isSpaceRune(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }
