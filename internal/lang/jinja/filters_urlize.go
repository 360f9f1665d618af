package jinja

import (
	"regexp"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/lang/jinja/py"
	"github.com/purser-dev/purser/internal/proc/once"
)

// pattern compiles on first use, with \w as wide as Python's. It may stand only inside brackets.
func pattern(expr string) func() *regexp.Regexp {
	return once.Regexp(strings.ReplaceAll(expr, `\w`, `\pL\pN_`))
}

var (
	webAddress = pattern(`(?i)^(` +
		`(https?://|www\.)([\w%-]+\.)*([a-z]{2,63}|xn--[\w%]{2,59})` +
		`|([\w%-]{2,63}\.)+(com|net|int|edu|gov|org|info|mil)` +
		`|https?://(\d{1,3}(\.\d{1,3}){3}|\[([\da-f]{0,4}:){2}([\da-f]{0,4}:?){1,6}\])` +
		`)(:\d{1,5})?([/?#].*)?$`)
	mailAddress  = pattern(`^.+@[\w][\w.-]*\.[\w]+$`)
	schemePrefix = pattern(`^[\w.+-]{2,}:/{0,2}$`)
	wordParts    = pattern(`^((?:[(<]|&lt;)*)(.*?)((?:[)>.,]|&gt;)*)$`)
)

// A linker turns the addresses in a text into links.
type linker struct {
	attributes string
	limit      py.Value
	schemes    []string
}

func urlize(f *frame, v py.Value, a py.Args) py.Value {
	l := newLinker(a)
	var b py.Builder
	for s := string(py.Escape(v)); s != ""; {
		word := strings.TrimLeftFunc(s, py.IsSpace)
		rest := strings.TrimLeftFunc(word, func(r rune) bool { return !py.IsSpace(r) })
		head, address, tail := splitPunctuation(word[:len(word)-len(rest)])
		b.Add(s[:len(s)-len(word)], head, l.link(address), tail)
		s = rest
		f.step()
	}
	return rendered(b.String(), *f.page.autoescape)
}

func newLinker(a py.Args) linker {
	p := a.Bind(0, "trim_url_limit", "nofollow", "target", "rel", "extra_schemes")
	rel := []string{"noopener"}
	if py.Truth(p[1]) {
		rel = append(rel, "nofollow")
	}
	if py.Truth(p[3]) {
		rel = append(rel, strings.Fields(py.Text(p[3]))...)
	}
	slices.Sort(rel)
	l := linker{limit: p[0], attributes: ` rel="` + string(py.Escape(py.Str(strings.Join(slices.Compact(rel), " ")))) + `"`}
	if py.Truth(p[2]) {
		l.attributes += ` target="` + string(py.Escape(p[2])) + `"`
	}
	if py.Given(p[4]) {
		for scheme := range py.Each(p[4]) {
			if !schemePrefix().MatchString(py.Text(scheme)) {
				panic(py.Errorf("%s is not the start of a URI", py.Repr(scheme)))
			}
			l.schemes = append(l.schemes, py.Text(scheme))
		}
	}
	return l
}

// splitPunctuation takes brackets and stops off a word, except those that close a bracket inside it.
func splitPunctuation(word string) (head, middle, tail string) {
	parts := wordParts().FindStringSubmatch(word)
	head, middle, tail = parts[1], parts[2], parts[3]
	for _, pair := range [...][2]string{{"(", ")"}, {"<", ">"}, {"&lt;", "&gt;"}} {
		if opened := strings.Count(middle, pair[0]); opened > strings.Count(middle, pair[1]) {
			taken := strings.SplitAfterN(tail, pair[1], opened+1)
			middle, tail = middle+strings.Join(taken[:len(taken)-1], ""), taken[len(taken)-1]
		}
	}
	return head, middle, tail
}

func (l linker) link(s string) string {
	anchor := func(href, attributes, label string) string {
		return `<a href="` + href + `"` + attributes + ">" + label + "</a>"
	}
	switch mailbox, explicit := strings.CutPrefix(s, "mailto:"); {
	case webAddress().MatchString(s):
		label := s
		if py.Given(l.limit) && py.Len(py.Str(s)) > py.Index(l.limit) {
			label = py.Text(py.Slice(py.Str(s), nil, l.limit, nil)) + "..."
		}
		if !strings.HasPrefix(s, "https://") && !strings.HasPrefix(s, "http://") {
			s = "https://" + s
		}
		return anchor(s, l.attributes, label)
	case mailAddress().MatchString(mailbox) && (explicit || s[0] != '@' && !strings.HasPrefix(s, "www.") && !strings.Contains(s, ":")):
		return anchor("mailto:"+mailbox, "", mailbox)
	case slices.ContainsFunc(l.schemes, func(scheme string) bool { return s != scheme && strings.HasPrefix(s, scheme) }):
		return anchor(s, l.attributes, s)
	}
	return s
}
