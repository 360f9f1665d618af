package jinja_test

import (
	"strings"
	"testing"

	"github.com/purser-dev/purser/pkg/diag"
)

func (f *fixture) failure(t *testing.T, template string) *diag.Diagnostic {
	t.Helper()
	text, err := f.render(t.Context(), template)
	if err == nil {
		t.Fatalf("%.200s\ngave %.200q, want an error", template, text)
	}
	return diag.All(err)[0]
}

func TestErrorsSayWhereWhatAndHow(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ template, message, hint, detail string }{
		{"a\né {{ naame }}", `main:2:6: the variable "naame" is undefined`, `"name"`, ""},
		{"{{ users[0].addr.ctiy }}", `main:1:18: users[0].addr has no key "ctiy"`, `"city"`, ""},
		{"{{ conf.q.deep | default(1) }}", `main:1:9: conf has no key "q"`, "", ""},
		{"{{ nums[7] }}", `main:1:8: nums (list) has no item 7`, "", ""},
		{"{{ nil.port }}", `main:1:8: nil (None) has no attribute "port"`, "", ""},
		{"{% set a = conf.other %}\n{{ a }}", `main:1:17: conf has no key "other"`, "default", "needed at main:2:4"},
		{"{% for i in nums %}{{ loop.indx }}{% endfor %}", `main:1:28: loop has no attribute "indx"`, `"index"`, ""},
		{"{% for i in nums %}{{ name }}{% endfor %}{% set name = 1 %}", `main:1:23: the variable "name" is undefined`, "further down", ""},
		{"{{ name | uper }}", `main:1:11: there is no filter named "uper"`, `"upper"`, ""},
		{"{{ name is defind }}", `main:1:12: there is no test named "defind"`, `"defined"`, ""},
		{"{{ text | indent(widht=2) }}", `main:1:11: indent has no parameter "widht"`, `"width"`, ""},
		{"{% set g = users | map(attribute='nane') %}\n{{ g | join }}", `main:1:20: the dict has no key "nane"`, `"name"`, "needed at main:2:8"},
		{"{{ name + n }}", `main:1:9: cannot apply + to str and int`, "~", ""},
		{"{% for k, v in spec %}{% endfor %}", `main:1:8: expected 2 values to unpack, found 5 in a str`, ".items()", ""},
		{"{% for i in spec.items %}{% endfor %}", `main:1:18: expected a list or another iterable value, found function`, "['items']", ""},
		{"{% macro m(a) %}\n{{ a }}{% endmacro %}\n{{ m() }}", `main:3:4: m was called without its argument "a"`, "", "needed at main:2:4\ncalled from main:3:4"},
		{"\n{% include 'dangling' %}", `dangling:1:12: cannot find the template "absent"`, "search paths", "included from main:2:12"},
		{"{% include '../part' %}", `main:1:12: cannot find the template "../part"`, `".."`, ""},
		{"{% import 'broken' as b %}", `broken:1:8: expected an expression, found "}}"`, "", "needed at main:1:11"},
		{"{% from 'lib' import piar %}{{ piar() }}", `main:1:9: 'lib' has no attribute "piar"`, `"pair"`, ""},
		{"a\r\n{% for i in nums %}\r\n", `main:2:4: this for is never closed`, "endfor", ""},
		{"{% for i in nums %}\n{% endif %}", `main:2:4: endif does not belong to the for on line 1`, "endfor", ""},
		{"{% if n %}{% elsif x %}{% endif %}", `main:1:14: unknown tag "elsif"`, `"elif"`, ""},
		{"{% for i in nums %}{% break %}{% endfor %}", `main:1:23: unknown tag "break"`, "filter the loop", ""},
		{"image: {{ .Values.image }}", `main:1:11: expected an expression, found "."`, "raw", ""},
		{"echo ${#list[@]}", `main:1:7: this comment is never closed`, "raw", ""},
		{"{{ name }\nit's text", `main:1:9: expected "}}", found "}"`, "", ""},
		{"a\n{{ name", `main:2:1: this tag is never closed`, "}}", ""},
		{"{{ 'name }}", `main:1:4: this string is never closed`, "", ""},
		{"{% if n = 1 %}{% endif %}", `main:1:9: expected "%}", found "="`, "==", ""},
		{"a\ncaf\xe9", `main:2: the template is not UTF-8`, "copy", ""},
	} {
		d := f.failure(t, c.template)
		if d.Error() != c.message || !strings.Contains(d.Hint, c.hint) || d.Detail != c.detail {
			t.Errorf("%s\n got %s, hint %q, detail %q\nwant %s, hint with %q, detail %q", c.template, d, d.Hint, d.Detail, c.message, c.hint, c.detail)
		}
	}
}

// Python renders each of these. Our output could differ, so there is none.
func TestWhatIsNotSupportedIsAnError(t *testing.T) {
	f := newFixture(t)
	for template, want := range map[string]string{
		"{{ nums | map('string') }}":    "cannot be printed",
		"{{ conf.items }}":              "can be printed",
		"{{ name.__doc__ is defined }}": "not supported",
		"{{ conf.__iter__() }}":         "not supported",
		"{{ conf.keys() - ['z'] }}":     "not supported",
		"{{ (-8) ** 0.5 }}":             "not supported",
		`{{ '\N{BULLET}' }}`:            "not supported",
		`{{ '\ud800' | length }}`:       "names no character",
		"{{ name.encode('utf-16') }}":   "not supported",
		"{{ blob.upper() }}":            "not supported",
		"{{ '²'.isdigit() }}":           "not supported",
		"{{ n.to_bytes is defined }}":   "not supported",
		"{{ moment.tzinfo | default }}": "not supported",
		"{{ day.strftime('%Ey') }}":     "not supported",
	} {
		if d := f.failure(t, template); !strings.Contains(d.Message+d.Hint, want) {
			t.Errorf("%s: got %s, want %q", template, d, want)
		}
	}
}
