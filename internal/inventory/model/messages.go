package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A longer cycle is cut short in its message.
const maxCycleLines = 30

// Article names a kind within a sentence.
func Article(kind value.Kind) string {
	switch kind {
	case value.Null:
		return "null"
	case value.Int:
		return "an integer"
	}
	return "a " + kind.String()
}

// WhyAbsent says why a path ends at above, which is of that kind and length, and does not go on to key.
func WhyAbsent(above string, kind value.Kind, length int, key string) string {
	above, key = schema.Excerpt(above), schema.Excerpt(key)
	switch {
	case above == "":
		return fmt.Sprintf("there is no parameter %q", key)
	case kind == value.Map:
		return fmt.Sprintf("%s has no key %q", above, key)
	case kind == value.List:
		return fmt.Sprintf("%s is a list of %d and has no item %q", above, length, key)
	}
	return fmt.Sprintf("%s is %s and has no key %q", above, Article(kind), key)
}

// IsVariableName reports whether a key looks as if it was meant for a shell.
func IsVariableName(name string) bool {
	return name != "" && name[0] > '9' && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

// A Link is one step of a cycle: a name, and the text there that leads to the next name.
type Link struct {
	Name string
	Pos  diag.Pos
	Text string // empty if the next name is simply a part of this one
}

// ReferenceCycle describes keys that need each other.
func ReferenceCycle(links []Link) *diag.Diagnostic {
	hint := "give one of these keys a value that does not depend on the others"
	if len(links) == 1 {
		hint = "a reference sees the final value of a key, never an earlier one; keep the part to extend under a key of its own"
	}
	return cycle("references", links).WithHint(hint)
}

// A Step is a class that is being visited, and the entry that led to it.
type Step struct {
	Class string
	Entry value.Value
}

// ClassCycle describes the trail from the class that its last step leads back to.
func ClassCycle(trail []Step) *diag.Diagnostic {
	steps := trail[slices.IndexFunc(trail, func(s Step) bool { return s.Class == trail[len(trail)-1].Class }):]
	links := make([]Link, len(steps)-1)
	for i, next := range steps[1:] {
		links[i] = Link{Name: steps[i].Class, Pos: next.Entry.Pos(), Text: "includes " + next.Class}
	}
	return cycle("classes", links).WithHint("remove one of these entries, or move what the classes share to a new one")
}

// cycle starts at the least name, so that it reads the same from wherever a target enters it.
func cycle(what string, links []Link) *diag.Diagnostic {
	first := slices.Index(links, slices.MinFunc(links, func(a, b Link) int { return strings.Compare(a.Name, b.Name) }))
	var names, lines []string
	var pos diag.Pos
	for i, link := range slices.Concat(links[first:], links[:first]) {
		if link.Text != "" && pos.File == "" {
			pos = link.Pos
		}
		if i == maxCycleLines {
			names = append(names, fmt.Sprintf("(%d more)", len(links)-i))
			break
		}
		if names = append(names, link.Name); link.Text != "" {
			lines = append(lines, fmt.Sprintf("%s: %s %s", link.Pos, link.Name, link.Text))
		}
	}
	return diag.Errorf(pos, "%s form a cycle: %s -> %s", what, strings.Join(slices.Compact(names), " -> "), names[0]).
		WithDetail(strings.Join(lines, "\n"))
}
