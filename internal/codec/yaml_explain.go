package codec

import (
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/pkg/diag"
)

const (
	noBreakSpace  = "\u00a0"
	noBreakHint   = "replace it with an ordinary space; it often comes with text copied from a web page"
	bracketHint   = "inside [ ] or { }, put a ref tag or a ${reference} in quotes"
	conflictStart = "<<<<<<< "
	conflictEnd   = ">>>>>>> "
)

func noBreakError(pos diag.Pos) *diag.Diagnostic {
	return diag.Errorf(pos, "a no-break space (U+00A0) stands where YAML needs a space").WithHint(noBreakHint)
}

func conflictError(pos diag.Pos) *diag.Diagnostic {
	return diag.Errorf(pos, "the file has a merge conflict marker").
		WithHint("resolve the conflict, and remove the <<<<<<<, ======= and >>>>>>> lines")
}

func templateError(pos diag.Pos) *diag.Diagnostic {
	return diag.Errorf(pos, "a value that starts with {{ is read as a mapping inside a mapping").
		WithHint(`put the whole value in quotes, as in "{{ x }}"; to use a parameter, write ${x}`)
}

func bracketError(pos diag.Pos) *diag.Diagnostic {
	return diag.Errorf(pos, "a ref tag or reference has no quotes inside brackets, so its braces are read as a mapping").WithHint(bracketHint)
}

func unknownAnchor(pos diag.Pos, shown string) *diag.Diagnostic {
	return diag.Errorf(pos, "invalid YAML: unknown anchor %s", shown).
		WithHint("an anchor must be defined above its alias, in the same file; text that starts with * needs quotes")
}

// explain says where the text is wrong, why, and how to mend it.
func (e *syntaxError) explain(o ReadOptions) *diag.Diagnostic {
	if e.vastFrom > 0 {
		return diag.Errorf(diag.Pos{File: o.File, Line: e.vastFrom}, "the file has lines and commas beyond the limit of %d million values, and a mistake or unusual YAML from here on", MaxValues/1_000_000).
			WithHint("split the data over several files")
	}
	lines := SplitLines(e.text)
	for i, line := range lines {
		if problem := checkCharacters(suspect{o.File, i + 1, line}); problem != nil {
			return problem
		}
	}
	number, problem := locate(SplitLines(e.masked))
	number = min(max(number, 1), len(lines))
	at := suspect{o.File, number, lines[number-1]}
	before := suspect{file: o.File}
	for i := number - 1; i > 0 && before.number == 0; i-- {
		if text := strings.TrimSpace(lines[i-1]); text != "" && text[0] != '#' {
			before = suspect{o.File, i, lines[i-1]}
		}
	}
	if cause := findCause(at, before, problem); cause != nil {
		return cause
	}
	return translate(at, problem, o)
}

// A suspect is a line that may hold the fault.
type suspect struct {
	file   string
	number int
	text   string
}

func (s suspect) pos(offset int) diag.Pos {
	return diag.Pos{File: s.file, Line: s.number, Column: utf8.RuneCountInString(s.text[:max(offset, 0)]) + 1}
}

// indent returns the length of the spaces and list dashes that start the line.
func (s suspect) indent() int {
	rest := strings.TrimLeft(s.text, " ")
	for strings.HasPrefix(rest, "- ") {
		rest = strings.TrimLeft(rest[1:], " ")
	}
	return len(s.text) - len(rest)
}

// valueStart returns the offset of what follows the line's key, or else of its content.
func (s suspect) valueStart() int {
	if _, rest, found := strings.Cut(s.text, ": "); found {
		return len(s.text) - len(strings.TrimLeft(rest, " "))
	}
	return s.indent()
}

// checkCharacters finds what is wrong wherever it stands.
func checkCharacters(s suspect) *diag.Diagnostic {
	for _, marker := range []string{conflictStart, conflictEnd} {
		if strings.HasPrefix(s.text, marker) {
			return conflictError(s.pos(0))
		}
	}
	for i, r := range s.text {
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(s.text[i:], "\ufffd"):
			return diag.Errorf(s.pos(i), "the file is not valid UTF-8").
				WithHint("it may be in Latin-1 or Windows-1252: save it as UTF-8")
		case r == 0:
			return diag.Errorf(s.pos(i), "the file holds a NUL byte").
				WithHint("it may be binary, or UTF-16 without a byte order mark: save it as UTF-8")
		case !isPrintable(r):
			return diag.Errorf(s.pos(i), "YAML does not allow this control character").
				WithHint(`remove it, or write it as an escape such as \x1b inside double quotes`)
		}
	}
	return nil
}

// isPrintable reports whether a YAML file may hold r.
func isPrintable(r rune) bool {
	return r >= ' ' && r <= '~' || r == '\t' || isBreak(r) || r >= 0xa0 && r != 0xfffe && r != 0xffff
}

