package jsonnet

import (
	"math"
	"slices"
	"strings"
)

func arrayNatives() []native {
	return []native{
		{"makeArray(sz:number, func:function)", builtIn, stdMakeArray},
		{"range(from:number, to:number)", builtIn, stdRange},
		{"repeat(what:string, count:number)", shortcut, stdRepeat},
		{"slice(indexable:string/array, index:number/null, end:number/null, step:number/null)", shortcut, stdSlice},
		{"reverse(arr:array)", inGo, stdReverse},
		{"map(func:function, arr:string/array)", shortcut, stdMap},
		{"filter(func:function, arr:array)", builtIn, stdFilter},
		{"flatMap(func:function, arr:string/array)", inGo, stdFlatMap},
		{"$flatMapArray(func:function, arr:array)", builtIn, stdFlatMap}, // a comprehension in the library
		{"foldl(~func:function, arr:string/array, ~init)", inGo, stdFoldl},
		{"foldr(~func:function, arr:string/array, ~init)", inGo, stdFoldr},
		{"join(sep:string/array, arr:array)", builtIn, stdJoin},
		{"all(arr:array)", shortcut, func(c call) val { return newBoolean(!hasBoolean(c, false)) }},
		{"any(arr:array)", shortcut, func(c call) val { return newBoolean(hasBoolean(c, true)) }},
		{"member(arr:string/array, ~x)", inGo, stdMember},
		{"contains(arr:array, ~elem)", inGo, func(c call) val { return newBoolean(c.indexOf(c.array(0), c.args[1]) >= 0) }},
		{"remove(arr:array, elem)", onlyInGo, stdRemove},
		{"removeAt(arr:array, at|i:number)", onlyInGo, stdRemoveAt},
	}
}

// count is for a size, which go-jsonnet takes for zero if it is negative.
func count(c call, i int) int {
	if c.Mode == CPP {
		return c.natural(i)
	}
	return max(0, c.integer(i))
}

func stdMakeArray(c call) val {
	fn := c.function(1)
	return c.arrayOf(count(c, 0), func(i int) val { return c.callLater(fn, newInt(i)) })
}

func stdRange(c call) val {
	from, to := c.integer(0), c.integer(1)
	return c.arrayOf(max(0, to-from+1), func(i int) val { return newInt(from + i) })
}

func stdRepeat(c call) val {
	times := min(count(c, 1), maxTextBytes+1)
	checkTextSize(nil, times*c.text(0).size())
	c.spend(times*c.text(0).size(), byteWork)
	return newText(strings.Repeat(c.string(0), times))
}

// stdSlice leaves fractions and steps below 1 to the library.
func stdSlice(c call) val {
	t, isText := c.arg(0).(*text)
	var length int
	if isText {
		length = t.length()
	} else {
		length = len(c.array(0))
	}
	bounds := [...]int{0, length, 1}
	for i := range bounds {
		if n, ok := c.arg(i + 1).(*number); ok && n.is != math.Floor(n.is) {
			return nil
		} else if ok {
			bounds[i] = truncate(n.is)
		}
	}
	within := func(i int) int {
		if i < 0 {
			return max(0, length+i)
		}
		return min(i, length)
	}
	start, step := within(bounds[0]), bounds[2]
	end := max(start, within(bounds[1]))
	switch {
	case step < 1 || isText && step > 1:
		return nil
	case isText:
		return c.substring(nil, t, start, end)
	case step == 1:
		return newArray(c.array(0)[start:end:end])
	}
	items := c.array(0)
	return c.arrayOf((end-start+step-1)/step, func(i int) val { return items[start+i*step] })
}

func stdReverse(c call) val {
	items := slices.Clone(c.items(0))
	slices.Reverse(items)
	return newArray(items)
}

func stdMap(c call) val {
	fn, items := c.function(0), c.items(1)
	return c.arrayOf(len(items), func(i int) val { return c.callLater(fn, items[i]) })
}

