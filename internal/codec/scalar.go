package codec

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/purser-dev/purser/pkg/value"
)

// Python refuses longer integers too, since converting them takes quadratic time.
const maxIntDigits = 4300

// parseScalar reads text as a value of that kind.
func parseScalar(kind value.Kind, text string) (v value.Value, ok bool) {
	switch kind {
	case value.Null:
		ok = true
	case value.Bool:
		word := strings.ToLower(text)
		v, ok = value.NewBool(word == "true" || word == "yes" || word == "on"), plainKind(word) == value.Bool
	case value.Int:
		v, ok = parseInt(text)
	case value.Float:
		v, ok = parseFloat(text)
	case value.Date, value.Timestamp:
		v, ok = parseMoment(text)
	case value.Bytes:
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
		return value.NewBytes(data), err == nil
	default:
		return value.NewString(text), true
	}
	return v.WithSpelling(text), ok
}

func parseInt(text string) (value.Value, bool) {
	text = strings.ReplaceAll(text, "_", "")
	if small, err := strconv.ParseInt(text, 0, 64); err == nil {
		return value.NewInt(small), true
	}
	if len(text) > maxIntDigits {
		return value.Value{}, false
	}
	groups := strings.Split(text, ":")
	n, ok := new(big.Int).SetString(groups[0], 0)
	if !ok {
		return value.Value{}, false
	}
	for _, group := range groups[1:] {
		part, err := strconv.ParseUint(group, 10, 32)
		if err != nil {
			return value.Value{}, false
		}
		n.Mul(n, big.NewInt(60)).Add(n, big.NewInt(int64(part)*int64(signOf(text))))
	}
	return value.NewBigInt(n), true
}

func signOf(text string) int {
	if strings.HasPrefix(text, "-") {
		return -1
	}
	return 1
}

func parseFloat(text string) (value.Value, bool) {
	c := cursor{strings.ToLower(strings.ReplaceAll(text, "_", ""))}
	c.one(signs)
	switch c.rest {
	case ".inf":
		return value.NewFloat(math.Inf(signOf(text))), true
	case ".nan":
		return value.NewFloat(math.NaN()), true
	}
	sum, unit := 0.0, 1.0
	for _, group := range slices.Backward(strings.Split(c.rest, ":")) {
		part, err := strconv.ParseFloat(group, 64)
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			return value.Value{}, false
		}
		sum += float64(part * unit) // the conversion forbids a fused multiply-add, which rounds differently
		unit *= 60
	}
	return value.NewFloat(math.Copysign(sum, float64(signOf(text)))), true
}

func parseMoment(text string) (value.Value, bool) {
	m, ok := matchMoment(text)
	t := time.Date(m.year, time.Month(m.month), m.day, m.hour, m.minute, m.second, 0, time.FixedZone("", m.offset*60))
	exists := m.year > 0 && int(t.Month()) == m.month && t.Day() == m.day &&
		m.hour < 24 && m.minute < 60 && m.second < 60 && max(m.offset, -m.offset) < 24*60
	if !ok || !exists {
		return value.Value{}, false
	}
	if !m.hasTime {
		return value.NewDate(t.Format(time.DateOnly)), true
	}
	written := t.Format(time.DateTime)
	if micro := (m.fraction + "000000")[:6]; micro != "000000" {
		written += "." + micro
	}
	if m.zoned {
		written += t.Format("-07:00")
	}
	return value.NewTimestamp(written), true
}

// LosesSpelling reports whether v was written in a way that output will not show: 1.10, 0022, 12:30 or NO.
// A change of case alone, as in True, loses nothing.
func LosesSpelling(v value.Value) bool {
	spelling := v.Spelling()
	if spelling == "" || !isNumeric(v) {
		return false
	}
	return !strings.EqualFold(spelling, string(appendYAMLLiteral(nil, v)))
}

// appendFloat writes f as Python's repr does, except that infinities and NaN are the caller's.
func appendFloat(dst []byte, f float64) []byte {
	if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	}
	dst = strconv.AppendFloat(dst, f, 'f', -1, 64)
	if f == math.Trunc(f) {
		dst = append(dst, ".0"...)
	}
	return dst
}

// appendLiteral writes a null, boolean or number, with the format's own words for infinity and NaN.
func appendLiteral(dst []byte, v value.Value, infinity, nan string) []byte {
	switch v.Kind() {
	case value.Bool:
		return strconv.AppendBool(dst, v.Bool())
	case value.Int:
		if small, ok := v.Int(); ok {
			return strconv.AppendInt(dst, small, 10)
		}
		return append(dst, v.Digits()...)
	case value.Float:
		switch f := v.Float(); {
		case math.IsNaN(f):
			return append(dst, nan...)
		case math.IsInf(f, 1):
			return append(dst, infinity...)
		case math.IsInf(f, -1):
			return fmt.Append(dst, "-", infinity)
		default:
			return appendFloat(dst, f)
		}
	}
	return append(dst, "null"...)
}

func appendYAMLLiteral(dst []byte, v value.Value) []byte {
	start := len(dst)
	dst = appendLiteral(dst, v, ".inf", ".nan")
	if v.Kind() == value.Float && !slices.Contains(dst[start:], '.') {
		// YAML 1.1 reads 1e-05 as a string.
		dst = slices.Insert(dst, start+slices.Index(dst[start:], 'e'), '.', '0')
	}
	return dst
}
