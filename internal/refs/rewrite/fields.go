package rewrite

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/internal/refs/envref"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A finding is a value in a string-only field that was not a string.
type finding struct {
	path    []step
	text    string      // the value
	left    bool        // it stays a number
	spelled value.Value // the same value in the inventory, if it is written another way there
}

// asString returns what a string-only field holds in place of v.
func (t *treeRewrite) asString(v value.Value) value.Value {
	switch v.Kind() {
	case value.String:
		if IsPlaceholder(v.Text()) {
			return v.WithStyle(value.MustQuote)
		}
		if v.Style() == value.Bare && codec.NeedsQuotes(v.Text()) {
			if _, printed := printedInteger(v.Text()); printed {
				return t.asString(codec.AsKubectlReads(v.Text()).WithSpelling(v.Text()).WithPosOf(v))
			}
			return v.WithStyle(value.MustQuote)
		}
	case value.Date, value.Timestamp:
		// Kubernetes reads it as the text that was written, which is not how a timestamp would be written again.
		return withText(v, cmp.Or(v.Spelling(), v.Text())).WithStyle(value.MustQuote)
	case value.Bool, value.Int, value.Float:
		f := t.examine(v)
		t.findings = append(t.findings, f)
		if !f.left {
			return withText(v, f.text).WithStyle(value.MustQuote)
		}
	}
	return v
}

func (t *treeRewrite) examine(v value.Value) finding {
	f := finding{path: slices.Clone(t.walker.path), text: canonical(v), left: v.Kind() == value.Float}
	if digits, printed := printedInteger(v.Spelling()); printed {
		f.text, f.left = digits, false
		return f
	}
	switch {
	case v.Pos().File != "" && !t.Parameters.IsNull():
		// Jsonnet passes a parameter on as it is.
		if losesSpelling(v) {
			f.spelled = v
		}
	case !f.left && v.Spelling() != "" && v.Spelling() != f.text:
		// A chart printed 0022 or NO without quotes, and the text is still known.
		f.text = v.Spelling()
	default:
		f.spelled = t.inventorySpelling(v)
	}
	f.left = f.left || v.Kind() == value.Int && !f.spelled.IsNull()
	return f
}

// printedInteger returns the digits of a number such as 4.8151623e+07, which is how Helm prints an integer above 999999.
func printedInteger(text string) (digits string, ok bool) {
	if !strings.Contains(text, "e+") {
		return "", false
	}
	f, err := strconv.ParseFloat(text, 64)
	exact := err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<53
	return strconv.FormatFloat(f, 'f', 0, 64), exact && fmt.Sprint(f) == text
}

func canonical(v value.Value) string { return strings.ToLower(pyfmt.Str(v)) }

// losesSpelling also counts 1.0, of which Jsonnet and Helm make an integer.
func losesSpelling(v value.Value) bool {
	return codec.LosesSpelling(v) || strings.Contains(v.Spelling(), ".") && v.Float() == math.Trunc(v.Float())
}

// inventorySpelling returns the first parameter that equals v and loses its spelling, or null.
// Helm and Python do not tell where a number came from, so equality is the only link.
func (r *Rewriter) inventorySpelling(v value.Value) value.Value {
	key := func(v value.Value) string { return strings.TrimSuffix(canonical(v), ".0") }
	if r.spellings == nil {
		r.spellings = map[string]value.Value{}
		w := walker{every: true, scalar: func(v value.Value, _ role) (value.Value, error) {
			if v.Kind() <= value.Float && losesSpelling(v) {
				r.spellings[key(v)] = cmp.Or(r.spellings[key(v)], v)
			}
			return v, nil
		}}
		_, _ = w.walk(r.Parameters, outside) // this walk cannot fail
	}
	return r.spellings[key(v)]
}

// report gives one note for the fields that became strings, and a warning for each that did not.
// It runs after the walk, when every value that it must not show is known.
func (t *treeRewrite) report() {
	var changed []string
	for _, f := range t.findings {
		field, shown := t.fieldName(f.path), t.showAt(f.path, f.text)
		if shown != f.text {
			f.spelled = value.Value{}
		}
		switch {
		case f.left:
			t.warn(t.leftWarning(field, shown, f.spelled))
		case f.spelled.IsNull():
			changed = append(changed, field+": "+shown)
		default:
			changed = append(changed, fmt.Sprintf("%s: %s (%s has %s: quote that if it is the text you meant)", field, shown, f.spelled.Pos(), f.spelled.Spelling()))
		}
	}
	if len(changed) > 0 {
		t.warn(diag.Notef(diag.Pos{File: t.file}, "these values are written as strings, since Kubernetes takes nothing else there").
			WithDetail(strings.Join(changed, "\n")))
	}
}

func (t *treeRewrite) leftWarning(field, shown string, spelled value.Value) *diag.Diagnostic {
	if spelled.IsNull() {
		return diag.Warningf(diag.Pos{File: t.file}, "%s is the number %s, and Kubernetes takes only a string there", field, shown).
			WithHint("put it in quotes where it is written: as a number, 1.10 has already become 1.1")
	}
	return diag.Warningf(spelled.Pos(), "%s is read as the number %s, and Kubernetes takes only a string in %s of %s", spelled.Spelling(), shown, field, t.file).
		WithHint(fmt.Sprintf("write %q, in quotes; if this is not where the field gets its value, make the field a string", spelled.Spelling()))
}

// fieldName returns a path such as spec.containers[0].args[1]. In a list of documents, it starts with the index.
func (t *treeRewrite) fieldName(path []step) string {
	if t.root.Kind() == value.List && t.root.Len() == 1 {
		path = path[1:]
	}
	var b strings.Builder
	for i, s := range path {
		if s.container.Kind() == value.List {
			b.WriteString("[" + strconv.Itoa(s.index) + "]")
			continue
		}
		if b.Len() > 0 {
			b.WriteByte('.')
		}
		// A revealed value may be a word such as "spec", which hiding would give away; only the last key is the user's.
		name := t.withTagNames(pyfmt.Str(s.key()))
		if i == len(path)-1 && name != "value" {
			name = t.show(name)
		}
		b.WriteString(name)
	}
	return b.String()
}

func (r *Rewriter) remember(tag session.Tag, replacement session.Replacement) {
	if r.sources == nil {
		r.sources, r.revealed = map[string]session.Tag{}, map[string]bool{}
	}
	if r.sources[replacement.Text] = tag; replacement.Revealed {
		r.revealed[strings.TrimSpace(replacement.Text)] = true
	}
}

// showAt is show for the value at a path, which may be a password of digits that is written into a Secret.
func (r *Rewriter) showAt(path []step, text string) string {
	inSecret := slices.ContainsFunc(path, func(s step) bool { return codec.IsSecret(*s.container) })
	if last := len(path) - 1; inSecret && path[last].container.Kind() == value.Map && envref.NamesSecret(pyfmt.Str(path[last].key())) {
		return "(hidden)"
	}
	return r.show(text)
}

// show returns text, unless it may come from a revealed value, by way of Helm or std.parseInt for example.
func (r *Rewriter) show(text string) string {
	// A shorter text is part of too many others, and hiding those would give it away.
	const shortest = 4
	for revealed := range r.revealed {
		if strings.EqualFold(text, revealed) || sameNumber(text, revealed) ||
			len(revealed) >= shortest && strings.Contains(text, revealed) ||
			len(text) >= shortest && strings.Contains(revealed, text) {
			return "(revealed value)"
		}
	}
	return text
}

func sameNumber(a, b string) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return errA == nil && errB == nil && x == y
}
