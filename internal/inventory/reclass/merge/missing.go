package merge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/reclass/expr"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// reportAbsent makes errors of missing references, and returns false.
func (r *Resolver) reportAbsent(absent []absence) bool {
	for i := 0; i < len(absent) && !r.stopped; i++ {
		a := absent[i]
		r.fail(diag.Errorf(a.layer.written.Pos(), "%s", r.describe(a)).WithHint(r.advise(a)).About(a.written))
	}
	return false
}

func (r *Resolver) warnAbsent(absent []absence) {
	for i := 0; i < len(absent) && len(r.warnings) < model.MaxErrors; i++ {
		a := absent[i]
		warning := diag.Warningf(a.layer.written.Pos(), "%s; a later file overrides the value", r.describe(a))
		r.warnings = append(r.warnings, warning.WithHint(r.advise(a)).About(a.written))
	}
}

func (r *Resolver) describe(a absence) string {
	length := 0
	if a.last.value.Kind() == value.List {
		length = r.count(a.last.actual())
	}
	why := model.WhyAbsent(strings.Join(a.path[:a.reached], r.rules.Delimiter), a.last.value.Kind(), length, a.path[a.reached])
	return fmt.Sprintf("cannot resolve %s in %s: %s", schema.Excerpt(a.written), a.owner.name(), why)
}

func (r *Resolver) advise(a absence) string {
	if a.last.value.Kind() == value.List {
		return "items count from 0, or from -1 at the end"
	}
	if len(r.errs)+len(r.warnings) >= model.MaxSuggestions {
		return ""
	}
	keep := r.rules.Escape + schema.Excerpt(a.written)
	if hint := r.respell(a); hint != "" {
		return hint
	}
	if name, ok := suggest.Nearest(a.path[a.reached], r.keys(a.last)); ok && r.child(a.last, name) != a.owner {
		meant := slices.Clone(a.path)
		meant[a.reached] = name
		hint := fmt.Sprintf("did you mean %s?", r.rules.Spell(meant...))
		if model.IsVariableName(a.path[0]) && a.reached == 0 {
			hint += " If it is meant for a shell, write " + keep
		}
		return hint
	}
	switch {
	case a.reached > 0 || !strings.HasPrefix(a.written, r.rules.RefOpen):
		return ""
	case strings.HasPrefix(a.path[0], "{"):
		return "if it is meant for a CI system, write " + r.rules.Escape + r.rules.RefOpen + "{ ... }}"
	case model.IsVariableName(a.path[0]):
		return fmt.Sprintf("if it is meant for a shell, write %s; to read a variable at compile time, write ?{env:%s}", keep, a.path[0])
	case r.naming:
		return "set it in a class of its own, and list that class first"
	}
	return "define it under parameters; if it is meant for another program, write " + keep
}

// respell returns a hint if the path exists when it is read as another tool would read it.
func (r *Resolver) respell(a absence) string {
	text := strings.Join(a.path, r.rules.Delimiter)
	if before, after, ok := strings.Cut(text, ":-"); ok && !model.IsVariableName(a.path[0]) {
		return "a default follows two colons: " + r.rules.Spell(before+expr.DefaultMark+after)
	}
	parts := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune("./[] "+r.rules.Delimiter, c) })
	switch {
	case len(parts) == 0:
	case strings.Contains(text, " ") && r.exists(parts):
		return "spaces are part of the path: write " + r.rules.Spell(parts...)
	case r.exists(parts):
		return fmt.Sprintf("the parts of a path are separated by %q: write %s", r.rules.Delimiter, r.rules.Spell(parts...))
	case parts[0] == "parameters" && len(parts) > 1 && r.exists(parts[1:]):
		return "a path starts below parameters: write " + r.rules.Spell(parts[1:]...)
	case a.owner.parent != nil && a.owner.root() == r.parameters && r.child(a.owner.parent, parts[0]) != a.owner:
		if sibling := append(a.owner.parent.path(), parts...); r.exists(sibling) {
			return "a path starts at the top of parameters: write " + r.rules.Spell(sibling...)
		}
	}
	return ""
}

// exists follows path only through keys whose kind is known without following a reference, since a hint must not find faults of its own.
func (r *Resolver) exists(path []string) bool {
	at := r.parameters
	for i, part := range path {
		if at = r.child(at, part); at == nil {
			return false
		}
		if i < len(path)-1 && !r.foldsQuietly(at) {
			return at.folded != failed
		}
	}
	return true
}

func (r *Resolver) foldsQuietly(c *cell) bool {
	if c.folded != fresh {
		return c.folded == done
	}
	for l := &c.first; l != nil; l = l.next {
		if l.from != nil || l.code != nil && l.code.template != nil || l.mark == constant || l.written.Kind() != c.first.written.Kind() {
			return false
		}
	}
	return r.fold(c)
}

func (r *Resolver) keys(c *cell) []string {
	if c = c.actual(); c.value.Kind() != value.Map {
		return nil
	}
	keys := make([]string, r.count(c))
	for i := range keys {
		keys[i] = r.member(c, i).first.key.Text()
	}
	return keys
}
