package syntax

import (
	"fmt"
	"strings"
)

// The parser recurses for each bracket, and for each link of a chain such as a + b + c or if … else if.
const (
	maxBrackets = 1000
	maxLinks    = 50_000
)

const (
	symbols    = "!$:~+-&|^=<>*/%"
	unarySigns = "+-~!$" // an operator of several characters cannot end in one
)

type excess struct {
	offset  int
	message string
}

// A scanner reads just enough of a text to tell code from strings and comments.
type scanner struct {
	text string
	at   int
	gaps []int

	level
	outer []level // one for each open bracket
}

type level struct {
	links int // no fewer than the levels of the tree above this point
	kept  int // those links that a comma or semicolon does not end
	binds int // the locals whose value this point is in; they cost the parser as much as brackets
}

// scan returns the offsets at which the parser needs a space, or else the place where the text nests too deeply.
func scan(text string) ([]int, *excess) {
	s := scanner{text: text}
	for s.at < len(text) {
		start := s.at
		s.token()
		if len(s.outer)+s.binds > maxBrackets {
			return nil, &excess{start, fmt.Sprintf("brackets or definitions are nested more than %d deep", maxBrackets)}
		}
		if s.links > maxLinks {
			return nil, &excess{start, fmt.Sprintf("the expression is a chain of more than %d parts", maxLinks)}
		}
	}
	return s.gaps, nil
}

func (s *scanner) token() {
	c := s.text[s.at]
	s.at++
	switch c {
	case ' ', '\n':
	case '"', '\'':
		s.quoted(c)
	case '@':
		s.verbatim()
	case '#':
		s.skipPast("\n")
	case '(', '[', '{':
		s.links++
		s.outer = append(s.outer, s.level)
		s.kept = s.links
	case ')', ']', '}':
		if last := len(s.outer) - 1; last >= 0 {
			s.level, s.outer = s.outer[last], s.outer[:last]
		}
	case ',', ';':
		s.links, s.binds = s.kept, max(0, s.binds-1)
	case '.':
		s.links++
	default:
		if inWord(c) {
			s.word()
		} else if strings.IndexByte(symbols, c) >= 0 {
			s.at--
			s.symbol()
		}
	}
}

func inWord(c byte) bool { return c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' }

func (s *scanner) word() {
	start := s.at - 1
	for s.at < len(s.text) && inWord(s.text[s.at]) {
		s.at++
	}
	switch s.text[start:s.at] {
	case "local", "assert":
		s.links++
		s.kept, s.binds = s.links, s.binds+1
	case "if", "for", "in", "error", "import", "importstr", "importbin":
		s.links++
	}
}

func (s *scanner) symbol() {
	switch rest := s.text[s.at:]; {
	case strings.HasPrefix(rest, "//"):
		s.skipPast("\n")
	case strings.HasPrefix(rest, "/*"):
		s.at += 2
		s.skipPast("*/")
	case strings.HasPrefix(rest, "|||"):
		s.block()
	default:
		s.operator()
	}
}

// operator passes a run of symbols. Of x==-1 the language gives up only the minus, where the parser splits all three.
func (s *scanner) operator() {
	start := s.at
	for s.at++; s.at < len(s.text) && strings.IndexByte(symbols, s.text[s.at]) >= 0; s.at++ {
		if rest := s.text[s.at:]; strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") || strings.HasPrefix(rest, "|||") {
			break
		}
	}
	run := s.text[start:s.at]
	length := max(1, len(strings.TrimRight(run, unarySigns)))
	// Each sign gets a space, since the parser also takes quadratic time over a run of them.
	for gap := length; gap < len(run) && len(run) > 2; gap++ {
		s.gaps = append(s.gaps, start+gap)
	}
	s.links += 1 + len(run) - length
}

func (s *scanner) skipPast(end string) {
	if i := strings.Index(s.text[s.at:], end); i >= 0 {
		s.at += i + len(end)
	} else {
		s.at = len(s.text)
	}
}

func (s *scanner) quoted(quote byte) {
	for ; s.at < len(s.text) && s.text[s.at] != quote; s.at++ {
		if s.text[s.at] == '\\' {
			s.at++
		}
	}
	s.at++
}

func (s *scanner) verbatim() {
	for _, quote := range []string{`"`, `'`} {
		if !strings.HasPrefix(s.text[s.at:], quote) {
			continue
		}
		// A doubled quote reads as the end of one string and the start of the next.
		for strings.HasPrefix(s.text[s.at:], quote) {
			s.at++
			s.skipPast(quote)
		}
		return
	}
}

// block passes a text block, which ends at the first line that lacks the indentation of its first.
func (s *scanner) block() {
	s.skipPast("\n")
	first := strings.TrimLeft(s.text[s.at:], "\n")
	indent := first[:len(first)-len(strings.TrimLeft(first, " \t"))]
	for indent != "" && s.at < len(s.text) && (s.text[s.at] == '\n' || strings.HasPrefix(s.text[s.at:], indent)) {
		s.skipPast("\n")
	}
	s.skipPast("|||")
}
