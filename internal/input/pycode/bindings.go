package pycode

import (
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/proc/once"
)

// bindings are the names to which a Python module might bind a function, judging by its text.
// They let a template with built-in filters alone compile without Python, although the filter file
// says `import yaml` or calls `", ".join`. A name too many only costs a start of the interpreter.
type bindings struct {
	names    map[string]bool
	anything bool // the module makes up names as it runs
}

func (b *bindings) mayInclude(name string) bool { return b.anything || b.names[name] }

// A token is a comment, a string, a continued line end, a word, or one other character that is not blank.
var pythonToken = once.Regexp(`(?s)#[^\n]*|"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|` +
	`"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'|\\\n|[\pL\pM\pN_]+|[^ \t\f]`)

// A statement is one logical line, without comments.
type statement struct {
	indent int
	tokens []string
}

func scanBindings(source string) *bindings {
	b := &bindings{names: map[string]bool{}}
	localBelow := -1 // the indentation of the def or class whose body is being read
	for _, s := range statements(source) {
		if s.indent <= localBelow {
			localBelow = -1
		}
		tokens := s.tokens
		if tokens[0] == "async" && len(tokens) > 1 {
			tokens = tokens[1:]
		}
		b.anything = b.anything || makesUpNames(tokens)
		switch {
		case slices.Contains(tokens, "global"):
			b.addTargets(tokens)
		case localBelow >= 0:
		case (tokens[0] == "def" || tokens[0] == "class") && len(tokens) > 1:
			b.names[tokens[1]], localBelow = true, s.indent
		case tokens[0] != "import" || slices.Contains(tokens, ";"): // import binds modules
			b.addTargets(tokens)
		}
	}
	return b
}

// addTargets adds each word but attributes, what is called, and the module of a from.
func (b *bindings) addTargets(tokens []string) {
	for i, token := range tokens {
		if i > 0 && (tokens[i-1] == "." || tokens[i-1] == "from") {
			continue
		}
		if i+1 < len(tokens) && (tokens[i+1] == "." || tokens[i+1] == "(") {
			continue
		}
		b.names[token] = true
	}
}

func makesUpNames(tokens []string) bool {
	for i, token := range tokens {
		switch token {
		case "globals", "locals", "vars", "exec", "setattr", "__dict__", "f_globals", "__globals__":
			return true
		case "*":
			if i > 0 && tokens[i-1] == "import" {
				return true
			}
		}
	}
	return false
}

func statements(source string) []statement {
	if source == "" {
		return nil // most projects have no filter file, and need not compile the pattern
	}
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(files.Text([]byte(source)))) + "\n"
	var all []statement
	var current statement
	depth, lineStart := 0, 0
	for _, span := range pythonToken().FindAllStringIndex(source, -1) {
		token := source[span[0]:span[1]]
		switch token[0] {
		case '#', '\\':
			continue
		case '\n':
			if depth <= 0 && len(current.tokens) > 0 {
				all, current = append(all, current), statement{}
			}
			lineStart = span[1]
			continue
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		if len(current.tokens) == 0 {
			current.indent = span[0] - lineStart
		}
		current.tokens = append(current.tokens, token)
	}
	if depth != 0 {
		// The scan lost its place, so Python must judge the file.
		all = append(all, statement{tokens: []string{"import", "*"}})
	}
	return all
}
