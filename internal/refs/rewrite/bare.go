package rewrite

import (
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// eachBareField visits the scalars of a text that stand in string-only fields without quotes.
func (t *treeRewrite) eachBareField(text *codec.Template, visit func(scalar, typed value.Value)) {
	t.walker.scalar = func(v value.Value, at role) (value.Value, error) {
		if v.Kind() == value.String && at.takesOnlyStrings() {
			if typed, bare := text.Bare(v); bare {
				visit(v, typed)
			}
		}
		return v, nil
	}
	for _, v := range text.Documents() {
		_, _ = t.walker.walk(v, rootRole(v)) // this walk cannot fail
	}
}

// checkAuthored quotes placeholders. Numbers and booleans stay as their author wrote them, with a warning.
func (r *Rewriter) checkAuthored(file string, text *codec.Template) {
	t := treeRewrite{Rewriter: r, file: file}
	var fields []string
	t.eachBareField(text, func(scalar, typed value.Value) {
		switch kind := typed.Kind(); {
		case IsPlaceholder(scalar.Text()):
			text.Quote(scalar)
		case kind == value.Bool || kind == value.Int || kind == value.Float:
			fields = append(fields, t.fieldName(t.walker.path)+": "+r.showAt(t.walker.path, scalar.Text()))
		}
	})
	if len(fields) > 0 {
		r.warn(diag.Warningf(diag.Pos{File: file}, "these values have no quotes, and Kubernetes takes only strings there").
			WithDetail(strings.Join(fields, "\n")).WithHint("add the quotes in the template: purser keeps its text as written"))
	}
}

func (r *Rewriter) quoteExported(file string, text *codec.Template) {
	t := treeRewrite{Rewriter: r, file: file}
	t.eachBareField(text, func(scalar, typed value.Value) {
		if t.asString(typed).Style() == value.MustQuote {
			text.Quote(scalar)
		}
	})
	t.report()
}
