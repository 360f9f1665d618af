package jinja2

import (
	"crypto/sha512"
	"encoding/binary"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

// shuffle returns a shuffled copy. With a seed, the order is that of Python's random.Random(seed).shuffle.
func shuffle(v py.Value, a py.Args) py.Value {
	seed := a.Bind(0, "seed")[0]
	if py.IsUndefined(v) || py.TryIter(v) == nil {
		return v
	}
	items, below := py.Items(v), rand.IntN
	if py.Truth(seed) {
		below = newTwister(seedWords(seed)).below
	} else {
		a.Untracked("randomness")
	}
	for i := len(items) - 1; i > 0; i-- {
		j := below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
	return py.NewList(items...)
}

// seedWords returns a seed as 32-bit words, the lowest first.
func seedWords(seed py.Value) []uint32 {
	var number *big.Int
	if text, ok := py.AsText(seed); ok {
		sum := sha512.Sum512([]byte(text))
		number = new(big.Int).SetBytes(append([]byte(text), sum[:]...))
	} else if py.IsInteger(seed) {
		number = py.Big(seed)
	} else {
		panic(py.WrongType(seed, "an integer or a string as the seed"))
	}
	var words []uint32
	for word := range slices.Chunk(number.FillBytes(make([]byte, (number.BitLen()+31)/32*4)), 4) {
		words = append(words, binary.BigEndian.Uint32(word))
	}
	slices.Reverse(words)
	return words
}

const twisterSize = 624

// A twister is the generator MT19937.
type twister struct {
	state [twisterSize]uint32
	next  int
}

// newTwister is the generator's init_by_array.
func newTwister(key []uint32) *twister {
	t := &twister{}
	s := &t.state
	spread := func(i int) uint32 { return s[i-1] ^ s[i-1]>>30 }
	s[0] = 19650218
	for i := 1; i < twisterSize; i++ {
		s[i] = 1812433253*spread(i) + uint32(i)
	}
	i := 1
	mix := func(factor, offset uint32) {
		s[i] = (s[i] ^ spread(i)*factor) + offset
		if i++; i == twisterSize {
			s[0], i = s[twisterSize-1], 1
		}
	}
	for k := range max(twisterSize, len(key)) {
		j := k % len(key)
		mix(1664525, key[j]+uint32(j))
	}
	for range twisterSize - 1 {
		mix(1566083941, -uint32(i))
	}
	s[0] = 1 << 31
	return t
}

func (t *twister) uint32() uint32 {
	s, i := &t.state, t.next
	t.next = (i + 1) % twisterSize
	y := s[i]&(1<<31) | s[t.next]&(1<<31-1)
	s[i] = s[(i+397)%twisterSize] ^ y>>1 ^ y&1*0x9908b0df
	y = s[i]
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

func (t *twister) below(n int) int {
	for {
		if j := int(t.uint32() >> (32 - bits.Len(uint(n)))); j < n {
			return j
		}
	}
}
