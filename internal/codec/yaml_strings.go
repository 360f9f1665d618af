package codec

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/pkg/value"
)

// scalarStyle is one of YAML's five ways to write a scalar.
type scalarStyle uint8

const (
	plainStyle scalarStyle = iota
	singleStyle
	doubleStyle
	literalStyle
	foldedStyle
)

// folding says after which column a line may be broken, and where the next one starts.
type folding struct{ indent, width int }

const neverFold = math.MaxInt - 1

func (w *yamlWriter) styleOf(s string, style value.Style) scalarStyle {
	multiline, indicator := false, false
	for i := range len(s) {
		switch c := s[i]; {
		case classes[c]&affectsStyle == 0:
		case c == ' ':
			indicator = indicator || i > 0 && s[i-1] == ':' || i+1 < len(s) && s[i+1] == '#'
		case c == '\n' && (i == 0 || s[i-1] != ' '):
			multiline = true
		default:
			return doubleStyle
		}
	}
	switch {
	case multiline:
		return w.multilineStyle(s)
	case indicator || s == "" || hasIndicatorAtEdge(s):
		return singleStyle
	case style == value.MustQuote:
		return doubleStyle
	case w.KeepBare && style == value.Bare:
		return plainStyle
	case kapitanQuotes(s):
		return singleStyle
	case w.Quoting == Kapitan || !othersMisread(s):
		return plainStyle
	}
	return doubleStyle
}

func (w *yamlWriter) multilineStyle(s string) scalarStyle {
	switch {
	case w.Multiline == QuotedLines && !strings.Contains(s, "\n "):
		return singleStyle
	case s[len(s)-1] == ' ':
		return doubleStyle
	case w.Multiline == Literal:
		return literalStyle
	case w.Multiline == Folded:
		return foldedStyle
	}
	return doubleStyle
}

// hasIndicatorAtEdge reports whether the start or end of s, which is not empty, rules out the plain style.
func hasIndicatorAtEdge(s string) bool {
	if last := s[len(s)-1]; last == ' ' || last == ':' {
		return true
	}
	switch s[0] {
	case ' ', '#', ',', '[', ']', '{', '}', '&', '*', '!', '|', '>', '\'', '"', '%', '@', '`':
		return true
	case '-', '?':
		return len(s) == 1 || s[1] == ' ' || strings.HasPrefix(s, "---")
	}
	return strings.HasPrefix(s, "...")
}

func (w *yamlWriter) text(s string, style scalarStyle, fold folding) {
	switch style {
	case plainStyle:
		w.words(s, fold)
	case singleStyle:
		w.singleQuoted(s, fold)
	case doubleStyle:
		w.doubleQuoted(s, fold)
	default:
		w.blockScalar(s, style, fold)
	}
}

// foldsAt reports whether the character at i is a space that a line break replaces.
func (w *yamlWriter) foldsAt(s string, i int, fold folding) bool {
	return s[i] == ' ' && w.column() > fold.width && i > 0 && i+1 < len(s) && s[i-1] != ' ' && s[i+1] != ' '
}

// words writes one line of text, folded at lone spaces.
func (w *yamlWriter) words(s string, fold folding) {
	for i := 0; i < len(s); {
		if w.foldsAt(s, i, fold) {
			w.startLine(fold.indent)
			i++
		}
		end := i + min(max(fold.width+1-w.column(), 1), len(s)-i)
		if space := strings.IndexByte(s[end:], ' '); space >= 0 {
			end += space
		} else {
			end = len(s)
		}
		w.out = append(w.out, s[i:end]...)
		i = end
	}
}

