package merge

import (
	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/value"
)

// size is what a value amounts to with everything that it shares written out.
type size struct {
	values, text, depth int
}

func (s *size) add(other size) {
	s.values += other.values
	s.text += other.text
	s.depth = max(s.depth, other.depth)
}

func (s *size) nest(member size) {
	member.depth++
	s.add(member)
}

// measure stops counting once v is past the limit.
func measure(v *value.Value) size {
	if _, small := v.Int(); v.Kind() == value.Int && !small {
		return size{values: 1, text: len(v.Spelling())} // up to thousands of digits
	}
	if !isContainer(*v) {
		return size{values: 1, text: len(v.Text())}
	}
	s := size{values: 1, depth: 1}
	items, entries := v.Items(), v.Entries()
	for i := 0; i < len(items) && s.values <= codec.MaxValues; i++ {
		s.nest(measure(&items[i]))
	}
	for i := 0; i < len(entries) && s.values <= codec.MaxValues; i++ {
		s.text += len(entries[i].Key.Text())
		s.nest(measure(&entries[i].Value))
	}
	return s
}

// fits checks s against the limits, and blames c if it is past one.
func (r *Resolver) fits(c *cell, s size) bool {
	switch {
	case s.values > codec.MaxValues:
		return r.refuse(c, tooManyValues)
	case s.text > codec.MaxTextBytes:
		return r.refuse(c, tooMuchText)
	case s.depth > codec.MaxDepth:
		return r.refuse(c, tooDeep)
	}
	return true
}

// spend accounts for memory before it is allocated.
func (r *Resolver) spend(c *cell, s size) bool {
	r.built.add(s)
	return r.fits(c, r.built)
}
