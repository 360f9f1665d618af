package helm

import (
	"testing"

	"github.com/purser-dev/purser/internal/input"
)

func TestPutMarkersBack(t *testing.T) {
	for _, c := range []struct{ value, marked, actual, want string }{
		{"a #b", "x: M\ny: \"M\"\nz: sum-M\n", "x: a #b\ny: \"a #b\"\nz: 77\n", "x: M\ny: \"M\"\nz: 77\n"},
		{"true", "a:\n  on: true\nb:\n  on: M\n", "a:\n  on: true\nb:\n  on: true\n", "a:\n  on: true\nb:\n  on: M\n"},
		{"true", "a:\n  on: M\n", "new:\n  on: true\na:\n  on: true\n", "new:\n  on: true\na:\n  on: M\n"},
		{"1\nb: 2", "a: M\nc: 3\n", "a: 1\nb: 2\nc: 3\n", "a: M\nc: 3\n"},
		{"x \n", "a: M\n---\nb: M\n", "a: x\n---\nb: x\n", "a: M\n---\nb: M\n"},
		{"", "a: M\nb: 1", "a: \nb: 1", "a: M\nb: 1"},
		{"0755", "k: M\nM: x\n", "0755: x\nk: 0755\n", "M: x\nk: M\n"},
		{"", "a: M\n", "a:\n", "a: M\n"},
		{"1, 2", "{a: M, b: sum-M}", "{a: 1, 2, b: 77}", "{a: M, b: 77}"},
	} {
		if got := putMarkersBack(c.marked, c.actual, []*slot{{Ref: input.Ref{Text: c.value}, marker: "M"}}); got != c.want {
			t.Errorf("%q with %q gives %q", c.marked, c.value, got)
		}
	}
}
