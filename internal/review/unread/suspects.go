package unread

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	// Shorter names, such as dev and des, are alike by chance.
	shortestName = 4
	// A mapping with more keys is a table of data, and comparing all its names would be slow.
	mostKeys = 1000
)

// A suspect is a key that no other class sets, beside a similar one that another class does.
type suspect struct {
	file    *file
	pos     diag.Pos // of the key
	parent  []string
	name    string
	similar []string

	meant   string
	targets []string // those that have both
}

func (s *suspect) dotted() string {
	return strings.Join(slices.Concat(s.parent, []string{s.name}), ".")
}

type file struct {
	loader.File
	document value.Value
}

// A keyTree has the keys of all classes, and how many classes set each.
type keyTree struct {
	setters int
	below   map[string]*keyTree
}

// nameOf leaves out the marks that say how a key merges.
func nameOf(entry value.Entry) string { return strings.TrimLeft(entry.Key.Text(), "~=") }

func (t *keyTree) add(mapping value.Value) {
	for _, entry := range mapping.Entries() {
		name := nameOf(entry)
		if t.below[name] == nil {
			t.below[name] = &keyTree{below: map[string]*keyTree{}}
		}
		t.below[name].setters++
		t.below[name].add(entry.Value)
	}
}

// findSuspects merges no target unless a file has a suspect.
func findSuspects(ctx context.Context, inv *loader.Inventory) (all []*suspect) {
	var files []*file
	classes := &keyTree{below: map[string]*keyTree{}}
	for _, f := range inv.Files() {
		parsed := &file{f, inv.Outline(f).Document}
		if files = append(files, parsed); !f.IsTarget {
			classes.add(parsed.document.Get("parameters"))
		}
	}
	for _, f := range files {
		all = append(all, f.suspectsIn(f.document.Get("parameters"), nil, classes)...)
	}
	if all != nil {
		findTargets(ctx, inv, all)
	}
	return slices.DeleteFunc(all, func(s *suspect) bool { return s.targets == nil })
}

func (f *file) suspectsIn(mapping value.Value, path []string, classes *keyTree) (all []*suspect) {
	own := map[string]bool{}
	for _, entry := range mapping.Entries() {
		own[nameOf(entry)] = true
	}
	for _, entry := range mapping.Entries() {
		name := nameOf(entry)
		if len(path) == 0 && name == "kapitan" { // loading a target checks its settings
			continue
		}
		if known := classes.below[name]; known != nil && (f.IsTarget || known.setters > 1) {
			all = append(all, f.suspectsIn(entry.Value, append(slices.Clip(path), name), known)...)
			continue
		}
		if len(classes.below) > mostKeys {
			continue
		}
		// A file that sets both names means both.
		similar := slices.DeleteFunc(slices.Collect(maps.Keys(classes.below)), func(other string) bool { return own[other] || !isSlip(name, other) })
		if len(similar) > 0 {
			all = append(all, &suspect{file: f, pos: entry.Key.Pos(), parent: path, name: name, similar: similar})
		}
	}
	return all
}

// isSlip is false for names that differ in numbers or in a leading mark, such as node1 and node2, or _image and image.
func isSlip(typed, meant string) bool {
	if _, near := suggest.Typo(typed, []string{meant}); !near || len(meant) < shortestName {
		return false
	}
	letters := func(name string) string {
		return strings.TrimFunc(strings.Join(strings.FieldsFunc(name, unicode.IsDigit), ""), func(r rune) bool { return !unicode.IsLetter(r) })
	}
	return letters(typed) != letters(meant)
}

func findTargets(ctx context.Context, inv *loader.Inventory, suspects []*suspect) {
	names := inv.Names()
	meant := make([]map[*suspect]string, len(names))
	_, _ = inv.LoadEach(ctx, names, func(i int, target *loader.Target) { // a compile reports what does not load
		meant[i] = map[*suspect]string{}
		for _, s := range suspects {
			if name, ok := s.meantIn(target); ok {
				meant[i][s] = name
			}
		}
	})
	for i, target := range names {
		for s, name := range meant[i] {
			s.meant, s.targets = name, append(s.targets, target)
		}
	}
}

// meantIn returns the similar key that the target had before the suspect was merged in.
func (s *suspect) meantIn(target *loader.Target) (string, bool) {
	if s.file.IsTarget && s.file.Name != target.Name {
		return "", false
	}
	mapping := target.Document.Get("parameters")
	for _, key := range s.parent {
		mapping = mapping.Get(key)
	}
	var earlier []string
	for _, entry := range mapping.Entries() {
		switch name := entry.Key.Text(); {
		case name == s.name:
			return suggest.Typo(name, earlier)
		case slices.Contains(s.similar, name) && (entry.Value.IsNull() || (entry.Value.Kind() == value.Map) == (mapping.Get(s.name).Kind() == value.Map)):
			earlier = append(earlier, name)
		}
	}
	return "", false
}
