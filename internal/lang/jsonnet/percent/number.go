package percent

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

var errOverflow = errors.New("overflow: the number cannot be written with this precision")

// AppendPlain appends a number as %s and std.toString write it.
func AppendPlain(dst []byte, n float64) []byte {
	switch {
	case n != math.Floor(n):
		return strconv.AppendFloat(dst, n, 'g', 17, 64)
	case n != 0 && math.Abs(n) < 1<<63:
		return strconv.AppendInt(dst, int64(n), 10)
	}
	return strconv.AppendFloat(dst, n, 'f', 0, 64)
}

// Number returns n as a numeric verb writes it, with zeros but without spaces to fill the width.
func (d *Directive) Number(n float64) (string, error) {
	width, precision := 0, d.Precision
	if d.zero && !d.Left {
		width = d.Width
	}
	switch d.Verb {
	case 'd':
		return integer(d.sign(n <= -1), digits(math.Floor(math.Abs(n)), 10), width, precision), nil
	case 'o':
		octal := digits(math.Floor(math.Abs(n)), 8)
		if d.alternate && octal != "0" {
			octal = "0" + octal
		}
		return integer(d.sign(n <= -1), octal, width, precision), nil
	case 'x':
		prefix := d.sign(n < 0)
		if d.alternate {
			prefix += "0x"
		}
		return d.inCase(integer(prefix, digits(math.Abs(math.Floor(n)), 16), width, precision)), nil
	}
	if precision < 0 {
		precision = 6
	}
	switch exponent := exponentOf(n); {
	case d.Verb == 'f':
		return d.decimal(n, width, precision, true)
	case d.Verb == 'e':
		return d.scientific(n, width, precision, true)
	case exponent < -4 || exponent >= precision:
		return d.scientific(n, width, precision-1, d.alternate)
	default:
		return d.decimal(n, width, precision-max(1, exponent+1), d.alternate)
	}
}

func (d *Directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.plus:
		return "+"
	case d.blank:
		return " "
	}
	return ""
}

func (d *Directive) inCase(text string) string {
	if d.capitals {
		return strings.ToUpper(text)
	}
	return text
}

func integer(prefix, digits string, width, leastDigits int) string {
	return prefix + strings.Repeat("0", max(0, max(width-len(prefix), leastDigits)-len(digits))) + digits
}

// digits divides in doubles, so those of a large number are wrong, and a fraction shows in the last.
func digits(n float64, radix int) string {
	if n == math.Floor(n) && n < 1<<50 {
		return strconv.FormatInt(int64(n), radix)
	}
	last := math.Mod(n, float64(radix))
	var before string
	if rest := math.Floor(n / float64(radix)); rest != 0 {
		before = digits(rest, radix)
	}
	if last != math.Floor(last) {
		return string(AppendPlain([]byte(before), last))
	}
	return before + digits(last, radix)
}

func (d *Directive) decimal(n float64, width, precision int, trailingZeros bool) (string, error) {
	denominator := math.Pow(10, float64(precision))
	numerator := float64(math.Abs(n)*denominator) + 0.5 // the conversion forbids a fused multiply-add
	if math.IsInf(denominator, 0) || math.IsInf(numerator, 0) {
		return "", errOverflow
	}
	whole, fraction := math.Floor(numerator/denominator), math.Mod(math.Floor(numerator), denominator)
	if n == 0 {
		whole = 0
	}
	point := "."
	if precision == 0 && !d.alternate {
		point = ""
	}
	text := integer(d.sign(n < 0), digits(whole, 10), width-precision-len(point), 0)
	switch {
	case precision == 0:
		return text + point, nil
	case trailingZeros:
		return text + point + integer("", digits(fraction, 10), precision, 0), nil
	case fraction > 0:
		return text + point + strings.TrimRight(integer("", digits(fraction, 10), precision, 0), "0"), nil
	}
	return text, nil
}

func (d *Directive) scientific(n float64, width, precision int, trailingZeros bool) (string, error) {
	exponent, sign := exponentOf(n), "+"
	if exponent < 0 {
		sign = "-"
	}
	suffix := d.inCase("e") + integer(sign, strconv.Itoa(max(exponent, -exponent)), 3, 0)
	if exponent == -324 { // this power of ten is zero
		n, exponent = n*10, exponent+1
	}
	mantissa, err := d.decimal(n/math.Pow(10, float64(exponent)), width-len(suffix), precision, trailingZeros)
	return mantissa + suffix, err
}

func exponentOf(n float64) int {
	if n == 0 {
		return 0
	}
	return int(math.Floor(math.Log(math.Abs(n)) / math.Log(10)))
}
