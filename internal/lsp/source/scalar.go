package source

import (
	"sort"
	"strings"
)

// A Scalar finds the parts of a string in the text that spells it. Quotes, escapes and folding add and drop
// bytes, but keep the order of the others: the third $ of the string is the third one written.
type Scalar struct {
	text  *Text
	start int
	value string
	seen  map[byte]occurrences
}

type occurrences struct{ inValue, written []int }

// Locate returns where a part of the string is written. It must not be empty.
func (s *Scalar) Locate(start, end int) Span {
	first := s.offset(start)
	return Span{first, min(max(first, s.offset(end-1))+1, len(s.text.Content))}
}

func (s *Scalar) offset(i int) int {
	b := s.value[i]
	found, known := s.seen[b]
	if !known {
		found.inValue = indexes(s.value, 0, b, len(s.value))
		found.written = indexes(s.text.Content, s.start, b, len(found.inValue))
		if s.seen == nil {
			s.seen = map[byte]occurrences{}
		}
		s.seen[b] = found
	}
	if n := sort.SearchInts(found.inValue, i); n < len(found.written) {
		return found.written[n]
	}
	return s.start // an escape stands for it
}

func indexes(text string, from int, b byte, most int) (found []int) {
	for len(found) < most {
		i := strings.IndexByte(text[from:], b)
		if i < 0 {
			break
		}
		found, from = append(found, from+i), from+i+1
	}
	return found
}