func stdFilter(c call) val {
	var kept []val
	for _, item := range c.items(1) {
		if expect[*boolean](c, "the result of the function", c.call(nil, c.function(0), item)).is {
			kept = append(kept, item)
		}
	}
	return newArray(kept)
}

func stdFlatMap(c call) val {
	const role = "the result of the function"
	var items []val
	var joined strings.Builder
	overText := c.arg(1).kind() == stringKind
	for _, item := range c.items(1) {
		switch result := c.call(nil, c.function(0), item); {
		case !overText:
			items = c.appendItems(items, expect[*array](c, role, result).items...)
		case result.kind() != nullKind || c.Mode == Go:
			joined.WriteString(expect[*text](c, role, result).String())
			checkTextSize(nil, joined.Len())
		}
	}
	if overText {
		return newText(joined.String())
	}
	return newArray(items)
}

func stdFoldl(c call) val {
	running := c.args[2]
	for _, item := range c.items(1) {
		running = c.fold(c.function(0), running, item)
	}
	return c.force(nil, &running)
}

func stdFoldr(c call) val {
	running := c.args[2]
	for _, item := range slices.Backward(c.items(1)) {
		running = c.fold(c.function(0), item, running)
	}
	return c.force(nil, &running)
}

// stdJoin skips null.
func stdJoin(c call) val {
	if separator, ok := c.arg(0).(*array); ok {
		var joined []val
		for i, part := range present[*array](c, c.items(1)) {
			if i > 0 {
				joined = c.appendItems(joined, separator.items...)
			}
			joined = c.appendItems(joined, part.items...)
		}
		return newArray(joined)
	}
	separator, parts, size := c.string(0), present[*text](c, c.items(1)), 0
	for _, part := range parts {
		size += len(separator) + part.size()
	}
	checkTextSize(nil, size)
	joined := textBuilder{evaluation: c.evaluation, at: c.here(), tail: c.buffer()}
	for i, part := range parts {
		if i > 0 {
			joined.tail = append(joined.tail, separator...)
		}
		joined.add(part)
	}
	c.spare = joined.tail
	return joined.text()
}

func present[T val](c call, items []val) []T {
	parts := make([]T, 0, len(items))
	for i := range items {
		if item := c.force(nil, &items[i]); item.kind() != nullKind {
			parts = append(parts, expect[T](c, "an item", item))
		}
	}
	return parts
}

func hasBoolean(c call, wanted bool) bool {
	items := c.items(0)
	for i := range items {
		if expect[*boolean](c, "an item", c.force(nil, &items[i])).is == wanted {
			return true
		}
	}
	return false
}

// indexOf returns the first item that equals a value or thunk, or -1.
func (e *evaluation) indexOf(items []val, wanted val) int {
	for i := range items {
		if e.equal(nil, e.force(nil, &items[i]), e.force(nil, &wanted)) {
			return i
		}
	}
	return -1
}

// isMember compares with the items after a match too, if C++ does.
func (e *evaluation) isMember(items []val, wanted val) bool {
	first := e.indexOf(items, wanted)
	for i := first; i >= 0 && e.Mode == CPP; {
		items = items[i+1:]
		i = e.indexOf(items, wanted)
	}
	return first >= 0
}

func stdMember(c call) val {
	whole, ok := c.arg(0).(*text)
	if !ok {
		return newBoolean(c.isMember(c.array(0), c.args[1]))
	}
	part := expect[*text](c, "the argument x", c.arg(1)).String()
	return newBoolean(strings.Contains(whole.String(), part) && (part != "" || c.Mode == Go))
}

func stdRemove(c call) val {
	items := c.items(0)
	if i := c.indexOf(items, c.arg(1)); i >= 0 {
		return newArray(slices.Concat(items[:i], items[i+1:]))
	}
	return c.arg(0)
}

func stdRemoveAt(c call) val {
	items := c.items(0)
	i := position(nil, c.arg(0), len(items), newInt(c.integer(1)))
	return newArray(slices.Concat(items[:i], items[i+1:]))
}
