package value

import (
	"math"
	"math/big"
	"strconv"
)

// NewBool returns a boolean.
func NewBool(b bool) Value {
	if b {
		return Value{kind: Bool, bits: 1}
	}
	return Value{kind: Bool}
}

// NewInt returns an integer.
func NewInt(i int64) Value { return Value{kind: Int, bits: uint64(i)} }

// NewBigInt returns an integer of any size. The caller must not change i afterwards.
func NewBigInt(i *big.Int) Value {
	if i.IsInt64() {
		return NewInt(i.Int64())
	}
	return Value{kind: Int, node: &node{big: i}}
}

// NewFloat returns a floating-point number, even if f is whole.
func NewFloat(f float64) Value { return Value{kind: Float, bits: math.Float64bits(f)} }

// NewString returns a string.
func NewString(s string) Value { return Value{kind: String, text: s} }

// NewBytes returns a binary value.
func NewBytes(b []byte) Value { return Value{kind: Bytes, text: string(b)} }

// NewDate returns the date written as 2006-01-02.
func NewDate(text string) Value { return Value{kind: Date, text: text} }

// NewTimestamp returns the time written as 2006-01-02 15:04:05, then .000000
// unless the fraction is zero, then -07:00 if it has a zone.
func NewTimestamp(text string) Value { return Value{kind: Timestamp, text: text} }

// Bool reports whether v is true.
func (v Value) Bool() bool { return v.kind == Bool && v.bits == 1 }

// Int returns v if it is an integer that fits 64 bits.
func (v Value) Int() (int64, bool) {
	if v.kind != Int || v.node != nil {
		return 0, false
	}
	return int64(v.bits), true
}

// BigInt returns a copy of an integer of any size, or nil if v is not an integer.
func (v Value) BigInt() *big.Int {
	if small, ok := v.Int(); ok {
		return big.NewInt(small)
	}
	if v.kind != Int {
		return nil
	}
	return new(big.Int).Set(v.node.big)
}

// Digits returns an integer in decimal.
func (v Value) Digits() string {
	if small, ok := v.Int(); ok {
		return strconv.FormatInt(small, 10)
	}
	if v.kind != Int {
		return ""
	}
	return v.node.big.String()
}

// Float returns a float, or the float nearest to an integer.
func (v Value) Float() float64 {
	switch {
	case v.kind == Float:
		return math.Float64frombits(v.bits)
	case v.kind != Int:
		return 0
	case v.node == nil:
		return float64(int64(v.bits))
	}
	nearest, _ := v.node.big.Float64()
	return nearest
}

// Text returns the content of a string, binary value, date or timestamp.
func (v Value) Text() string {
	if v.kind < String {
		return ""
	}
	return v.text
}

// Spelling returns how a null, boolean, number or timestamp was written, such as NO or 0022, if that is known.
func (v Value) Spelling() string {
	if v.kind == Timestamp && v.node != nil {
		return v.node.written
	}
	if v.kind >= String {
		return ""
	}
	return v.text
}

// WithSpelling returns a null, boolean, number or timestamp that remembers how it was written.
func (v Value) WithSpelling(text string) Value {
	if v.kind < String {
		v.text = text
	} else if v.kind == Timestamp {
		v.node = &node{written: text}
	}
	return v
}
