package py

import (
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

// From returns a copy of v that may be changed. Only the containers that are then read get converted.
func From(v value.Value) Value {
	switch v.Kind() {
	case value.Bool:
		return Bool(v.Bool())
	case value.Int:
		if i, ok := v.Int(); ok {
			return Int(i)
		}
		return bigInt{v.BigInt()}
	case value.Float:
		return Float(v.Float())
	case value.String:
		return Str(v.Text())
	case value.Bytes:
		return Bytes(v.Text())
	case value.Date, value.Timestamp:
		t, zoned := pyfmt.Time(v)
		return DateTime{Time: t, Zoned: zoned, dateOnly: v.Kind() == value.Date}
	case value.List:
		return &List{source: new(v)}
	case value.Map:
		return &Dict{source: new(v)}
	}
	return None{}
}

// Tree is the reverse of From. Tuples become lists.
func Tree(v Value) value.Value {
	return MarkedTree(v, func(container value.Value) value.Value { return container })
}

// MarkedTree is Tree with mark applied to each container. Two containers
// of the result are value.Same exactly if they are one object in v.
func MarkedTree(v Value, mark func(value.Value) value.Value) value.Value {
	c := converter{mark: mark, done: map[Value]converted{}}
	return c.convert(v)
}

type converter struct {
	walk Walk
	text int // about how many bytes the tree takes when it is written out, shared parts each time
	mark func(value.Value) value.Value
	done map[Value]converted
}

type converted struct {
	tree value.Value
	size int
	text int
}

func (c *converter) addText(n int) {
	c.text += n
	CheckText(c.text)
}

func (c *converter) scalar(v Value) value.Value {
	tree := scalarTree(v)
	c.addText(len(tree.Text()) + c.walk.depth)
	return tree
}

func (c *converter) convert(v Value) value.Value {
	switch v.(type) {
	case *List, *Tuple, *Dict:
	default:
		return c.scalar(v)
	}
	if earlier, ok := c.done[v]; ok {
		c.walk.Enter(earlier.size)
		c.walk.Leave()
		c.addText(earlier.text)
		return earlier.tree
	}
	before := converted{size: c.walk.visited, text: c.text}
	c.walk.Enter(Len(v))
	tree := c.mark(c.container(v))
	c.walk.Leave()
	c.done[v] = converted{tree, c.walk.visited - before.size, c.text - before.text}
	return tree
}

func (c *converter) container(v Value) value.Value {
	if d, ok := v.(*Dict); ok {
		entries := make([]value.Entry, 0, d.Len())
		for key, item := range d.All() {
			entries = append(entries, value.Entry{Key: c.scalar(key), Value: c.convert(item)})
		}
		return value.NewMap(entries...)
	}
	items := make([]value.Value, 0, Len(v))
	for item := range Each(v) {
		items = append(items, c.convert(item))
	}
	return value.NewList(items...)
}

func scalarTree(v Value) value.Value {
	switch v := v.(type) {
	case None:
		return value.Value{}
	case Bool:
		return value.NewBool(bool(v))
	case Int:
		return value.NewInt(int64(v))
	case bigInt:
		return value.NewBigInt(v.Int)
	case Float:
		return value.NewFloat(float64(v))
	case Str, Markup:
		return value.NewString(Text(v))
	case Bytes:
		return value.NewBytes([]byte(v))
	case DateTime:
		return v.tree()
	}
	panic(NotData(v))
}

// NotData returns the error for a value that YAML or JSON cannot hold.
func NotData(v Value) *Error {
	err := WrongType(v, "plain data")
	if TryIter(v) != nil {
		err.Hint = "add | list"
	}
	return err
}
