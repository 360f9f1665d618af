package jsonnet

import (
	"math"
	"strconv"

	"github.com/google/go-jsonnet/ast"
)

func numberNatives() []native {
	return []native{
		{"floor(x:number)", builtIn, ofNumber(math.Floor)},
		{"ceil(x:number)", builtIn, ofNumber(math.Ceil)},
		{"round(x:number)", onlyInGo, ofNumber(math.Round)},
		{"sqrt(x:number)", builtIn, ofNumber(math.Sqrt)},
		{"sin(x:number)", builtIn, ofNumber(math.Sin)},
		{"cos(x:number)", builtIn, ofNumber(math.Cos)},
		{"tan(x:number)", builtIn, ofNumber(math.Tan)},
		{"asin(x:number)", builtIn, ofNumber(math.Asin)},
		{"acos(x:number)", builtIn, ofNumber(math.Acos)},
		{"atan(x:number)", builtIn, ofNumber(math.Atan)},
		{"log(x|n:number)", builtIn, ofNumber(math.Log)},
		{"exp(x|n:number)", builtIn, ofNumber(exp)},
		{"mantissa(x|n:number)", builtIn, ofNumber(func(x float64) float64 { m, _ := math.Frexp(x); return m })},
		{"exponent(x|n:number)", builtIn, ofNumber(func(x float64) float64 { _, e := math.Frexp(x); return float64(e) })},
		{"pow(x:number, n:number)", builtIn, ofNumbers(math.Pow)},
		{"atan2(y:number, x:number)", builtIn, ofNumbers(math.Atan2)},
		{"hypot(a|x:number, b|y:number)", builtIn, ofNumbers(math.Hypot)},
		{"modulo(a|x:number, b|y:number)", builtIn, func(c call) val { return c.arithmetic(nil, ast.BopPercent, c.arg(0), c.arg(1)) }},
		{"isEven(x:number)", onlyInGo, func(c call) val { return newBoolean(math.Mod(math.Trunc(c.number(0)), 2) == 0) }},
		{"isOdd(x:number)", onlyInGo, func(c call) val { return newBoolean(math.Mod(math.Trunc(c.number(0)), 2) != 0) }},
		{"isInteger(x:number)", onlyInGo, func(c call) val { return newBoolean(c.number(0) == math.Floor(c.number(0))) }},
		{"isDecimal(x:number)", onlyInGo, func(c call) val { return newBoolean(c.number(0) != math.Floor(c.number(0))) }},
		{"sum(~arr:array)", inGo, func(c call) val { return newNumber(nil, total(c)) }},
		{"avg(arr:array)", onlyInGo, stdAvg},
		{"parseInt(str:string)", onlyInGo, stdParseInt},
	}
}

func ofNumber(f func(float64) float64) func(call) val {
	return func(c call) val { return newNumber(nil, f(c.number(0))) }
}

func ofNumbers(f func(a, b float64) float64) func(call) val {
	return func(c call) val { return newNumber(nil, f(c.number(0), c.number(1))) }
}

// exp mends math.Exp, which gives zero for a huge argument on some processors.
func exp(x float64) float64 {
	if y := math.Exp(x); y != 0 || x <= 0 {
		return y
	}
	return math.Inf(1)
}

func total(c call) float64 {
	sum, items := 0.0, c.items(0)
	for i := range items {
		sum += expect[*number](c, "an item", c.force(nil, &items[i])).is
	}
	return sum
}

func stdAvg(c call) val {
	if len(c.items(0)) == 0 {
		panic(failf(nil, "an empty array has no average"))
	}
	return newNumber(nil, total(c)/float64(len(c.items(0))))
}

func stdParseInt(c call) val {
	n, err := strconv.ParseInt(c.string(0), 10, 64)
	if err != nil {
		panic(raised(nil, c.string(0)+" is not a base 10 integer"))
	}
	return newNumber(nil, float64(n))
}
