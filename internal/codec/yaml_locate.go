package codec

import (
	"io"
	"sort"
	"strconv"
	"strings"
)

// A syntaxError is a text that yaml.v3 rejects. Finding out where and why costs several
// more parses, so it waits until somebody wants the message.
type syntaxError struct {
	text     string
	masked   string // what yaml.v3 was given: the same lines and columns
	vastFrom int    // if not 0, the text is too large for yaml.v3, and the scanner got to this line
}

// A complaint is an error of yaml.v3. Its line is often that of the enclosing block.
type complaint struct {
	line    int
	problem string
}

const unclosedQuote = "found unexpected end of stream"

// complain parses the first count lines. It also returns how many the parser asked for.
func complain(lines []string, count int) (c complaint, read int) {
	// yaml.v3 takes the first line for "no line", so the text starts on the second.
	r := &lineReader{current: "\n", lines: lines[:count]}
	_, err := decodeAll(r)
	if err == nil {
		return complaint{}, count
	}
	c.problem = strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, numbered := strings.CutPrefix(c.problem, "line "); numbered {
		var number string
		number, c.problem, _ = strings.Cut(rest, ": ")
		c.line, _ = strconv.Atoi(number) // 0, for unknown, if it is no number
	}
	return c, count - len(r.lines)
}

// A lineReader hands out one line at a time, which shows how far a parser got.
type lineReader struct {
	current string
	lines   []string
}

func (r *lineReader) Read(p []byte) (int, error) {
	if r.current == "" {
		if len(r.lines) == 0 {
			return 0, io.EOF
		}
		r.current, r.lines = r.lines[0], r.lines[1:]
	}
	n := copy(p, r.current)
	r.current = r.current[n:]
	return n, nil
}

// locate returns the faulty line: the end of the shortest prefix that draws the same complaint.
// The parser stops soon after the fault, so a search backwards from there takes few steps.
func locate(lines []string) (line int, problem string) {
	whole, failing := complain(lines, len(lines))
	if whole.problem == unclosedQuote || whole.problem == "found unexpected document indicator" {
		return whole.line - 1, unclosedQuote
	}
	same := func(count int) bool {
		c, _ := complain(lines, count)
		return c == whole
	}
	step := 1
	for ; failing > step && same(failing-step); step *= 2 {
		failing -= step
	}
	passing := max(failing-step, 0)
	line = passing + 1 + sort.Search(failing-passing-1, func(i int) bool { return same(passing + 1 + i) })
	// A quote that is left open ends at the next one, and the fault shows only there.
	if before, _ := complain(lines, line-1); before.problem == unclosedQuote {
		return before.line - 1, unclosedQuote
	}
	return line, whole.problem
}

// lineLength returns the length of the first line of text, with its end. YAML 1.1 knows six line ends.
func lineLength(text string) int {
	for i, r := range text {
		switch {
		case r == '\r' && strings.HasPrefix(text[i:], "\r\n"):
			return i + 2
		case isBreak(r):
			return i + len(string(r))
		}
	}
	return len(text)
}

func isBreak(r rune) bool {
	return r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

// SplitLines splits text after each line end, as the positions of YAML values count lines.
func SplitLines(text string) []string {
	var lines []string
	for text != "" {
		n := lineLength(text)
		lines, text = append(lines, text[:n]), text[n:]
	}
	return lines
}

// lineAt returns a line by its number, or "" if there is none.
func lineAt(text string, number int) string {
	for ; number > 1; number-- {
		text = text[lineLength(text):]
	}
	return text[:lineLength(text)]
}
