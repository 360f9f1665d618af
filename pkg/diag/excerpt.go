package diag

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const excerptWidth = 120

// sourceLines holds the lines of the files that a report quotes.
type sourceLines map[string][]string

// excerpt returns the line at a diagnostic's position, and how far into it the column is.
func (files sourceLines) excerpt(d *Diagnostic, source func(string) string) (line string, indent int, ok bool) {
	if d.Private || d.Pos.Line == 0 || source == nil {
		return "", 0, false
	}
	lines, known := files[d.Pos.File]
	if !known {
		lines = strings.Split(source(d.Pos.File), "\n")
		files[d.Pos.File] = lines
	}
	const longestLine = 1 << 20 // a longer one would take seconds to search for credentials
	if d.Pos.Line > len(lines) || len(lines[d.Pos.Line-1]) > longestLine {
		return "", 0, false
	}
	text := []rune(strings.Map(visible, hideCredentials(strings.TrimRight(lines[d.Pos.Line-1], "\r"))))
	indent = min(max(d.Pos.Column-1, 0), len(text))
	if len(text) > excerptWidth && indent > excerptWidth/2 {
		text = append([]rune("..."), text[indent-excerptWidth/2:]...)
		indent = len("...") + excerptWidth/2
	}
	if len(text) > excerptWidth {
		text = append(text[:excerptWidth], []rune("...")...)
	}
	return string(text), indent, len(text) > 0
}

var (
	urlLogin = regexp.MustCompile(`(?:://([^\s"'@/]*:[^\s"]*)|https?://([^\s"'@/]+))@`)
	urlQuery = regexp.MustCompile(`://[^\s"'?]*\?([^\s"'{]*=[^\s"']*)`)
)

// hideCredentials hides the login and the query of each URL, and keeps one column for each character.
// A reference or a tag in their place is no secret.
func hideCredentials(line string) string {
	for _, pattern := range []*regexp.Regexp{urlLogin, urlQuery} {
		line = pattern.ReplaceAllStringFunc(line, func(url string) string {
			secret := strings.Join(pattern.FindStringSubmatch(url)[1:], "")
			if strings.Contains(secret, "${") || strings.Contains(secret, "?{") {
				return url
			}
			at := strings.LastIndex(url, secret)
			return url[:at] + strings.Repeat("*", utf8.RuneCountInString(secret)) + url[at+len(secret):]
		})
	}
	return line
}

// visible keeps one column for each character, so that the caret lines up.
func visible(r rune) rune {
	switch {
	case r == '\t':
		return ' '
	case unicode.IsControl(r):
		return unicode.ReplacementChar
	}
	return r
}
