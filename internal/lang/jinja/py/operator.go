package py

import (
	"math"
	"math/big"
	"slices"
	"strings"
)

func operandError(op string, a, b Value) *Error {
	Defined(a, b)
	err := Errorf("cannot apply %s to %s and %s", op, a.Type(), b.Type())
	switch _, isView := a.(view); {
	case isView:
		err.Hint = "sets are not supported: use | list, or | reject('in', other)"
	case a.Type() != "str" && b.Type() != "str":
	case op == "+":
		err.Hint = "join text with ~, or convert a string with | int"
	case IsNumber(a) || IsNumber(b):
		err.Hint = "convert the string with | int or | float"
	}
	return err
}

// Sign applies unary - or +.
func Sign(op string, v Value) Value {
	if _, isDelta := v.(timeDelta); !isDelta && !IsNumber(v) {
		panic(WrongType(v, "a number"))
	}
	if op == "+" {
		return unbool(v)
	}
	return Arithmetic("*", v, Int(-1))
}

// Abs is Python's abs().
func Abs(v Value) Value {
	if f, ok := v.(Float); ok {
		return Float(math.Abs(float64(f)))
	}
	if negated := Sign("-", v); Compare(">", negated, v) {
		return negated
	}
	return unbool(v)
}

// Arithmetic applies +, -, *, /, //, % or **.
func Arithmetic(op string, a, b Value) Value {
	var result Value
	switch _, isText := AsText(a); {
	case IsInteger(a) && IsInteger(b):
		result = integerArithmetic(op, a, b)
	case IsNumber(a) && IsNumber(b):
		result = Float(floatArithmetic(op, ToFloat(a), ToFloat(b)))
	case op == "%" && isText:
		result = Percent(a, b)
	case op == "+" && IsSequence(a):
		result = join(a, b)
	case op == "*" && IsSequence(a) && IsInteger(b):
		result = repeat(a, Index(b))
	case op == "*" && IsSequence(b) && IsInteger(a):
		result = repeat(b, Index(a))
	default:
		result = timeArithmetic(op, a, b)
	}
	if result == nil {
		panic(operandError(op, a, b))
	}
	return result
}

func join(a, b Value) Value {
	if a.Type() != b.Type() {
		return nil
	}
	switch x := a.(type) {
	case Str, Markup:
		if IsMarkup(a) || IsMarkup(b) {
			a, b = Escape(a), Escape(b)
		}
		return Like(a, Text(a)+Text(b))
	case Bytes:
		CheckText(Len(a) + Len(b))
		return x + b.(Bytes)
	case *List, *Tuple:
		more, _ := Sequence(b)
		return sequenceLike(a, append(Items(a), more...))
	}
	return nil
}

func repeat(v Value, count int) Value {
	switch v := v.(type) {
	case Str, Markup:
		return Like(v, Repeat(Text(v), count))
	case Bytes:
		return Bytes(Repeat(string(v), count))
	}
	items, ok := Sequence(v)
	if !ok {
		return nil
	}
	count = min(max(count, 0), MaxItems+1)
	CheckItems(len(items) * count)
	return sequenceLike(v, slices.Repeat(items, count))
}

// Repeat is s * count.
func Repeat(s string, count int) string {
	count = min(max(count, 0), MaxText+1)
	CheckText(len(s) * count)
	return strings.Repeat(s, count)
}

func divisionByZero() *Error { return Errorf("division by zero") }

func integerArithmetic(op string, a, b Value) Value {
	if result := smallArithmetic(op, a, b); result != nil {
		return result
	}
	x, y, z := Big(a), Big(b), new(big.Int)
	switch op {
	case "+":
		return fromBig(z.Add(x, y))
	case "-":
		return fromBig(z.Sub(x, y))
	case "*":
		return fromBig(z.Mul(x, y))
	case "**":
		if y.Sign() < 0 {
			return Float(power(ToFloat(a), ToFloat(b)))
		}
		if x.BitLen() > 1 {
			checkBits((x.BitLen() - 1) * min(Index(b), MaxIntBits+1))
		}
		return fromBig(z.Exp(x, y, nil))
	}
	if y.Sign() == 0 {
		panic(divisionByZero())
	}
	if op == "/" {
		f, _ := new(big.Rat).SetFrac(x, y).Float64()
		if f == 0 && y.Sign() < 0 && x.Sign() == 0 {
			f = math.Copysign(0, -1)
		}
		return Float(finite(f))
	}
	_, rest := z.QuoRem(x, y, new(big.Int))
	if rest.Sign() == -y.Sign() {
		z.Sub(z, big.NewInt(1))
		rest.Add(rest, y)
	}
	if op == "%" {
		return fromBig(rest)
	}
	return fromBig(z)
}

// smallArithmetic is the common case, which cannot overflow, or nil.
func smallArithmetic(op string, a, b Value) Value {
	x, okX := a.(Int)
	y, okY := b.(Int)
	switch {
	case !okX || !okY || x != Int(int32(x)) || y != Int(int32(y)):
	case op == "+":
		return x + y
	case op == "-":
		return x - y
	case op == "*":
		return x * y
	case op == "%" && x >= 0 && y > 0:
		return x % y
	}
	return nil
}

func floatArithmetic(op string, x, y float64) float64 {
	switch op {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "**":
		return power(x, y)
	}
	if y == 0 {
		panic(divisionByZero())
	}
	if op == "/" {
		return x / y
	}
	rest := math.Mod(x, y)
	quotient := (x - rest) / y
	if rest != 0 && (y < 0) != (rest < 0) {
		rest, quotient = rest+y, quotient-1
	}
	switch {
	case op == "%":
		return math.Copysign(rest, y)
	case quotient == 0:
		return math.Copysign(0, x/y)
	case quotient-math.Floor(quotient) > 0.5:
		return math.Ceil(quotient)
	}
	return math.Floor(quotient)
}

// power is correctly rounded, as C's pow is in practice. math.Pow is often off in the last digit.
func power(x, y float64) float64 {
	rough := math.Pow(x, y)
	switch {
	case math.IsInf(x, 0) || math.IsInf(y, 0) || math.IsNaN(x) || math.IsNaN(y):
		return rough
	case x == 0 && y < 0:
		panic(divisionByZero())
	case math.IsNaN(rough):
		panic(Errorf("complex numbers are not supported"))
	case finite(rough) == 0 || math.Abs(x) == 1:
		return rough
	}
	precise := func(f float64) *big.Float { return big.NewFloat(f).SetPrec(256) }
	result := precise(1)
	whole, fraction := math.Modf(math.Abs(y))
	for square := precise(math.Abs(x)); whole > 0; whole = math.Floor(whole / 2) {
		if math.Mod(whole, 2) == 1 {
			result.Mul(result, square)
		}
		square.Mul(square, square)
	}
	for root := precise(math.Abs(x)); fraction > 0; {
		root.Sqrt(root)
		if whole, fraction = math.Modf(fraction * 2); whole == 1 {
			result.Mul(result, root)
		}
	}
	if y < 0 {
		result.Quo(precise(1), result)
	}
	f, _ := result.Float64()
	return math.Copysign(finite(f), rough)
}
