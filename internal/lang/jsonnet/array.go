package jsonnet

import "slices"

// An array owns the spare capacity of its items, if they have any; see joinArrays.
type array struct {
	items []val
	from  mark
}

func newArray(items []val) *array { return &array{items: items} }

// arrayOf returns an array of n items, which item makes.
func arrayOf(n int, item func(i int) val) *array {
	checkItems(nil, n)
	items := make([]val, n)
	for i := range items {
		items[i] = item(i)
	}
	return newArray(items)
}

func bytesArray(data []byte) *array {
	return arrayOf(len(data), func(i int) val { return newInt(int(data[i])) })
}

// joinArrays appends in place where it can, and hands the spare capacity on. That makes a long run of + linear.
// A constant has no spare capacity, so it is never written to.
func joinArrays(at mark, left, right *array) *array {
	checkItems(at, len(left.items)+len(right.items))
	joined := &array{append(left.items, right.items...), at}
	if cap(left.items) > len(left.items) {
		left.items = slices.Clip(left.items)
	}
	return joined
}

// appendItems is append, within the limit.
func appendItems(items []val, more ...val) []val {
	checkItems(nil, len(items)+len(more))
	return append(items, more...)
}

func checkItems(at mark, n int) {
	if n > maxItems {
		panic(failf(at, "an array would have more than %d items", maxItems))
	}
}
