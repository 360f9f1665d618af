package lint

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/folder"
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
	findings []finding
	visited  map[diag.Pos]bool // so that an alias is not checked again
}

func (l *linter) checkFiles(ctx context.Context, all []*folder.Source) error {
	config, err := readYamllint(l.tree.NewReader(""))
	if err != nil {
		return err
	}
	l.found = append(l.found, config.notes()...)
	for _, file := range all {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if name := l.tree.Display(file.Path()); !config.ignored.match(name) {
			l.found = append(l.found, l.unsilenced(l.checkFile(file), config, name)...)
		}
	}
	return nil
}

func (l *linter) unsilenced(findings []finding, config *yamllint, name string) []*diag.Diagnostic {
	if len(findings) == 0 {
		return nil
	}
	data, _ := l.folder.ReadFile(l.tree.Abs(name)) // a failure is already among the findings
	comments := readComments(string(data))
	var repeats, others []*diag.Diagnostic
	for _, f := range findings {
		switch {
		case config.silences(f.rule, name) || comments.silences(f.rule, f.Pos.Line):
		case f.rule == keyDuplicates:
			repeats = append(repeats, f.Diagnostic)
		default:
			others = append(others, f.Diagnostic)
		}
	}
	return append(others, folder.Bounded(repeats)...)
}

func (l *linter) checkFile(source *folder.Source) []finding {
	file := &folder.File{}
	if source.Name != "" {
		file = l.inventory.Outline(source).File
	} else {
		file.Document, file.Warnings, file.Err = l.folder.ReadYAML(source.Path())
	}
	c := fileChecker{linter: l, visited: map[diag.Pos]bool{}}
	for _, d := range slices.Concat(file.Warnings, asWarnings(file.Err)) {
		f := finding{Diagnostic: d}
		if errors.Is(d, codec.ErrRepeatedKey) {
			f.rule = keyDuplicates
		}
		c.findings = append(c.findings, f)
	}
	c.walk(file.Document)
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
	start := len(text)
	for _, e := range slices.Backward(c.inventory.Expressions(text, nil)) {
		if e.End <= start { // not an inner one
			text, start = text[:e.Start]+word+text[e.End:], e.Start
		}
	}
	return text
}
