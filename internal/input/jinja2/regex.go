package jinja2

import (
	"strings"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
	"github.com/purser-dev/purser/internal/python/pyre"
)

func regexEscape(s string) string {
	var b strings.Builder
	for _, c := range []byte(s) {
		if strings.IndexByte("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", c) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(c)
	}
	return b.String()
}

func (e *environment) pattern(text string, ignoreCase, multiline py.Value) *pyre.Pattern {
	return py.Must(e.patterns.Compile(text, pyre.Flags{IgnoreCase: py.Truth(ignoreCase), Multiline: py.Truth(multiline)}))
}

func (e *environment) regexReplace(v py.Value, a py.Args) py.Value {
	p := a.Bind(0, "pattern", "replacement", "ignorecase")
	pattern, text := e.pattern(py.TextOr(p[0], ""), p[2], nil), []rune(py.Text(v))
	replacement := py.Must(pattern.Replacement(py.TextOr(p[1], "")))
	var b py.Builder
	done := 0
	for match, err := range pattern.Matches(e.ctx, text) {
		py.Check(err)
		b.Add(string(text[done:match.Start]))
		for _, part := range replacement {
			b.Add(part.Expand(match))
		}
		done = match.End
	}
	b.Add(string(text[done:]))
	return py.Str(b.String())
}

func (e *environment) regexSearch(v py.Value, a py.Args) py.Value {
	options, groups := a.Named(), a.Positional
	expression := options.Field("regex")
	if len(groups) > 0 {
		expression, groups = groups[0], groups[1:]
	} else if expression == nil {
		panic(py.Errorf("regex_search needs a pattern"))
	}
	pattern := e.pattern(py.Text(expression), options.Field("ignorecase"), options.Field("multiline"))
	for _, group := range groups {
		groupName(group)
	}
	for match, err := range pattern.Matches(e.ctx, []rune(py.Text(v))) {
		if py.Check(err); len(groups) == 0 {
			return groupOr(match, 0, nil)
		}
		found := py.NewList()
		for _, group := range groups {
			found.Append(groupOr(match, py.Must(pattern.Group(groupName(group))), py.None{}))
		}
		return found
	}
	return py.None{}
}

// groupName returns the 2 of \2, or the name of \g<name>.
func groupName(reference py.Value) string {
	text := py.Text(reference)
	if name, ok := strings.CutPrefix(text, `\g<`); ok && strings.HasSuffix(name, ">") {
		return name[:len(name)-1]
	}
	if number, ok := strings.CutPrefix(text, `\`); ok && py.IsInteger(py.PathKey(number)) {
		return number
	}
	panic(py.Errorf("%s does not name a group", py.Repr(reference)).WithHint(`write '\\1' or '\\g<name>', with two backslashes`))
}

func groupOr(match pyre.Match, number int, unmatched py.Value) py.Value {
	if text, ok := match.Group(number); ok {
		return py.Str(text)
	}
	return unmatched
}

func (e *environment) regexFindAll(v py.Value, a py.Args) py.Value {
	p := a.Bind(1, "regex", "multiline", "ignorecase")
	pattern, found := e.pattern(py.Text(p[0]), p[2], p[1]), py.NewList()
	for match, err := range pattern.Matches(e.ctx, []rune(py.Text(v))) {
		if py.Check(err); pattern.Groups <= 1 {
			found.Append(groupOr(match, pattern.Groups, py.Str("")))
			continue
		}
		groups := make([]py.Value, pattern.Groups)
		for i := range groups {
			groups[i] = groupOr(match, i+1, py.Str(""))
		}
		found.Append(py.NewTuple(groups...))
	}
	return found
}
