package expr

import (
	"fmt"
	"strings"
	"testing"
)

// outline writes text as it is, a reference as <path|parts> and a query as <?>.
func outline(template Template) string {
	var b strings.Builder
	for _, part := range template {
		switch ref := part.Reference; {
		case part.Query != nil:
			b.WriteString("<?>")
		case ref == nil:
			b.WriteString(part.Text)
		case ref.Inner != nil:
			fmt.Fprintf(&b, "<%s>", outline(ref.Inner))
		default:
			fmt.Fprintf(&b, "<%s>", strings.Join(ref.Lookup.Path, "|"))
		}
	}
	return b.String()
}

var parsed = map[string]string{
	`${a:b c.d}`:          `<a|b c.d>`,
	`${a:${b}:c}`:         `<a:<b>:c>`,
	`${a::b:c}`:           `<a>`,
	`${a\:b:c\:}`:         `<a\:b|c\:>`,
	`${a\}b}`:             `<a}b>`,
	`${a\\}b}`:            `<a\>b}`,
	`${$[}`:               `<$[>`,
	`\${v} \$[q]`:         `${v} $[q]`,
	`\\${v} \\\${v}`:      `\<v> \\<v>`,
	`\\} ${v}\\] a\\} \}`: `\} <v>\] a\\} \}`,
	`$${v} \${P:-${v}} $`: `$<v> ${P:-<v>} $`,
	"é\t$[ exports:a ]$[ if exports:a == ${b} ]": "é\t<?><?>",
}

var malformed = []string{
	`${v`, `${}`, `${a${b}`, `${v\}`, `$[ exports:a`, `$[]`, `$[1+2]`, `$[ if ]`, `$[ exports:a exports:b ]`, `$[ if exports:a==1 ]`,
	`$[ if a == b ]`, `$[ if exports:a == exports:b ]`, `$[ if exports:a == 1 and ]`, `$[ if exports:a == 1 xor exports:a == 2 ]`,
}

func TestParse(t *testing.T) {
	syntax := DefaultSyntax()
	for text, want := range parsed {
		if template, err := syntax.Parse(text); err != nil || outline(template) != want {
			t.Errorf("%s parses as %s (%v), want %s", text, outline(template), err, want)
		}
	}
	for _, text := range malformed {
		if template, err := syntax.Parse(text); err == nil || !strings.Contains(err.Hint, `write \$`) {
			t.Errorf("%s parses as %s (%v), want an error with a hint", text, outline(template), err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range parsed {
		f.Add(text)
	}
	for _, text := range malformed {
		f.Add(text)
	}
	syntax := DefaultSyntax()
	f.Fuzz(func(t *testing.T, text string) {
		if got := strings.Join(syntax.SplitPath(text), ":"); got != text {
			t.Errorf("splitting the path %q loses text: %q", text, got)
		}
		template, err := syntax.Parse(text)
		var written strings.Builder
		for i, part := range template {
			written.WriteString(part.Text)
			switch {
			case part.Query != nil:
				written.WriteString(part.Query.Written)
			case part.Reference != nil:
				written.WriteString(part.Reference.Written)
			case part.Text == "" || i > 0 && template[i-1].IsText():
				t.Errorf("%q has an empty or split text", text)
			}
		}
		if bare := strings.NewReplacer(`\`, ""); err == nil && bare.Replace(written.String()) != bare.Replace(text) {
			t.Errorf("parsing %q loses more than backslashes: %q", text, written.String())
		}
		if strings.Contains(text, `\`) {
			return
		}
		escaped := strings.NewReplacer("${", `\${`, "$[", `\$[`).Replace(text)
		if template, err := syntax.Parse(escaped); err != nil || len(template) > 1 || outline(template) != text {
			t.Errorf("%q does not give back %q: %v", escaped, text, err)
		}
	})
}
