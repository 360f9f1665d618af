package jsonnet

import "slices"

func setNatives() []native {
	return []native{
		{"sort(arr:array, ~keyF?:function)", inGo, stdSort},
		{"uniq(arr:array, ~keyF?:function)", shortcut, stdUniq},
		{"minArray(arr:array, keyF?:function, onEmpty?)", onlyInGo, extreme(-1)},
		{"maxArray(arr:array, keyF?:function, onEmpty?)", onlyInGo, extreme(+1)},
		{"setMember(~x, arr:array, ~keyF?:function)", shortcut, stdSetMember},
		{"setUnion(a:array, b:array, ~keyF?:function)", shortcut, merge(onlyLeft | onlyRight | onBothSides)},
		{"setInter(a:array, b:array, ~keyF?:function)", shortcut, merge(onBothSides)},
		{"setDiff(a:array, b:array, ~keyF?:function)", shortcut, merge(onlyLeft)},
	}
}

// key applies the argument keyF, which has that place, to an item.
func (c call) key(keyF int, item *val) val {
	if !c.given(keyF) {
		return c.force(nil, item)
	}
	return c.call(nil, c.function(keyF), *item)
}

func stdSort(c call) val {
	items := c.items(0)
	if len(items) < 2 && c.Mode == CPP {
		return c.arg(0)
	}
	type keyed struct {
		key   val
		place int
	}
	order := make([]keyed, len(items))
	for i := range items {
		order[i] = keyed{c.key(1, &items[i]), i}
	}
	slices.SortFunc(order, func(a, b keyed) int {
		c.poll()
		if sign := c.compare(nil, a.key, b.key); sign != 0 {
			return sign
		}
		return a.place - b.place
	})
	return c.arrayOf(len(items), func(i int) val { return items[order[i].place] })
}

func stdUniq(c call) val {
	items := c.items(0)
	if len(items) < 2 {
		return c.arg(0)
	}
	last := c.key(1, &items[0])
	kept := []val{items[0]}
	for i := 1; i < len(items); i++ {
		if key := c.key(1, &items[i]); !c.equal(nil, last, key) {
			kept, last = append(kept, items[i]), key
		}
	}
	return newArray(kept)
}

// extreme finds the first item whose key is the least or the greatest, by the sign.
func extreme(sign int) func(call) val {
	return func(c call) val {
		items := c.items(0)
		if len(items) == 0 && c.given(2) {
			return c.arg(2)
		} else if len(items) == 0 {
			panic(failf(nil, "%s is empty, and onEmpty is not given", c.describe(0)))
		}
		var best, bestKey val
		for i := range items {
			item := c.force(nil, &items[i])
			if key := c.key(1, &item); i == 0 || sign*c.compare(nil, key, bestKey) > 0 {
				best, bestKey = item, key
			}
		}
		return best
	}
}

// order is how the set functions compare. Equal keys need not have an order.
func (c call) order(keyF int, left, right *val) int {
	l, r := c.key(keyF, left), c.key(keyF, right)
	if c.equal(nil, l, r) {
		return 0
	}
	return c.compare(nil, l, r)
}

// stdSetMember goes from the left as the library does, which matters if the array is not sorted.
func stdSetMember(c call) val {
	items := c.array(1)
	for i := range items {
		if sign := c.order(2, &c.args[0], &items[i]); sign <= 0 {
			return newBoolean(sign == 0)
		}
	}
	return falseValue
}

// The items that a merge of two sets can keep.
const (
	onlyLeft = 1 << iota
	onlyRight
	onBothSides
)

func merge(keep int) func(call) val {
	return func(c call) val {
		left, right := c.items(0), c.items(1)
		c.spend(len(left)+len(right), itemWork)
		var merged []val
		take := func(side int, items ...val) {
			if keep&side != 0 {
				merged = c.appendItems(merged, items...)
			}
		}
		for len(left) > 0 && len(right) > 0 {
			switch sign := c.order(2, &left[0], &right[0]); {
			case sign < 0:
				take(onlyLeft, left[0])
				left = left[1:]
			case sign > 0:
				take(onlyRight, right[0])
				right = right[1:]
			default:
				take(onBothSides, left[0])
				left, right = left[1:], right[1:]
			}
		}
		take(onlyLeft, left...)
		take(onlyRight, right...)
		return newArray(merged)
	}
}
