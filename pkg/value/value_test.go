package value

import (
	"math/big"
	"strconv"
	"testing"

	"github.com/purser-dev/purser/pkg/diag"
)

func TestLookupAndWithAtEverySize(t *testing.T) {
	m := NewMap(Entry{NewInt(0), NewString("an integer key")})
	for i := range 3 * scanLimit {
		before := m
		m = m.With(strconv.Itoa(i), NewInt(-1)).With(strconv.Itoa(i), NewInt(int64(i)))
		if _, ok := before.Lookup(strconv.Itoa(i)); ok || m.Len() != i+2 {
			t.Fatalf("With changed its receiver, or added a key twice, at %d", i)
		}
		for j := range i + 1 {
			if got, _ := m.Get(strconv.Itoa(j)).Int(); got != int64(j) || m.Entries()[j+1].Key.Text() != strconv.Itoa(j) {
				t.Fatalf("key %d of %d is %d, or out of order", j, i, got)
			}
		}
	}
}

func TestAccessorsOfAnotherKindGiveZero(t *testing.T) {
	number := NewInt(18).WithSpelling("022")
	if number.Text() != "" || number.Spelling() != "022" || number.Bool() || number.Len() != 0 || !number.Get("a").Get("b").IsNull() {
		t.Errorf("%+v", number)
	}
	if text := NewString("1").WithSpelling("2"); text.Text() != "1" || text.Spelling() != "" || text.Float() != 0 || text.BigInt() != nil {
		t.Errorf("%+v", text)
	}
}

func TestBigInteger(t *testing.T) {
	v := NewBigInt(new(big.Int).Lsh(big.NewInt(1), 70))
	if _, fits := v.Int(); fits || v.Digits() != "1180591620717411303424" || v.Float() != 0x1p70 || v.Len() != 0 {
		t.Errorf("%s %g", v.Digits(), v.Float())
	}
}

func TestPosition(t *testing.T) {
	pos := diag.Pos{File: "a.yml", Line: 3, Column: 4}
	if got := NewMap().WithPosOf(NewBool(true).WithPos(pos)).With("a", Value{}).Pos(); got != pos || (Value{}).Pos() != (diag.Pos{}) {
		t.Errorf("got %v", got)
	}
}
