package settings

import (
	"slices"
	"strings"
	"unicode"

	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

func names() []string {
	return []string{"compile", "vars", "labels", "dependencies", "target_full_path", "secrets", "validate", "topics"}
}

// Typos looks for keys that nearly are kapitan or one of its settings. Both mappings may hold the user's own keys,
// so one is an error only if its value is also what that setting would hold: ignoring it would drop the target's output.
func Typos(parameters value.Value) (warnings []*diag.Diagnostic, err error) {
	var faults []*diag.Diagnostic
	for _, entry := range parameters.Entries() {
		key := entry.Key.Text()
		if !holdsSettings(entry.Value) || isVariant(key, "kapitan") {
			continue
		}
		if meant, near := suggest.Typo(key, []string{"kapitan"}); near {
			faults = append(faults, diag.Errorf(entry.Key.Pos(), "%s holds settings, but only those under kapitan have an effect", key).
				WithHint(suggest.Meant(meant)))
		}
	}
	for _, entry := range parameters.Get("kapitan").Entries() {
		key := entry.Key.Text()
		if slices.Contains(names(), key) {
			continue
		}
		meant, near := suggest.Nearest(key, names())
		if !near {
			continue
		}
		problem := diag.Errorf(entry.Key.Pos(), "kapitan.%s is not a setting, and has no effect", key).WithHint(suggest.Meant(meant))
		if fits(meant, entry.Value) && !isVariant(key, meant) {
			faults = append(faults, problem)
		} else {
			problem.Severity = diag.Warning
			warnings = append(warnings, problem)
		}
	}
	return warnings, diag.Join(faults)
}

// isVariant reports whether key is name with marks or digits around it, such as _kapitan or compile2, which nobody types by mistake.
func isVariant(key, name string) bool {
	return strings.TrimFunc(key, func(r rune) bool { return !unicode.IsLetter(r) }) == name
}

func holdsSettings(v value.Value) bool {
	return slices.ContainsFunc(v.Entries(), func(e value.Entry) bool { return fits(e.Key.Text(), e.Value) })
}

// fits reports whether v looks like a value of that setting.
func fits(setting string, v value.Value) bool {
	anItemHas := func(key string) bool {
		return slices.ContainsFunc(v.Items(), func(item value.Value) bool { return !item.Get(key).IsNull() })
	}
	switch setting {
	case "compile":
		return anItemHas("input_type")
	case "dependencies":
		return anItemHas("source")
	case "vars":
		return !v.Get("target").IsNull()
	case "labels", "secrets", "topics":
		return len(v.Entries()) > 0
	}
	return false
}
