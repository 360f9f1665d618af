// Package dotenv reads env files with godotenv, so that a value is read as written or refused.
//
// godotenv alone expands $, drops backslashes and quotes, and puts the file's text into its
// errors. So it gets one statement at a time, with those characters masked.
package dotenv

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/joho/godotenv"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
)

const (
	blanks       = " \t"
	quotedAsHint = `put the value in quotes, as in NAME="value"`
)

// A Setting is one NAME=VALUE statement.
type Setting struct {
	Name, Value string
	Line        int
}

// Parse returns the settings of an env file in order. An error holds no text from the file.
func Parse(file string, data []byte) ([]Setting, error) {
	p := parser{file: file, rest: strings.ReplaceAll(string(files.Text(data)), "\r\n", "\n"), line: 1}
	if err := p.checkCharacters(); err != nil {
		return nil, err
	}
	return p.settings()
}

type parser struct {
	file string
	rest string // what is still to be read
	line int    // where rest starts
}

func (p parser) fail(message, hint string) error {
	return &diag.Diagnostic{Pos: diag.Pos{File: p.file, Line: p.line}, Message: message, Hint: hint, Private: true}
}

func (p parser) checkCharacters() error {
	for line := range strings.Lines(p.rest) {
		switch {
		case !utf8.ValidString(line):
			return p.fail("this line is not UTF-8", "save the file as UTF-8; it may be Latin-1 or Windows-1252 now")
		case strings.Contains(line, "\x00"):
			return p.fail("this line holds a NUL byte", "save the file as UTF-8; it may be UTF-16 without a byte order mark now")
		case strings.Contains(line, "\r"):
			return p.fail("this line holds a carriage return that no line feed follows", "save the file with LF or CRLF line ends")
		}
		p.line++
	}
	return nil
}

func (p *parser) settings() ([]Setting, error) {
	var (
		settings  []Setting
		secondDoc error // people end files with ---, out of YAML habit
	)
	for p.rest != "" {
		line, _, _ := strings.Cut(p.rest, "\n")
		length := len(line)
		switch text := strings.TrimSpace(line); {
		case text == "" || text[0] == '#':
		case text == "---":
			if len(settings) > 0 {
				secondDoc = p.fail("--- starts a second document, which an env file cannot have", "remove this line")
			}
		case secondDoc != nil:
			return nil, secondDoc
		default:
			setting, size, err := p.statement(line)
			if err != nil {
				return nil, err
			}
			settings, length = append(settings, setting), size
		}
		p.line += strings.Count(p.rest[:length], "\n") + 1
		p.rest = p.rest[min(length+1, len(p.rest)):]
	}
	return settings, nil
}

// statement reads the setting that starts on line, and returns its length up to its last line's end.
func (p *parser) statement(line string) (setting Setting, length int, err error) {
	name, err := p.name(line)
	if err != nil {
		return Setting{}, 0, err
	}
	start := strings.IndexAny(line, "=:") + 1
	masked, size, err := p.value(p.rest[start:])
	if err != nil {
		return Setting{}, 0, err
	}
	parsed, err := godotenv.Unmarshal(name + "=" + masked)
	text, ok := parsed[name]
	if err != nil || !ok {
		return Setting{}, 0, p.fail("this setting cannot be read", quotedAsHint)
	}
	return Setting{Name: name, Value: unmask(text), Line: p.line}, start + size, nil
}

func (p *parser) name(line string) (string, error) {
	for _, marker := range []string{"<<<<<<<", "=======", ">>>>>>>", "|||||||"} {
		if strings.HasPrefix(line, marker) {
			return "", p.fail("this line is a merge conflict marker", "resolve the conflict")
		}
	}
	end := strings.IndexAny(line, "=:")
	if end < 0 {
		return "", p.fail("expected NAME=VALUE", "start a comment with #, and put a value of several lines in quotes")
	}
	name := strings.Trim(line[:end], blanks)
	if after, ok := strings.CutPrefix(name, "export"); ok && strings.IndexAny(after, blanks) == 0 {
		name = strings.TrimLeft(after, blanks)
	}
	switch {
	case strings.ContainsFunc(name, isOddSpace):
		return "", p.fail("there is a no-break space or another unusual space in or around the name", "delete it")
	case strings.Contains(name, "-"):
		return "", p.fail("a name in an env file cannot hold -", "write _ instead: KAPITAN_VAR_db_host serves ?{env:db-host}")
	case name == "" || strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) }):
		return "", p.fail("expected NAME=VALUE, with a name of ASCII letters, digits and _", "start a comment with #")
	}
	return name, nil
}

// value returns the masked value at the start of text, and the length of text up to its last line's end.
func (p *parser) value(text string) (masked string, length int, err error) {
	trimmed := strings.TrimLeft(text, blanks)
	if trimmed == "" || trimmed[0] != '"' && trimmed[0] != '\'' {
		line, _, _ := strings.Cut(text, "\n")
		bare := strings.Trim(withoutComment(line), blanks)
		if strings.TrimFunc(bare, isOddSpace) != bare {
			return "", 0, p.fail("the value starts or ends with a no-break space or another unusual space", "delete it, or "+quotedAsHint)
		}
		return mask(bare, false), len(line), nil
	}
	quote := trimmed[:1]
	end := closingQuote(trimmed)
	if end < 0 {
		return "", 0, p.fail("the quote that opens this value is never closed", `inside double quotes, write \\ for a final backslash`)
	}
	after, _, _ := strings.Cut(trimmed[end+1:], "\n")
	if extra := strings.TrimSpace(after); extra != "" && extra[0] != '#' {
		return "", 0, p.fail("text follows the quote that closes this value", `check that the value is closed; inside double quotes, write \" for a quote`)
	}
	return quote + mask(trimmed[1:end], quote == `"`) + quote, len(text) - len(trimmed) + end + 1 + len(after), nil
}

func withoutComment(line string) string {
	for i := 1; i < len(line); i++ {
		if line[i] == '#' && (line[i-1] == ' ' || line[i-1] == '\t') {
			return line[:i]
		}
	}
	return line
}

func closingQuote(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return i
		}
		if text[i] == '\\' && text[0] == '"' {
			i++
		}
	}
	return -1
}

// A masked character is NUL, which no accepted file holds, and the letter at its index.
const (
	maskedCharacters = `$\"#`
	maskLetters      = "dbqh"
)

// mask hides what godotenv would alter. With escapes, it leaves \n and \r for godotenv.
func mask(text string, escapes bool) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if escapes && text[i] == '\\' && i+1 < len(text) {
			switch text[i+1] {
			case 'n', 'r':
				out.WriteByte('\\')
				continue
			case '"', '\\':
				i++
			}
		}
		if kind := strings.IndexByte(maskedCharacters, text[i]); kind >= 0 {
			out.Write([]byte{0, maskLetters[kind]})
		} else {
			out.WriteByte(text[i])
		}
	}
	return out.String()
}

func unmask(text string) string {
	for i := range len(maskLetters) {
		text = strings.ReplaceAll(text, "\x00"+maskLetters[i:i+1], maskedCharacters[i:i+1])
	}
	return text
}

func isOddSpace(r rune) bool { return r != ' ' && r != '\t' && unicode.IsSpace(r) }

func isNameRune(r rune) bool {
	return r == '_' || r == '.' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
