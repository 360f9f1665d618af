package jsonnet

import (
	"math"
	"strings"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A val is a *null, *boolean, *number, *text, *array, *object or *function.
// In a slot, an item or a field it may also be a *thunk.
type val interface{ kind() kind }

// A mark says where a value or a piece of code came from. For code it is a null that has only a position.
// For data it is the very value that was converted, so that this can be given back. It is nil if it is not known.
type mark = *value.Value

func markAt(pos diag.Pos) mark { return new(value.Value{}.WithPos(pos)) }

func positionOf(at mark) diag.Pos {
	if at == nil {
		return diag.Pos{}
	}
	return at.Pos()
}

// A kind is the type of a value, or a set of types.
type kind uint8

const (
	stringKind kind = 1 << iota
	arrayKind
	objectKind
	numberKind
	booleanKind
	functionKind
	nullKind
	anyKind = 1<<iota - 1
)

// String returns what std.type calls a single kind.
func (k kind) String() string {
	switch k {
	case stringKind:
		return "string"
	case arrayKind:
		return "array"
	case objectKind:
		return "object"
	case numberKind:
		return "number"
	case booleanKind:
		return "boolean"
	case functionKind:
		return "function"
	}
	return "null"
}

func (k kind) withArticle() string {
	var names []string
	for one := stringKind; one <= nullKind; one <<= 1 {
		switch k & one {
		case 0:
		case nullKind:
			names = append(names, one.String())
		case arrayKind, objectKind:
			names = append(names, "an "+one.String())
		default:
			names = append(names, "a "+one.String())
		}
	}
	return strings.Join(names, " or ")
}

type null struct{ from mark }

type boolean struct {
	is   bool
	from mark
}

// A number is always finite.
type number struct {
	is   float64
	from mark
}

// A thunk is an expression that has not been needed yet.
type thunk struct {
	code   code
	env    *frame
	result val
}

func (*null) kind() kind     { return nullKind }
func (*boolean) kind() kind  { return booleanKind }
func (*number) kind() kind   { return numberKind }
func (*text) kind() kind     { return stringKind }
func (*array) kind() kind    { return arrayKind }
func (*object) kind() kind   { return objectKind }
func (*function) kind() kind { return functionKind }
func (*thunk) kind() kind    { return 0 }

// Constants, which spare the commonest allocations.
var (
	nullValue  = &null{}
	trueValue  = &boolean{is: true}
	falseValue = &boolean{}
	smallInts  = func() (table [1024]number) {
		for i := range table {
			table[i].is = float64(i)
		}
		return table
	}()
)

func newBoolean(is bool) val {
	if is {
		return trueValue
	}
	return falseValue
}

func newInt(i int) val {
	if i >= 0 && i < len(smallInts) {
		return &smallInts[i]
	}
	return &number{is: float64(i)}
}

// newNumber refuses a result that is not finite.
func newNumber(at mark, n float64) val {
	if i := int(n); i >= 0 && i < len(smallInts) && math.Float64bits(smallInts[i].is) == math.Float64bits(n) {
		return &smallInts[i]
	}
	if math.IsNaN(n) {
		panic(failf(at, "the result is not a number"))
	}
	if math.IsInf(n, 0) {
		panic(failf(at, "overflow: the result is too large for a number"))
	}
	return &number{n, at}
}

// truncate cuts a fraction off, and keeps the result so small that two can be added.
func truncate(n float64) int {
	const largest = min(1<<53, math.MaxInt/2)
	return int(max(-largest, min(n, largest)))
}

// later returns a value that is computed when it is first read.
func later(compute func(e *evaluation) val) val {
	return &thunk{code: func(e *evaluation, _ *frame) val { return compute(e) }}
}
