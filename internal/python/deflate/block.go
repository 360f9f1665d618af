package deflate

import (
	"math/bits"
	"slices"
)

const (
	endOfBlock    = 256
	literalCodes  = 286
	distanceCodes = 30
	lengthCodes   = 19
)

type blockWriter struct {
	out     []byte
	pending uint64
	count   int
}

// A symbol is one code of an alphabet, and the plain bits that follow it.
type symbol struct{ code, extra, extraBits int }

// block writes tokens, which stand for raw, in the shortest of the three forms.
func (w *blockWriter) block(tokens []token, raw []byte, mayStore, last bool) {
	literalCounts, distanceCounts := make([]int, literalCodes), make([]int, distanceCodes)
	literalCounts[endOfBlock] = 1
	extraBits := 0
	for _, t := range tokens {
		literal, distance := t.symbols()
		literalCounts[literal.code]++
		if t.distance > 0 {
			distanceCounts[distance.code]++
		}
		extraBits += literal.extraBits + distance.extraBits
	}
	size := func(literals, distances code, headerBits int) int {
		return (3 + headerBits + literals.cost(literalCounts) + distances.cost(distanceCounts) + extraBits + 7) / 8
	}
	literals, distances := buildCode(literalCounts, 15), buildCode(distanceCounts, 15)
	header := new(blockWriter)
	header.describe(literals, distances)
	fixedLiterals, fixedDistances := fixedCodes()
	dynamic, fixed := size(literals, distances, 8*len(header.out)+header.count), size(fixedLiterals, fixedDistances, 0)

	final := 0
	if last {
		final = 1
	}
	switch {
	case mayStore && len(raw)+4 <= min(dynamic, fixed):
		w.bits(final, 3)
		w.align()
		w.bits(len(raw), 16)
		w.bits(len(raw)^0xffff, 16)
		w.out = append(w.out, raw...)
	case fixed <= dynamic:
		w.bits(1<<1|final, 3)
		w.tokens(tokens, fixedLiterals, fixedDistances)
	default:
		w.bits(2<<1|final, 3)
		w.describe(literals, distances)
		w.tokens(tokens, literals, distances)
	}
}

func (t token) symbols() (literal, distance symbol) {
	if t.distance == 0 {
		return symbol{code: t.length}, symbol{}
	}
	literal = bucket(t.length-minMatch, 2)
	if t.length == maxMatch {
		literal = symbol{code: 28}
	}
	literal.code += endOfBlock + 1
	return literal, bucket(t.distance-1, 1)
}

// bucket splits n by its magnitude and the given number of bits after its first.
func bucket(n, precision int) symbol {
	extraBits := max(0, bits.Len(uint(n))-1-precision)
	return symbol{code: extraBits<<precision + n>>extraBits, extra: n & (1<<extraBits - 1), extraBits: extraBits}
}

func fixedCodes() (literals, distances code) {
	run := func(length, count int) []int { return slices.Repeat([]int{length}, count) }
	return canonical(slices.Concat(run(8, 144), run(9, 112), run(7, 24), run(8, 8))), canonical(run(5, distanceCodes))
}

func (w *blockWriter) tokens(tokens []token, literals, distances code) {
	for _, t := range tokens {
		literal, distance := t.symbols()
		w.symbol(literals, literal)
		if t.distance > 0 {
			w.symbol(distances, distance)
		}
	}
	w.symbol(literals, symbol{code: endOfBlock})
}

// describe writes the header of a block that has its own codes.
func (w *blockWriter) describe(literals, distances code) {
	runs := append(runLengths(literals.lengths), runLengths(distances.lengths)...)
	counts := make([]int, lengthCodes)
	for _, s := range runs {
		counts[s.code]++
	}
	lengths := buildCode(counts, 7)
	padded := append(slices.Clone(lengths.lengths), make([]int, lengthCodes)...)
	order := []int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	for padded[order[len(order)-1]] == 0 {
		order = order[:len(order)-1]
	}
	w.bits(len(literals.lengths)-257, 5)
	w.bits(len(distances.lengths)-1, 5)
	w.bits(len(order)-4, 4)
	for _, i := range order {
		w.bits(padded[i], 3)
	}
	for _, s := range runs {
		w.symbol(lengths, s)
	}
}

// runLengths writes a list of code lengths in the alphabet that has symbols for repeats.
func runLengths(lengths []int) []symbol {
	var symbols []symbol
	for i := 0; i < len(lengths); {
		length, n := lengths[i], 1
		for i+n < len(lengths) && lengths[i+n] == length {
			n++
		}
		i += n
		if length != 0 {
			symbols, n = append(symbols, symbol{code: length}), n-1
		}
		for n > 0 {
			s, taken := symbol{code: length}, 1
			switch {
			case n < 3:
			case length != 0:
				taken = min(n, 6)
				s = symbol{16, taken - 3, 2}
			case n <= 10:
				s, taken = symbol{17, n - 3, 3}, n
			default:
				taken = min(n, 138)
				s = symbol{18, taken - 11, 7}
			}
			symbols, n = append(symbols, s), n-taken
		}
	}
	return symbols
}

func (w *blockWriter) symbol(c code, s symbol) {
	w.bits(c.words[s.code], c.lengths[s.code])
	w.bits(s.extra, s.extraBits)
}

func (w *blockWriter) bits(value, count int) {
	w.pending |= uint64(value) << w.count
	for w.count += count; w.count >= 8; w.count -= 8 {
		w.out = append(w.out, byte(w.pending))
		w.pending >>= 8
	}
}

func (w *blockWriter) align() { w.bits(0, (8-w.count)%8) }
