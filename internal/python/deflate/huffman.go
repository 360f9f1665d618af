package deflate

import (
	"math/bits"
	"slices"
)

// A code gives each symbol its length in bits and its word, reversed for writing.
type code struct{ lengths, words []int }

func (c code) cost(counts []int) int {
	total := 0
	for i, length := range c.lengths[:min(len(c.lengths), len(counts))] {
		total += length * counts[i]
	}
	return total
}

func canonical(lengths []int) code {
	words := make([]int, len(lengths))
	next := uint16(0)
	for length := 1; length <= 15; length++ {
		for i := range lengths {
			if lengths[i] == length {
				words[i] = int(bits.Reverse16(next) >> (16 - length))
				next++
			}
		}
		next <<= 1
	}
	return code{lengths, words}
}

type node struct{ weight, height, parent, depth int }

// A forest is a heap of trees. Which of two equal weights comes out first decides the code, so it moves as zlib's does.
type forest struct {
	nodes []node // the symbols come first
	heap  []int  // from index 1
}

// buildCode returns the Huffman code for counts, up to the last symbol that it uses.
func buildCode(counts []int, maxLength int) code {
	f := forest{nodes: make([]node, len(counts)), heap: []int{0}}
	last := -1
	for i, count := range counts {
		if count > 0 {
			f.nodes[i].weight, f.heap, last = count, append(f.heap, i), i
		}
	}
	// A code has at least two words.
	for len(f.heap) < 3 {
		filler := 0
		if last < 2 {
			last++
			filler = last
		}
		f.nodes[filler].weight, f.heap = 1, append(f.heap, filler)
	}
	return canonical(f.limitedLengths(f.join(), last+1, maxLength))
}

// join makes one tree, and returns the nodes below its root, lightest first.
func (f *forest) join() (order []int) {
	for i := (len(f.heap) - 1) / 2; i >= 1; i-- {
		f.sink(i)
	}
	for len(f.heap) > 2 {
		a := f.heap[1]
		f.heap[1], f.heap = f.heap[len(f.heap)-1], f.heap[:len(f.heap)-1]
		f.sink(1)
		b, parent := f.heap[1], len(f.nodes)
		f.nodes[a].parent, f.nodes[b].parent = parent, parent
		f.nodes = append(f.nodes, node{weight: f.nodes[a].weight + f.nodes[b].weight, height: 1 + max(f.nodes[a].height, f.nodes[b].height)})
		f.heap[1] = parent
		f.sink(1)
		order = append(order, a, b)
	}
	return order
}

func (f *forest) sink(i int) {
	noHeavier := func(i, j int) bool {
		a, b := f.nodes[f.heap[i]], f.nodes[f.heap[j]]
		return a.weight < b.weight || a.weight == b.weight && a.height <= b.height
	}
	for child := 2 * i; child < len(f.heap); i, child = child, 2*child {
		if child+1 < len(f.heap) && noHeavier(child+1, child) {
			child++
		}
		if noHeavier(i, child) {
			return
		}
		f.heap[i], f.heap[child] = f.heap[child], f.heap[i]
	}
}

// limitedLengths returns the depth of each symbol. Where the tree is too deep, it moves shallower leaves down to make room.
func (f *forest) limitedLengths(order []int, symbols, maxLength int) []int {
	lengths, perLength, tooDeep := make([]int, symbols), make([]int, maxLength+1), 0
	for _, i := range slices.Backward(order) {
		n := &f.nodes[i]
		if n.depth = f.nodes[n.parent].depth + 1; n.depth > maxLength {
			n.depth = maxLength
			tooDeep++
		}
		if i < symbols {
			lengths[i] = n.depth
			perLength[n.depth]++
		}
	}
	if tooDeep == 0 {
		return lengths
	}
	for ; tooDeep > 0; tooDeep -= 2 {
		length := maxLength - 1
		for perLength[length] == 0 {
			length--
		}
		perLength[length]--
		perLength[length+1] += 2
		perLength[maxLength]--
	}
	length := maxLength
	for _, i := range order {
		if i < symbols {
			for perLength[length] == 0 {
				length--
			}
			lengths[i] = length
			perLength[length]--
		}
	}
	return lengths
}