// findCause looks for the common mistakes, which yaml.v3 names only by their effect.
func findCause(at, before suspect, problem string) *diag.Diagnostic {
	if problem == unclosedQuote || strings.HasPrefix(problem, "exceeded max depth") {
		return nil
	}
	if tab := strings.IndexByte(at.text, '\t'); tab >= 0 && strings.Trim(at.text[:tab], " -") == "" {
		return diag.Errorf(at.pos(tab), "a tab is used for indentation, and YAML allows only spaces").
			WithHint("replace the tabs with spaces")
	}
	for _, s := range []suspect{at, before} {
		if i := strings.Index(s.text, noBreakSpace); i >= 0 && isStructure(s.text[s.indent():i]) {
			return noBreakError(s.pos(i))
		}
	}
	if start := at.valueStart(); strings.HasPrefix(at.text[start:], "{{") {
		return templateError(at.pos(start))
	}
	inBrackets := strings.Contains(problem, "','") || strings.Contains(problem, "node content")
	if i := unquotedIndex(at.text, "?{", "?<", "${"); i >= 0 && inBrackets {
		return bracketError(at.pos(i))
	}
	if strings.HasPrefix(problem, "mapping values") && unquotedIndex(at.text[at.valueStart():], ": ", ":\n", ":\r") < 0 {
		return missingSpace(before)
	}
	if strings.HasPrefix(problem, "could not find expected ':'") {
		return missingSpace(at)
	}
	return nil
}

// unquotedIndex returns the offset of the first of the parts that is outside quotes, or -1.
func unquotedIndex(line string, parts ...string) int {
	var quote byte
	for i := range len(line) {
		switch c := line[i]; {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		default:
			for _, part := range parts {
				if strings.HasPrefix(line[i:], part) {
					return i
				}
			}
		}
	}
	return -1
}

// missingSpace reports a line such as key:value.
func missingSpace(s suspect) *diag.Diagnostic {
	content := strings.TrimSpace(s.text)
	key, rest, _ := strings.Cut(content, ":")
	if rest == "" || strings.Contains(content, ": ") || strings.HasSuffix(content, ":") || strings.Contains(key, " ") {
		return nil
	}
	return diag.Errorf(s.pos(strings.IndexByte(s.text, ':')), "a key needs a space after its colon").WithHint("write key: value")
}

// translate puts a complaint of yaml.v3 in a user's words. Only one of them quotes the input.
func translate(at suspect, problem string, o ReadOptions) *diag.Diagnostic {
	start, value := at.pos(at.indent()), at.pos(at.valueStart())
	fault := func(pos diag.Pos, message, hint string) *diag.Diagnostic {
		return diag.Errorf(pos, "invalid YAML: %s", message).WithHint(hint)
	}
	is := func(prefix string) bool { return strings.HasPrefix(problem, prefix) }
	switch {
	case is("exceeded max depth"):
		return tooDeep(start, "")
	case is("unknown anchor"):
		name := strings.TrimSuffix(strings.TrimPrefix(problem, "unknown anchor '"), "' referenced")
		return unknownAnchor(at.pos(strings.Index(at.text, "*"+name)), o.show(name))
	case is(unclosedQuote):
		return fault(at.pos(strings.IndexAny(at.text, `"'`)), "a quote opens on this line and is not closed where the value ends",
			`close it; a quote inside the text is written '' in single quotes and \" in double quotes`)
	case is("found unknown escape"), is("did not find expected hexdecimal"), is("found invalid Unicode"):
		return fault(at.pos(strings.IndexByte(at.text, '\\')), "unknown escape in double quotes",
			`write \\ for a backslash, or use single quotes, which have no escapes`)
	case is("mapping values"):
		return fault(start, "a key cannot start here",
			`check the indentation of this line and the colon of the one above; a value that holds ": " needs quotes`)
	case is("could not find expected ':'"):
		return fault(start, "this line has no key", "write key: value, or indent the line if it continues the one above")
	case is("did not find expected ','"):
		return fault(value, "expected a comma or a closing "+problem[len(problem)-2:len(problem)-1],
			"close the bracket, or put the value in quotes if it is text")
	case is("did not find expected key"), is("did not find expected '-'"), is("did not find expected <document start>"):
		return fault(start, "this line does not fit the block that it is in",
			"line it up with the keys or dashes beside it; if text follows a closing quote or bracket, put the whole value in quotes")
	case is("block sequence entries"):
		return fault(value, "a list cannot start here", "start the list on the next line, or put the value in quotes if it is text")
	case is("found character that cannot start"), is("did not find expected alphabetic"), is("did not find expected comment"):
		return fault(value, "a value cannot start with this character", "text that starts with one of @ ` % * & | > needs quotes")
	case is("did not find expected node content"):
		return fault(value, "a value is missing", "check for a bracket that is not closed, or a comma too many")
	}
	return fault(start, problem, "check the indentation, and put text that holds YAML's own characters in quotes")
}
