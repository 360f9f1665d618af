package session

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/refs/reftypes"
)

// Tags is TagsOf for the Session's types.
func (s *Session) Tags(text string) []Tag { return TagsOf(s.store.options.Registry, text) }

// TagsOf returns the tags in text, in order, in time that is linear in its length.
func TagsOf(registry *reftypes.Registry, text string) []Tag {
	if strings.IndexByte(text, '?') < 0 {
		return nil
	}
	var tags []Tag
	for tag, fits := range candidates(text, registry) {
		if fits {
			tags = append(tags, tag)
		}
	}
	return tags
}

// Named writes the tags of a text without their hashes, payloads and generators, which may give a secret away.
func Named(text string, tags []Tag) string {
	if len(tags) == 0 {
		return text
	}
	names := make([]codec.Hole, len(tags))
	for i, tag := range tags {
		names[i] = codec.Hole{Start: tag.Start, End: tag.End, Text: tag.String()}
	}
	return codec.FillVerbatim(text, names)
}

// candidates yields what starts at each ?{ or ?< outside a tag, and whether it is a tag. If not, only Start is set.
func candidates(text string, registry *reftypes.Registry) iter.Seq2[Tag, bool] {
	return func(yield func(Tag, bool) bool) {
		for at := 0; ; {
			i := strings.IndexByte(text[at:], '?')
			if at += i + 1; i < 0 || at == len(text) {
				return
			}
			tag, fits := tagAt(text, at-1, registry)
			switch {
			case fits:
				at = tag.End
			case text[at] == '{' || text[at] == '<':
				tag = Tag{Start: at - 1}
			default:
				continue
			}
			if !yield(tag, fits) {
				return
			}
		}
	}
}

func tagAt(text string, start int, registry *reftypes.Registry) (Tag, bool) {
	opener := text[start+1]
	if opener != '{' && opener != '<' {
		return escapedTagAt(text, start, registry)
	}
	typeEnd := skip(text, start+2, isWordRune)
	typ := text[start+2 : typeEnd]
	t, registered := registry.Lookup(typ)
	if t.Name = typ; typ == "" || !strings.HasPrefix(text[typeEnd:], ":") || opener == '<' && !registered {
		return Tag{}, false
	}
	tokenEnd := skip(text, typeEnd+1, isPathRune)
	if t.FreePaths { // AWS names the secrets that it manages as in rds!db-1
		tokenEnd = skip(text, tokenEnd, func(r rune) bool { return r == '!' || r == '+' || isPathRune(r) })
	}
	if strings.HasPrefix(text[tokenEnd:], "+") {
		// Base64 has a + where the payload has a ~ or a >.
		end := skip(text, tokenEnd, func(r rune) bool { return r == '+' || isPathRune(r) })
		if strings.HasSuffix(text[tokenEnd:end], ":"+embeddedMark) {
			tokenEnd = end
		}
	}
	end, functions := tokenEnd, ""
	if strings.HasPrefix(text[tokenEnd:], "||") {
		if end = functionsEnd(text, tokenEnd+2, opener); end < 0 {
			return Tag{}, false
		}
		functions = text[tokenEnd+2 : end]
		end = skip(text, end, func(r rune) bool { return r == '=' })
	}
	if tokenEnd == typeEnd+1 || end == len(text) || text[end] != closerOf(opener) {
		return Tag{}, false
	}
	return newTag(text, start, end+1, t, text[typeEnd+1:tokenEnd], functions), true
}

// escapedTagAt reads a tag whose angle brackets were escaped, as Jinja2's tojson and Helm's toJson do.
func escapedTagAt(text string, start int, registry *reftypes.Registry) (Tag, bool) {
	const opener, closer = `?\u003c`, `\u003e`
	rest, opens := strings.CutPrefix(text[start:], opener)
	if !opens {
		return Tag{}, false
	}
	inner, _, _ := strings.Cut(rest, `\`)
	if !strings.HasPrefix(rest[len(inner):], closer) {
		return Tag{}, false
	}
	unescaped := "?<" + inner + ">"
	tag, fits := tagAt(unescaped, 0, registry)
	fits = fits && tag.End == len(unescaped)
	tag.Start, tag.End = start, start+len(opener)+len(inner)+len(closer)
	tag.text = text[tag.Start:tag.End]
	return tag, fits
}

// functionsEnd returns the end of the functions that start at from, or -1 if they do not fit.
// It never passes the || of a later tag, which keeps the scan linear.
func functionsEnd(text string, from int, opener byte) int {
	depth := 0 // of the brackets that the arguments have opened
	isArgumentRune := func(r rune) bool {
		switch r {
		case rune(opener):
			depth++
		case rune(closerOf(opener)):
			if depth == 0 {
				return false
			}
			depth--
		}
		return r != '|' && !isSpaceRune(r)
	}
	for at := from; ; {
		end := skip(text, at, isWordRune)
		if end == at {
			return -1
		}
		if strings.HasPrefix(text[end:], ":") {
			end = skip(text, end, isArgumentRune)
		}
		switch {
		case strings.HasPrefix(text[end:], "|"):
			at = end + 1
		case depth > 0:
			return -1
		default:
			return end
		}
	}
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
