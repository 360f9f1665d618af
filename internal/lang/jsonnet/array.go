package jsonnet

import "slices"

// From this length on, an array that gets items in front is given room for more.
const longArray = 256

// An array owns the spare capacity of its items, if they have any; see joinArrays.
type array struct {
	items []val
	from  mark
}

func newArray(items []val) *array { return &array{items: items} }

// arrayOf returns an array of n items, which item makes.
func (e *evaluation) arrayOf(n int, item func(i int) val) *array {
	checkItems(nil, n)
	e.spend(n, itemWork)
	items := make([]val, n)
	for i := range items {
		items[i] = item(i)
	}
	return newArray(items)
}

func (e *evaluation) bytesArray(data []byte) *array {
	return e.arrayOf(len(data), func(i int) val { return newInt(int(data[i])) })
}

// joinArrays adds in place where it can, and hands the spare capacity on. That makes a long run of + linear.
// A constant has no spare capacity, so it is never written to.
func (e *evaluation) joinArrays(at mark, left, right *array) *array {
	size := len(left.items) + len(right.items)
	checkItems(at, size)
	if size > cap(left.items) {
		if len(right.items) >= longArray && len(left.items) <= len(right.items)/8 {
			return &array{e.prepend(left.items, right), at}
		}
		e.spend(len(left.items), copyWork)
	}
	e.spend(len(right.items), copyWork)
	joined := &array{append(left.items, right.items...), at}
	left.clip()
	return joined
}

func (a *array) clip() {
	if cap(a.items) > len(a.items) {
		a.items = slices.Clip(a.items)
	}
}

// A headroom is the unused start of a buffer. Its capacity reaches over the items that follow.
// The evaluation keeps the latest few, since a slice cannot reach back and most arrays never need one.
type headroom []val

func (h headroom) fits(count int, before []val) bool {
	return count <= len(h) && cap(h) > len(h) && &h[:len(h)+1][len(h)] == &before[0]
}

func (e *evaluation) prepend(front []val, rest *array) []val {
	e.spend(len(front), copyWork)
	size := len(front) + len(rest.items)
	for i, room := range e.headrooms {
		if room.fits(len(front), rest.items) {
			start := len(room) - len(front)
			copy(room[start:], front)
			joined := room[start : start+size : len(room)+cap(rest.items)]
			e.headrooms[i] = room[:start]
			rest.clip()
			return joined
		}
	}
	e.spend(len(rest.items), copyWork)
	spare := size / 4
	buffer := make([]val, spare, spare+size+spare)
	copy(e.headrooms[1:], e.headrooms[:])
	e.headrooms[0] = buffer
	return append(append(buffer[spare:], front...), rest.items...)
}

// appendItems is append, within the limit.
func (e *evaluation) appendItems(items []val, more ...val) []val {
	checkItems(nil, len(items)+len(more))
	e.spend(len(more), copyWork)
	return append(items, more...)
}

func checkItems(at mark, n int) {
	if n > maxItems {
		panic(failf(at, "an array would have more than %d items", maxItems))
	}
}
