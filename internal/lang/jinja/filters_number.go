package jinja

import (
	"math"
	"strconv"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
)

// digitsOf returns the content of a string or bytes.
func digitsOf(v py.Value) (string, bool) {
	if b, ok := v.(py.Bytes); ok {
		return string(b), true
	}
	return py.AsText(v)
}

// asFloat is Python's float().
func asFloat(v py.Value) (float64, bool) {
	if py.Defined(v); py.IsNumber(v) {
		return py.ToFloat(v), true
	}
	s, _ := digitsOf(v)
	return py.ParseFloat(s)
}

func toFloat(v py.Value, a py.Args) py.Value {
	fallback := py.Or(a.Bind(0, "default")[0], py.Float(0))
	if f, ok := asFloat(v); ok {
		return py.Float(f)
	}
	return fallback
}

func toInt(v py.Value, a py.Args) py.Value {
	p := a.Bind(0, "default", "base")
	if s, ok := digitsOf(v); ok {
		if i, ok := py.ParseInt(s, py.IntOr(p[1], 10)); ok {
			return i
		}
	}
	if py.IsInteger(v) {
		return py.ToInt(v)
	}
	if f, ok := asFloat(v); ok && !math.IsNaN(f) && (py.IsNumber(v) || !math.IsInf(f, 0)) {
		return py.ToInt(py.Float(f))
	}
	return py.Or(p[0], py.Int(0))
}

func round(v py.Value, a py.Args) py.Value {
	p := a.Bind(0, "precision", "method")
	precision, toward := py.Or(p[0], py.Int(0)), math.Floor
	switch py.TextOr(p[1], "common") {
	case "common":
		if !py.Given(precision) {
			return py.ToInt(py.Round(v, 0))
		}
		return py.Round(v, py.Index(precision))
	case "ceil":
		toward = math.Ceil
	case "floor":
	default:
		panic(py.Errorf("the method of round must be common, ceil or floor"))
	}
	scale := py.Arithmetic("**", py.Int(10), precision)
	scaled := py.Arithmetic("*", v, scale)
	if !py.IsInteger(scaled) {
		scaled = py.ToInt(py.Float(toward(py.ToFloat(scaled))))
	}
	return py.Arithmetic("/", scaled, scale)
}

func fileSize(v py.Value, a py.Args) py.Value {
	size, ok := asFloat(v)
	if !ok || math.IsNaN(size) || math.IsInf(size, 0) {
		panic(py.WrongType(v, "a finite number"))
	}
	base, prefixes, suffix := 1000.0, "kMGTPEZY", "B"
	if py.Truth(a.Bind(0, "binary")[0]) {
		base, prefixes, suffix = 1024, "KMGTPEZY", "iB"
	}
	switch {
	case size == 1:
		return py.Str("1 Byte")
	case size < base:
		return py.Str(py.String(py.ToInt(py.Float(size))) + " Bytes")
	}
	unit := py.Value(py.Int(base * base))
	for ; len(prefixes) > 1 && py.Compare(">=", py.Float(size), unit); prefixes = prefixes[1:] {
		unit = py.Arithmetic("*", unit, py.Int(base))
	}
	return py.Str(strconv.FormatFloat(base*size/py.ToFloat(unit), 'f', 1, 64) + " " + prefixes[:1] + suffix)
}
