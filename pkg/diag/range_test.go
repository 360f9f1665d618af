package diag

import "testing"

func TestRangeCoversTheToken(t *testing.T) {
	for _, c := range []struct {
		line   string
		column int
		want   string
	}{
		{"  replcas: 9\r", 3, "replcas"},
		{"paths: [mian.jsonnet], x: 1", 9, "mian.jsonnet"},
		{`é: "a \" b" # note`, 4, `"a \" b"`},
		{"a: ${b:c d} e", 4, "${b:c d}"},
		{"a: ]", 4, "]"},
		{"whole line ", 0, "whole line"},
	} {
		start, end := Errorf(Pos{File: "f", Line: 1, Column: c.column}, "x").Range(c.line)
		if got := string([]rune(c.line)[start.Column-1 : end.Column-1]); got != c.want {
			t.Errorf("%q at %d: got %q, want %q", c.line, c.column, got, c.want)
		}
	}
}