func (w *yamlWriter) singleQuoted(s string, fold folding) {
	w.out = append(w.out, '\'')
	for i := range len(s) {
		switch c := s[i]; {
		case c == '\'':
			w.out = append(w.out, "''"...)
		case c == '\n':
			w.lineBreak()
			if i+1 == len(s) || s[i+1] != '\n' {
				w.lineBreak()
				w.padTo(fold.indent)
			}
		case w.foldsAt(s, i, fold):
			w.startLine(fold.indent)
		default:
			w.out = append(w.out, c)
		}
	}
	w.out = append(w.out, '\'')
}

func (w *yamlWriter) doubleQuoted(s string, fold folding) {
	w.out = append(w.out, '"')
	mayFold := false // the last character was escaped
	protected := -1  // the offset of a space that a fold has already put a backslash before
	for i := 0; i < len(s); {
		r, size := rune(s[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(s[i:])
		}
		inside := i > 0 && i+size < len(s)
		escaped := r < ' ' || r > '~' || r == '"' || r == '\\'
		if escaped {
			w.out = appendYAMLEscape(w.out, r)
			if inside && w.column() > fold.width+1 {
				w.escapedBreak(s[i+size], fold)
				protected = i + size
			}
		} else {
			if inside && (r == ' ' && i != protected || r != ' ' && mayFold) && w.column() > fold.width {
				w.escapedBreak(s[i], fold)
			}
			w.out = append(w.out, s[i])
		}
		mayFold = escaped
		i += size
	}
	w.out = append(w.out, '"')
}

func (w *yamlWriter) escapedBreak(next byte, fold folding) {
	w.out = append(w.out, '\\')
	w.startLine(fold.indent)
	if next == ' ' {
		w.out = append(w.out, '\\')
	}
}

func appendYAMLEscape(dst []byte, r rune) []byte {
	const (
		named   = "\x00\a\b\t\n\v\f\r\x1b\"\\"
		letters = `0abtnvfre"\`
		upper   = "0123456789ABCDEF"
	)
	switch i := strings.IndexRune(named, r); {
	case i >= 0:
		return append(dst, '\\', letters[i])
	case r == '\u0085':
		return append(dst, `\N`...)
	case r == '\u00a0':
		return append(dst, `\_`...)
	case r == '\u2028':
		return append(dst, `\L`...)
	case r == '\u2029':
		return append(dst, `\P`...)
	case r <= 0xff:
		return appendHex(append(dst, `\x`...), r, 2, upper)
	case r <= 0xffff:
		return appendHex(append(dst, `\u`...), r, 4, upper)
	}
	return appendHex(append(dst, `\U`...), r, 8, upper)
}

func appendHex(dst []byte, r rune, length int, alphabet string) []byte {
	for shift := 4 * (length - 1); shift >= 0; shift -= 4 {
		dst = append(dst, alphabet[r>>shift&15])
	}
	return dst
}

func (w *yamlWriter) blockScalar(s string, style scalarStyle, fold folding) {
	w.blockHeader(s, style)
	afterText := false // the last line that was not empty would be joined to the next
	for line := range strings.Lines(s) {
		if line = strings.TrimSuffix(line, "\n"); line != "" {
			// A reader keeps the breaks around a line that starts with a space, so it is never folded.
			folds := style == foldedStyle && line[0] != ' '
			if folds && afterText {
				w.lineBreak()
			}
			w.padTo(fold.indent)
			if afterText = folds; folds {
				w.words(line, fold)
			} else {
				w.out = append(w.out, line...)
			}
		}
		w.lineBreak()
	}
}

func (w *yamlWriter) blockHeader(s string, style scalarStyle) {
	if style == foldedStyle {
		w.out = append(w.out, '>')
	} else {
		w.out = append(w.out, '|')
	}
	if s[0] == ' ' || s[0] == '\n' {
		w.out = append(w.out, byte('0'+w.Indent))
	}
	if !strings.HasSuffix(s, "\n") {
		w.out = append(w.out, '-')
	} else if s == "\n" || strings.HasSuffix(s, "\n\n") {
		w.out = append(w.out, '+')
		w.openEnded = true
	}
	w.lineBreak()
}
