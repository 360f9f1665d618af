package jsonnet

import (
	"strings"
	"unicode/utf8"
)

const (
	// Up to this size, copying two strings is cheaper than joining them later.
	shortText = 256
	// Up to this size, one of many pieces is copied.
	longText = 4096
)

// A text is a string, in valid UTF-8.
type text struct {
	flat  string
	from  mark
	rope  *rope // if not nil, flat is still empty
	chars int   // zero until they are counted
}

// A rope is a sum of strings that has not been read yet. It makes a long run of + linear.
type rope struct {
	left, right *text
	size        int
	reading     *work
}

func newText(s string) *text { return &text{flat: s} }

// constantText returns a text that has nothing left to compute, so that evaluations can share it.
func constantText(s string, from mark) *text {
	return &text{flat: s, from: from, chars: utf8.RuneCountInString(s)}
}

// decodedText returns the text of bytes, with U+FFFD for each one that is not UTF-8.
func decodedText(data []byte) *text {
	if utf8.Valid(data) {
		return newText(string(data))
	}
	return newText(string([]rune(string(data))))
}

func (t *text) String() string {
	if t.rope != nil {
		t.flatten()
	}
	return t.flat
}

func (t *text) flatten() {
	var whole strings.Builder
	whole.Grow(t.rope.size)
	t.rope.reading.spend(t.rope.size, byteWork)
	for pending := append(make([]*text, 0, 16), t); len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for ; next.rope != nil; next = next.rope.left {
			pending = append(pending, next.rope.right)
		}
		whole.WriteString(next.flat)
	}
	t.flat, t.rope = whole.String(), nil
}

// size counts bytes.
func (t *text) size() int {
	if t.rope != nil {
		return t.rope.size
	}
	return len(t.flat)
}

// length counts code points.
func (t *text) length() int {
	if t.chars == 0 && t.size() > 0 {
		t.chars = utf8.RuneCountInString(t.String())
	}
	return t.chars
}

func (e *evaluation) joinTexts(at mark, left, right *text) *text {
	size := left.size() + right.size()
	if size <= shortText {
		return &text{flat: left.flat + right.flat, from: at}
	}
	checkTextSize(at, size)
	// Short pieces at either end are joined, so that a string that grows by little needs few nodes.
	if r := left.rope; r != nil && r.right.size()+right.size() <= shortText {
		left, right = r.left, newText(r.right.flat+right.flat)
	} else if r := right.rope; r != nil && left.size()+r.left.size() <= shortText {
		left, right = newText(left.flat+r.left.flat), r.right
	}
	return &text{rope: &rope{left, right, size, &e.work}, from: at}
}

// A textBuilder makes a string of pieces. It does not copy a long one, so a loop that adds to a string is linear.
type textBuilder struct {
	*evaluation
	at   mark
	head *text // nil until there is a long piece
	tail []byte
}

func (b *textBuilder) add(piece *text) {
	switch {
	case piece.size() <= longText:
		b.tail = append(b.tail, piece.String()...)
	case b.head == nil && len(b.tail) == 0:
		b.head = piece
	default:
		b.head, b.tail = b.joinTexts(b.at, b.text(), piece), b.tail[:0]
	}
}

func (b *textBuilder) text() *text {
	checkTextSize(b.at, len(b.tail))
	b.spend(len(b.tail), byteWork)
	tail := &text{flat: string(b.tail), from: b.at}
	if b.head == nil {
		return tail
	}
	return b.joinTexts(b.at, b.head, tail)
}

func checkTextSize(at mark, size int) {
	if size > maxTextBytes {
		panic(failf(at, "a string would be longer than %d MB", maxTextBytes>>20))
	}
}

// A spelledText is the last text beyond ASCII that was indexed, so that a loop over one is linear.
type spelledText struct {
	of    *text
	runes []rune
}

// substring takes code points, which must be in bounds. The result knows its length, so a loop that shortens a text
// does not count it again at each step.
func (e *evaluation) substring(at mark, t *text, start, end int) *text {
	if t.length() == t.size() {
		return &text{flat: t.String()[start:end], chars: end - start, from: at}
	}
	if e.spelled.of != t {
		e.spelled = spelledText{t, []rune(t.String())}
		e.spend(t.size(), 2*byteWork)
	}
	e.spend(end-start, 2*byteWork)
	return &text{flat: string(e.spelled.runes[start:end]), chars: end - start, from: at}
}

// characters returns a string for each code point.
func (t *text) characters() []val {
	s := t.String()
	checkItems(nil, t.length())
	texts, items := make([]text, t.length()), make([]val, t.length())
	for i := range items {
		_, size := utf8.DecodeRuneInString(s)
		texts[i].flat, s = s[:size], s[size:]
		items[i] = &texts[i]
	}
	return items
}
