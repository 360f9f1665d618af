package py

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/python/pyfmt"
)

// A layout is one field of % or str.format.
type layout struct {
	fill      string
	align     byte // <, >, ^, or = for padding after the sign
	sign      string
	alternate bool
	noMinus0  bool
	width     int
	grouping  string
	precision int // -1 if there is none
	verb      byte
}

func (l layout) pad(prefix, body string) string {
	gap := max(0, l.width-width(prefix)-width(body))
	switch l.align {
	case '<':
		return prefix + body + Repeat(l.fill, gap)
	case '^':
		return Repeat(l.fill, gap/2) + prefix + body + Repeat(l.fill, gap-gap/2)
	case '=':
		return prefix + Repeat(l.fill, gap) + body
	}
	return Repeat(l.fill, gap) + prefix + body
}

func (l layout) text(s string) string {
	if l.precision >= 0 {
		s = substring(s, 0, l.precision)
	}
	return l.pad("", s)
}

// number puts together a sign, a base's prefix, the digits that are grouped, and the rest.
func (l layout) number(negative bool, prefix, digits, rest string) string {
	if negative {
		l.sign = "-"
	}
	prefix = l.sign + prefix
	if l.grouping != "" && digits != "" {
		size := 3
		if strings.IndexByte("boxX", l.verb) >= 0 {
			size = 4
		}
		if wanted := l.width - len(prefix) - len(rest); l.fill == "0" && l.align == '=' {
			digits = Repeat("0", wanted-(wanted-1)/(size+1)-len(digits)) + digits
		}
		var b Builder
		for i := range len(digits) {
			if i > 0 && (len(digits)-i)%size == 0 {
				b.Add(l.grouping)
			}
			b.Add(digits[i : i+1])
		}
		digits = b.String()
	}
	if 'A' <= l.verb && l.verb <= 'Z' {
		return l.pad(strings.ToUpper(prefix), strings.ToUpper(digits+rest))
	}
	return l.pad(prefix, digits+rest)
}

func (l layout) integer(i *big.Int) string {
	base, prefix := 10, ""
	if named := strings.IndexByte("box", l.verb|0x20); named >= 0 {
		if base = [...]int{2, 8, 16}[named]; l.alternate {
			prefix = "0" + "box"[named:named+1]
		}
	}
	digits := new(big.Int).Abs(i).Text(base)
	return l.number(i.Sign() < 0, prefix, Repeat("0", l.precision-len(digits))+digits, "")
}

func (l layout) float(f float64) string {
	suffix := ""
	if l.verb == '%' {
		f, suffix = f*100, "%"
	}
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return l.number(f < 0, "", "", pyfmt.Float(math.Abs(f))+suffix)
	}
	CheckText(l.precision)
	mantissa, exponent, scientific := strings.Cut(l.floatDigits(math.Abs(f)), "e")
	if scientific {
		suffix = "e" + exponent
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	if fraction != "" || l.alternate {
		fraction = "." + fraction
	}
	negative := math.Signbit(f) && (!l.noMinus0 || strings.Trim(mantissa, "0.") != "")
	return l.number(negative, "", whole, fraction+suffix)
}

func (l layout) floatDigits(f float64) string {
	precision := l.precision
	if precision < 0 {
		if l.verb == 0 {
			return pyfmt.Float(f)
		}
		precision = 6
	}
	switch l.verb {
	case 'f', 'F', '%':
		return strconv.FormatFloat(f, 'f', precision, 64)
	case 'e', 'E':
		return strconv.FormatFloat(f, 'e', precision, 64)
	}
	precision = max(precision, 1)
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', precision-1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	// Without a verb, a plain number needs room for a digit after its point.
	plain := power >= -4 && (power < precision-1 || power == precision-1 && l.verb != 0)
	if exponent = "e" + exponent; plain {
		mantissa, exponent = strconv.FormatFloat(f, 'f', precision-1-power, 64), ""
	}
	if !l.alternate && strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if plain && l.verb == 0 && !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	return mantissa + exponent
}

// cutNumber takes the decimal number that s starts with, or -1.
func cutNumber(s string) (n int, rest string) {
	rest = strings.TrimLeft(s, "0123456789")
	if len(rest) == len(s) {
		return -1, s
	}
	n, _ = strconv.Atoi(s[:len(s)-len(rest)]) // too large a number gives the largest int
	return n, rest
}

// convert applies the conversion s, r or a.
func convert(conversion byte, v Value) string {
	switch conversion {
	case 's':
		return String(v)
	case 'r':
		return Repr(v)
	}
	return ASCII(Repr(v))
}
