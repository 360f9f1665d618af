package py

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
)

func unbool(v Value) Value {
	switch v {
	case Bool(true):
		return Int(1)
	case Bool(false):
		return Int(0)
	}
	return v
}

// IsInteger reports whether v is an integer or a boolean.
func IsInteger(v Value) bool {
	switch v.(type) {
	case Bool, Int, bigInt:
		return true
	}
	return false
}

// IsNumber reports whether v is a float, an integer or a boolean.
func IsNumber(v Value) bool {
	_, ok := v.(Float)
	return ok || IsInteger(v)
}

// Big returns a value that must be an integer. The result must not be changed.
func Big(v Value) *big.Int {
	switch v := unbool(v).(type) {
	case Int:
		return big.NewInt(int64(v))
	case bigInt:
		return v.Int
	}
	panic(WrongType(v, "an integer"))
}

func fromBig(i *big.Int) Value {
	if i.IsInt64() {
		return Int(i.Int64())
	}
	checkBits(i.BitLen())
	return bigInt{i}
}

func checkBits(n int) {
	if n > MaxIntBits {
		panic(Errorf("the integer has more than the limit of %d bits", MaxIntBits))
	}
}

// Index returns a value that must be an integer of ordinary size.
func Index(v Value) int {
	i, ok := unbool(v).(Int)
	if !ok && Big(v) != nil || i == math.MinInt64 {
		panic(Errorf("the integer is too large here"))
	}
	return int(i)
}

// ToFloat returns a value that must be a number.
func ToFloat(v Value) float64 {
	switch v := unbool(v).(type) {
	case Float:
		return float64(v)
	case Int:
		return float64(v)
	case bigInt:
		f, _ := v.Float64()
		return finite(f)
	}
	panic(WrongType(v, "a number"))
}

func finite(f float64) float64 {
	if math.IsInf(f, 0) {
		panic(Errorf("the number is too large for a float"))
	}
	return f
}

// ToInt drops the fraction of a value that must be a number.
func ToInt(v Value) Value {
	if IsInteger(v) {
		return unbool(v)
	}
	f := ToFloat(v)
	if math.IsNaN(f) || math.IsInf(f, 0) {
		panic(Errorf("%s has no integer value", Repr(v)))
	}
	i, _ := big.NewFloat(f).Int(nil)
	return fromBig(i)
}

// numeral trims s, lowers its case and turns any decimal digits into ASCII.
func numeral(s string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.IsDigit(r) {
			zero := r
			for unicode.IsDigit(zero - 1) {
				zero--
			}
			return '0' + (r-zero)%10
		}
		if 'A' <= r && r <= 'Z' {
			return unicode.ToLower(r)
		}
		return r
	}, strings.TrimFunc(s, IsSpace))
}

func cutSign(s string) (sign, rest string) {
	if s != "" && (s[0] == '+' || s[0] == '-') {
		return s[:1], s[1:]
	}
	return "", s
}

// ParseInt is Python's int(s, base).
func ParseInt(s string, base int) (Value, bool) {
	sign, s := cutSign(numeral(s))
	if len(s) > 2 && s[0] == '0' {
		if i := strings.IndexByte("box", s[1]); i >= 0 {
			if named := [...]int{2, 8, 16}[i]; base == 0 || base == named {
				s, base = strings.TrimPrefix(s[2:], "_"), named
			}
		}
	}
	if base == 0 && (!strings.HasPrefix(s, "0") || strings.Trim(s, "0_") == "") {
		base = 10
	}
	const longest = 4300 // Python's own limit
	if base < 2 || base > 36 || len(s) > longest || strings.ContainsAny(s, "+-") || strings.Contains("_"+s+"_", "__") {
		return nil, false
	}
	i, ok := new(big.Int).SetString(sign+strings.ReplaceAll(s, "_", ""), base)
	if !ok {
		return nil, false
	}
	return fromBig(i), true
}

// ParseFloat is Python's float(s).
func ParseFloat(s string) (float64, bool) {
	s = numeral(s)
	if _, rest := cutSign(s); rest == "nan" {
		return math.NaN(), true
	}
	for i := range len(s) {
		if s[i] == 'x' || s[i] == '_' && (i == 0 || i+1 == len(s) || !isDigit(s[i-1]) || !isDigit(s[i+1])) {
			return 0, false
		}
	}
	f, err := strconv.ParseFloat(strings.ReplaceAll(s, "_", ""), 64)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// Round is Python's round(v, digits): halves go to the even neighbour, and the type stays.
func Round(v Value, digits int) Value {
	exact := new(big.Rat)
	if IsInteger(v) {
		exact.SetInt(Big(v))
	} else if exact.SetFloat64(ToFloat(v)) == nil {
		return v
	}
	digits = min(max(digits, -MaxIntBits), 400)
	scale := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(digits, -digits))), nil))
	if digits < 0 {
		scale.Inv(scale)
	}
	exact.SetInt(nearestEven(exact.Mul(exact, scale))).Quo(exact, scale)
	if IsInteger(v) {
		return fromBig(exact.Num())
	}
	f, _ := exact.Float64()
	return Float(math.Copysign(finite(f), ToFloat(v)))
}

func nearestEven(r *big.Rat) *big.Int {
	floor, rest := new(big.Int).DivMod(r.Num(), r.Denom(), new(big.Int))
	if half := rest.Lsh(rest, 1).Cmp(r.Denom()); half > 0 || half == 0 && floor.Bit(0) == 1 {
		floor.Add(floor, big.NewInt(1))
	}
	return floor
}

func numberAttribute(v Value, name string) Value {
	switch f, isFloat := v.(Float); {
	case name == "real":
		return v
	case isFloat && name == "imag":
		return Float(0)
	case isFloat && name == "is_integer":
		return &Func{name, getter(func() Value { return Bool(math.Mod(float64(f), 1) == 0) })}
	case isFloat:
		return unsupported(v, name, "as_integer_ratio conjugate fromhex hex")
	case name == "numerator":
		return v
	case name == "denominator":
		return Int(1)
	case name == "imag":
		return Int(0)
	case name == "bit_length":
		return &Func{name, getter(func() Value { return Int(Big(v).BitLen()) })}
	}
	return unsupported(v, name, "as_integer_ratio bit_count conjugate from_bytes to_bytes")
}
