package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/reclass/catalog"
	"github.com/purser-dev/purser/internal/inventory/reclass/expr"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A finding is a warning, and the yamllint rule that can turn it off, if any.
type finding struct {
	*diag.Diagnostic
	rule string
}

type fileChecker struct {
	*linter
	syntax   expr.Syntax
	findings []finding
	visited  map[diag.Pos]bool // so that an alias is not checked again
}

func (l *linter) checkFiles(sources []*catalog.Source) error {
	config, err := readYamllint(l.Dir)
	if err != nil {
		return err
	}
	l.found = append(l.found, config.notes()...)
	for _, s := range sources {
		name := l.folder.Display(s.Path())
		if config.ignored.match(name) {
			continue
		}
		findings := l.checkFile(s)
		if len(findings) == 0 {
			continue
		}
		data, _ := l.folder.ReadFile(s.Path()) // a failure is already among the findings
		comments := readComments(string(data))
		for _, f := range findings {
			if !config.silences(f.rule, name) && !comments.silences(f.rule, f.Pos.Line) {
				l.found = append(l.found, f.Diagnostic)
			}
		}
	}
	return nil
}

func (l *linter) checkFile(s *catalog.Source) []finding {
	c := fileChecker{linter: l, syntax: expr.DefaultSyntax(), visited: map[diag.Pos]bool{}}
	document, warnings, err := l.folder.ReadYAML(s.Path())
	if s.Name != "" {
		file := l.catalog.Parse(s)
		c.syntax, warnings, err = l.catalog.Rules().Syntax, file.Warnings, file.Err
	}
	for _, d := range slices.Concat(warnings, asWarnings(err)) {
		f := finding{Diagnostic: d}
		if strings.Contains(d.Message, "is written twice") {
			f.rule = keyDuplicates
		}
		c.findings = append(c.findings, f)
	}
	c.walk(document)
	return c.findings
}

func (c *fileChecker) walk(v value.Value) {
	if v.Kind() == value.String && strings.Contains(v.Text(), "?") || codec.LosesSpelling(v) {
		c.scalar(v)
	}
	for _, item := range v.Items() {
		c.walk(item)
	}
	for _, entry := range v.Entries() {
		c.walk(entry.Key)
		c.walk(entry.Value)
	}
}

func (c *fileChecker) scalar(v value.Value) {
	if c.visited[v.Pos()] {
		return
	}
	c.visited[v.Pos()] = true
	if v.Kind() == value.String {
		c.nearTags(v)
	} else if v.Style() == value.Bare {
		c.findings = append(c.findings, lostSpelling(v))
	}
}

func lostSpelling(v value.Value) finding {
	written, read := schema.Excerpt(v.Spelling()), schema.Excerpt(strings.ToLower(pyfmt.Str(v)))
	digits := strings.TrimLeft(written, "+-")
	var rule, how string
	switch {
	case v.Kind() == value.Bool:
		rule = truthy
	case strings.Contains(digits, ":"):
		how = " (base 60)"
	case v.Kind() == value.Float:
		rule = floatValues
	case strings.HasPrefix(digits, "0o"):
		rule, how = explicitOctal, " (octal)"
	case len(digits) > 1 && digits[0] == '0' && digits[1] != 'x' && digits[1] != 'b':
		rule, how = implicitOctal, " (octal)"
	}
	warning := diag.Warningf(v.Pos(), "%s is read as the %s %s%s, and its spelling is lost", written, v.Kind(), read, how)
	return finding{warning.WithHint(fmt.Sprintf("write '%s' if it is text, or else %s", written, read)), rule}
}

// nearTags stands a word in for each reference. A reference may also supply the
// type of a tag, so the text is a near miss only if it is one with a type there too.
func (c *fileChecker) nearTags(v value.Value) {
	if len(c.NearTags(c.fill(v.Text(), "plain:REF"))) == 0 {
		return
	}
	for _, warning := range c.NearTags(c.fill(v.Text(), "REF")) {
		placed := *warning
		placed.Pos = v.Pos()
		c.findings = append(c.findings, finding{Diagnostic: &placed})
	}
}

func (c *fileChecker) fill(text, word string) string {
	template, err := c.syntax.Parse(text)
	if err != nil {
		return text
	}
	var b strings.Builder
	for _, part := range template {
		if b.WriteString(part.Text); !part.IsText() {
			b.WriteString(word)
		}
	}
	return b.String()
}
