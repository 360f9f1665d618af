// Package deflate writes the bytes that zlib writes at level 9.
//
// The format leaves a compressor free to choose its matches, blocks and codes, and compress/gzip
// chooses otherwise. Compressed text ends up in manifests, where any other bytes are a change to deploy.
// So each constant and tie-break here is zlib's, with its default window and memory level.
package deflate

import (
	"encoding/binary"
	"hash/crc32"
)

const (
	minMatch     = 3
	maxMatch     = 258
	windowSize   = 1 << 15
	minLookahead = maxMatch + minMatch + 1
	maxDistance  = windowSize - minLookahead
	tooFar       = 4096 // for a match of the least length
	maxChain     = 4096
	goodLength   = 32 // after a match this long, only a quarter of the chain is searched
	blockTokens  = 1<<14 - 1
)

// Gzip returns data as Python's gzip module compresses it at level 9, with no name and no time.
func Gzip(data []byte) []byte {
	w := &blockWriter{out: []byte{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 2, 0xff}}
	(&matcher{data: data}).compress(w)
	w.align()
	out := binary.LittleEndian.AppendUint32(w.out, crc32.ChecksumIEEE(data))
	return binary.LittleEndian.AppendUint32(out, uint32(len(data)))
}

// A token is a literal byte if its distance is zero, and otherwise a match.
type token struct{ length, distance int }

type matcher struct {
	data []byte
	// zlib's buffer holds two windows from base on. It cannot match base itself, nor store a block that began before it.
	base int
	head [1 << 15]int32 // the last place of each hash
	prev [windowSize]int32
}

// compress matches lazily: a match is written only if the next byte starts no longer one.
func (m *matcher) compress(w *blockWriter) {
	var tokens []token
	var waiting token // what would be written for the byte before pos
	start, covered := 0, 0
	flush := func(last bool) {
		w.block(tokens, m.data[start:covered], start >= m.base, last)
		tokens, start = tokens[:0], covered
	}
	for pos := 0; pos < len(m.data); {
		m.slide(pos)
		found := m.longest(pos, m.insert(pos), waiting.length)
		switch {
		case waiting.length >= minMatch && found.length <= waiting.length:
			tokens, covered = append(tokens, waiting), covered+waiting.length
			for pos++; pos < covered; pos++ {
				m.insert(pos)
			}
			found = token{}
		case covered < pos:
			tokens, covered = append(tokens, token{length: int(m.data[covered])}), pos
			pos++
		default:
			pos++
		}
		waiting = found
		if len(tokens) == blockTokens {
			flush(false)
		}
	}
	m.slide(len(m.data))
	if covered < len(m.data) {
		tokens, covered = append(tokens, token{length: int(m.data[covered])}), covered+1
	}
	flush(true)
}

func (m *matcher) slide(pos int) {
	if min(len(m.data), m.base+2*windowSize)-pos < minLookahead && pos-m.base >= windowSize+maxDistance {
		m.base += windowSize
	}
}

// insert returns the last place before pos with the same hash.
func (m *matcher) insert(pos int) int {
	if pos+minMatch > len(m.data) {
		return 0
	}
	hash := (int(m.data[pos])<<10 ^ int(m.data[pos+1])<<5 ^ int(m.data[pos+2])) % len(m.head)
	last := m.head[hash]
	m.prev[pos%windowSize], m.head[hash] = last, int32(pos)
	return int(last)
}

// longest returns the nearest of the longest matches at pos, if it is longer than toBeat.
func (m *matcher) longest(pos, candidate, toBeat int) (best token) {
	if candidate <= m.base || pos-candidate > maxDistance {
		return best
	}
	ahead := m.data[pos:min(len(m.data), pos+maxMatch)]
	tries := maxChain
	if toBeat >= goodLength {
		tries /= 4
	}
	for toBeat = max(toBeat, minMatch-1); tries > 0 && toBeat < len(ahead); tries-- {
		if earlier := m.data[candidate:]; earlier[toBeat] == ahead[toBeat] {
			length := 0
			for length < len(ahead) && earlier[length] == ahead[length] {
				length++
			}
			if length > toBeat {
				best, toBeat = token{length, pos - candidate}, length
			}
		}
		if candidate = int(m.prev[candidate%windowSize]); candidate <= max(m.base, pos-maxDistance) {
			break
		}
	}
	if best.length == minMatch && best.distance > tooFar {
		return token{}
	}
	return best
}
