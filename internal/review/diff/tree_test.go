package diff

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/value"
)

func TestAlignedUsesEachItemOnceAndInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	list := func() (items []value.Value, indexes []int) {
		for i := range random.IntN(9) {
			items, indexes = append(items, value.NewInt(random.Int64N(4))), append(indexes, i)
		}
		return items, indexes
	}
	for range 2000 {
		old, wantOld := list()
		now, wantNow := list()
		var gotOld, gotNow []int
		for _, m := range aligned(old, now) {
			gotOld, gotNow = append(gotOld, m.old), append(gotNow, m.now)
		}
		absent := func(i int) bool { return i < 0 }
		if !slices.Equal(slices.DeleteFunc(gotOld, absent), wantOld) || !slices.Equal(slices.DeleteFunc(gotNow, absent), wantNow) {
			t.Fatalf("lists of %d and %d give %v", len(old), len(now), aligned(old, now))
		}
	}
}

func TestChangesPart(t *testing.T) {
	changeOf := func(old, now string) change {
		return change{kind: compile.Changed, old: value.NewString(old), now: value.NewString(now)}
	}
	for field, want := range map[[2]string]bool{
		{"web:1", "web:22"}: true, {"1.1", "1.22"}: true, {"1-1", "22-22"}: true, {"a1", "b22"}: false, {"web:1", "web:23"}: false, {"", "2"}: false,
	} {
		if got := changesPart(changeOf("1", "22"), changeOf(field[0], field[1])); got != want {
			t.Errorf("1 → 22 explains %q: %v, want %v", field, got, want)
		}
	}
}
