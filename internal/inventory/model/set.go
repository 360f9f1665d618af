package model

import (
	"hash/maphash"
	"slices"

	"github.com/purser-dev/purser/pkg/value"
)

// A Set holds values, and finds one that is Equal in constant time. The zero Set is empty.
type Set struct {
	seed    maphash.Seed
	buckets map[uint64][]value.Value
}

// Add puts v into the set.
func (s *Set) Add(v value.Value) {
	if s.buckets == nil {
		s.seed, s.buckets = maphash.MakeSeed(), map[uint64][]value.Value{}
	}
	hash := s.hash(v)
	s.buckets[hash] = append(s.buckets[hash], v)
}

// Has reports whether the set holds a value that equals v.
func (s *Set) Has(v value.Value) bool {
	return s.buckets != nil && slices.ContainsFunc(s.buckets[s.hash(v)], func(other value.Value) bool { return Equal(v, other) })
}

func (s *Set) hash(v value.Value) uint64 {
	sum := maphash.Comparable(s.seed, KeyOf(v))
	for _, item := range v.Items() {
		sum = maphash.Comparable(s.seed, [2]uint64{sum, s.hash(item)})
	}
	for _, entry := range v.Entries() {
		sum += maphash.Comparable(s.seed, [2]uint64{s.hash(entry.Key), s.hash(entry.Value)}) // in any order
	}
	return sum
}

// A ScalarKey is the same for two values that are Equal. Different ones may share it too.
type ScalarKey struct {
	number float64
	text   string
}

// KeyOf returns the ScalarKey of v.
func KeyOf(v value.Value) ScalarKey { return ScalarKey{AsNumber(v).Float(), v.Text()} }
