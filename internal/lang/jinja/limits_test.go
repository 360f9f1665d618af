package jinja_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"
)

// repeatedly sets ns.v to an expression of itself, many times over.
func repeatedly(start, times, next string) string {
	return "{% set ns = namespace(v=" + start + ") %}{% for i in range(" + times + ") %}{% set ns.v = " + next + " %}{% endfor %}"
}

func TestLimitsAreRefusedByName(t *testing.T) {
	f := newFixture(t)
	const nesting, calls, text, items, depth = "500 levels", "250 levels", "64 MiB", "5000000 items", "1000 levels"
	for _, c := range []struct{ template, want string }{
		{"{{ " + strings.Repeat("(", 100_000) + " }}", nesting},
		{"{{ " + strings.Repeat("-", 100_000) + "1 }}", nesting},
		{"{{ " + strings.Repeat("not ", 1000) + "1 }}", nesting},
		{"{{ 1" + strings.Repeat(" + 1", 1000) + " }}", nesting},
		{"{{ 1" + strings.Repeat(" | abs", 1000) + " }}", nesting},
		{"{{ 1" + strings.Repeat(" if 1 else 1", 1000) + " }}", nesting},
		{"{% set " + strings.Repeat("(", 1000) + " %}", nesting},
		{strings.Repeat("{% if 1 %}", 1000), nesting},
		{"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", calls},
		{"{% macro m(a=m()) %}{% endmacro %}{{ m() }}", calls},
		{"{% include 'forever' %}", calls},
		{"{% extends 'ouroboros' %}", calls},
		{repeatedly("[1]", "1000", "ns.v | select") + "{{ ns.v | list }}", calls},
		{"{% for i in range(10 ** 12) %}{% endfor %}", "10000000 loop iterations"},
		{"{% set s = 'a' * 2 ** 24 %}{% for i in range(5) %}{{ s }}{% endfor %}", text},
		{"{{ 'a' * 10 ** 12 }}", text},
		{"{{ '%999999999999d' % 1 }}", text},
		{"{{ '{:.999999999999f}'.format(1) }}", text},
		{"{{ name | center(10 ** 12) }}", text},
		{"{{ ('a' * 10 ** 5).replace('a', 'b' * 10 ** 5) }}", text},
		{repeatedly("'a'", "99", "ns.v + ns.v"), text},
		{"{{ [0] * 10 ** 12 }}", items},
		{"{{ range(10 ** 12) | list }}", items},
		{repeatedly("[]", "40", "[ns.v, ns.v]") + "{{ ns.v }}", items},
		{repeatedly("[]", "2000", "[ns.v]") + "{{ ns.v | tojson }}", depth},
		{"{% do nums.append(nums) %}{% set l = [3, 1, 2] %}{% do l.append(l) %}{{ l == nums }}", depth},
		{"{{ 9 ** (9 ** 9) }}", "65536 bits"},
		{repeatedly("3", "99", "ns.v * ns.v"), "65536 bits"},
	} {
		if d := f.failure(t, c.template); !strings.Contains(d.Message, c.want) || d.Pos.Line != 1 || strings.Count(d.Detail, "\n") > 10 {
			t.Errorf("%.80s\n got %s\n%.500s\nwant %q", c.template, d, d.Detail, c.want)
		}
	}
}

func TestWorkJustUnderTheLimitsIsDone(t *testing.T) {
	f := newFixture(t)
	for template, want := range map[string]string{
		"{{ " + strings.Repeat("(", 490) + "1" + strings.Repeat(")", 490) + " }}":      "1",
		"{% if 0 %}" + strings.Repeat("{% elif 0 %}", 2000) + "{% else %}a{% endif %}": "a",
		"{% macro m(i) %}{{ m(i - 1) if i else 'end' }}{% endmacro %}{{ m(249) }}":     "end",
		"{{ ('a' * 2 ** 26)[:1] }}":           "a",
		"{{ (2 ** 65535).bit_length() }}":     "65536",
		"{{ range(10 ** 6) | select | sum }}": "499999500000",
	} {
		if got, err := f.render(t.Context(), template); got != want {
			t.Errorf("%.80s: got %.80q, %v; want %q", template, got, err, want)
		}
	}
}

func TestRenderStopsWhenItsContextEnds(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := newFixture(t).render(ctx, "{% for i in range(10 ** 6) %}{% do range(1000) | list %}{% endfor %}")
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
}
