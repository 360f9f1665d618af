package jsonnet

import (
	"math"

	"github.com/google/go-jsonnet/ast"

	"github.com/purser-dev/purser/internal/lang/jsonnet/percent"
)

func (e *evaluation) add(at mark, left, right val) val {
	switch l := left.(type) {
	case *text:
		return e.joinTexts(at, l, e.toText(at, right))
	case *number:
		if r, ok := right.(*number); ok {
			return newNumber(at, l.is+r.is)
		}
	case *object:
		if r, ok := right.(*object); ok {
			return e.joinObjects(at, l, r)
		}
	case *array:
		if r, ok := right.(*array); ok {
			return e.joinArrays(at, l, r)
		}
	}
	if r, ok := right.(*text); ok {
		return e.joinTexts(at, e.toText(at, left), r)
	}
	panic(wrongOperands(at, ast.BopPlus, left, right))
}

func wrongOperands(at mark, op ast.BinaryOp, left, right val) *failure {
	return failf(at, "the operator %s cannot take %s and %s", op, left.kind().withArticle(), right.kind().withArticle())
}

func (e *evaluation) mod(at mark, left, right val) val {
	if format, ok := left.(*text); ok {
		return e.format(at, format, right)
	}
	return e.arithmetic(at, ast.BopPercent, left, right)
}

// arithmetic is for the operators that take only numbers.
func (e *evaluation) arithmetic(at mark, op ast.BinaryOp, left, right val) val {
	l, leftFits := left.(*number)
	r, rightFits := right.(*number)
	switch {
	case !leftFits || !rightFits:
		panic(wrongOperands(at, op, left, right))
	case op == ast.BopMinus:
		return newNumber(at, l.is-r.is)
	case op == ast.BopMult:
		return newNumber(at, l.is*r.is)
	case op != ast.BopDiv && op != ast.BopPercent:
		return newNumber(at, float64(e.bitwise(at, op, l.is, r.is)))
	case r.is == 0:
		panic(failf(at, "division by zero"))
	case op == ast.BopDiv:
		return newNumber(at, l.is/r.is)
	}
	return newNumber(at, math.Mod(l.is, r.is))
}

func (e *evaluation) bitwise(at mark, op ast.BinaryOp, left, right float64) int64 {
	l, r := e.bits(at, left), e.bits(at, right)
	switch {
	case op == ast.BopBitwiseAnd:
		return l & r
	case op == ast.BopBitwiseOr:
		return l | r
	case op == ast.BopBitwiseXor:
		return l ^ r
	case right < 0:
		panic(failf(at, "a shift count cannot be negative"))
	case op == ast.BopShiftR:
		return l >> (r % 64)
	case e.Mode == CPP && l > math.MaxInt64>>(r%64):
		panic(failf(at, "overflow: the shift gives 2^63 or more"))
	}
	return l << (r % 64)
}

func (e *evaluation) bits(at mark, n float64) int64 {
	if size := math.Abs(n); size > 1<<53 || size == 1<<53 && e.Mode == Go {
		panic(failf(at, "%s is too large for a bit operator", percent.AppendPlain(nil, n)))
	}
	return int64(n)
}

func unary(at mark, op ast.UnaryOp, operand val) val {
	switch v := operand.(type) {
	case *boolean:
		if op == ast.UopNot {
			return newBoolean(!v.is)
		}
	case *number:
		switch op {
		case ast.UopPlus:
			return v
		case ast.UopMinus:
			return newNumber(at, -v.is)
		case ast.UopBitwiseNot:
			return newNumber(at, float64(^int64(v.is)))
		}
	}
	panic(failf(at, "the operator %s cannot take %s", op, operand.kind().withArticle()))
}

func in(at mark, left, right val) val {
	name, isText := left.(*text)
	o, isObject := right.(*object)
	if !isText || !isObject {
		panic(wrongOperands(at, ast.BopIn, left, right))
	}
	_, found := o.find(name.String())
	return newBoolean(found)
}

func (e *evaluation) index(at mark, target, index val) val {
	switch t := target.(type) {
	case *object:
		name := fieldName(at, index)
		r, found := t.find(name)
		if !found {
			panic(e.missingField(at, t, name))
		}
		return e.field(at, t, r)
	case *array:
		if n, ok := index.(*number); ok && e.Mode == CPP && n.is != math.Floor(n.is) {
			panic(failf(at, "the index of an array must be a whole number, not %v", n.is))
		}
		return e.force(at, &t.items[position(at, t, len(t.items), index)])
	case *text:
		i := position(at, t, t.length(), index)
		return e.substring(at, t, i, i+1)
	}
	failed := failf(at, "a value of type %s has no fields or items", target.kind())
	if target.kind() == nullKind {
		failed = failed.withHint("a YAML key with nothing after it is null")
	}
	panic(failed)
}

func fieldName(at mark, index val) string {
	name, ok := index.(*text)
	if !ok {
		panic(wrongKind(at, "the index of an object", stringKind, index))
	}
	return name.String()
}

// missingField lets a failed assertion speak first, since it may say why the field is missing.
func (e *evaluation) missingField(at mark, o *object, name string) *failure {
	e.checkAssertions(at, o)
	return noSuchField(at, name, o.names(o.all()))
}

func position(at mark, of val, length int, index val) int {
	n, ok := index.(*number)
	if !ok {
		panic(wrongKind(at, "the index of "+of.kind().withArticle(), numberKind, index))
	}
	i := truncate(n.is)
	if i < 0 || i >= length {
		panic(failf(at, "index %s is out of bounds, not within [0, %d)", percent.AppendPlain(nil, math.Trunc(n.is)), length))
	}
	return i
}
