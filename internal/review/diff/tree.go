package diff

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/value"
)

// A change is a difference as it was found, with its secrets.
type change struct {
	kind     compile.DifferenceKind
	path     path
	old, now value.Value
	at       exposure
	note     string
	rotated  []string // the tags whose new values the note tells of
	noteOnly bool     // the values say nothing
}

// A treeComparer finds the changes between two values.
type treeComparer struct {
	ctx     context.Context //nolint:containedctx // it lives for one call
	refs    *refComparer
	path    path
	changes []change
}

func (c *comparison) compareTrees(ctx context.Context, old, now value.Value) []change {
	t := treeComparer{ctx: ctx, refs: &c.refs}
	t.compare(old, now, exposure{})
	return t.changes
}

func (t *treeComparer) report(c change, at exposure) {
	c.path, c.at = slices.Clone(t.path), at
	t.changes = append(t.changes, c)
}

// member compares what a step leads to. A side that lacks it is nil.
func (t *treeComparer) member(s step, old, now *value.Value, at exposure) {
	t.path = append(t.path, s)
	switch {
	case old == nil:
		t.report(change{kind: compile.Added, now: *now}, at)
	case now == nil:
		t.report(change{kind: compile.Removed, old: *old}, at)
	default:
		t.compare(*old, *now, at)
	}
	t.path = t.path[:len(t.path)-1]
}

func (t *treeComparer) compare(old, now value.Value, at exposure) {
	switch {
	case old.Kind() != now.Kind():
		t.report(change{kind: compile.Changed, old: old, now: now}, at)
	case now.Kind() == value.Map:
		t.mappings(old, now, at)
	case now.Kind() == value.List:
		t.lists(old.Items(), now.Items(), at)
	case now.Kind() == value.String:
		if c, differs := t.refs.compareTexts(t.ctx, at.content(old), at.content(now)); differs {
			c.old, c.now = old, now
			t.report(c, at)
		}
	case textOf(old) != textOf(now):
		t.report(change{kind: compile.Changed, old: old, now: now}, at)
	}
}

func (t *treeComparer) mappings(old, now value.Value, at exposure) {
	before := make(map[string]*value.Value, old.Len())
	for i, entry := range old.Entries() {
		before[textOf(entry.Key)] = &old.Entries()[i].Value
	}
	for i, entry := range now.Entries() {
		key := textOf(entry.Key)
		t.member(keyStep(key), before[key], &now.Entries()[i].Value, at.inside(key, old, now))
		delete(before, key)
	}
	for _, entry := range old.Entries() {
		if key := textOf(entry.Key); before[key] != nil {
			t.member(keyStep(key), before[key], nil, at.inside(key, old, now))
		}
	}
}

// namesOf returns the value that each item has for key, if all have one and no two the same.
func namesOf(items []value.Value, key string) (names []string, ok bool) {
	seen := map[string]bool{}
	for _, item := range items {
		name := item.Get(key)
		if name.Kind() != value.String && name.Kind() != value.Int || seen[textOf(name)] {
			return nil, false
		}
		names, seen[textOf(name)] = append(names, textOf(name)), true
	}
	return names, true
}

func (t *treeComparer) lists(old, now []value.Value, at exposure) {
	for _, key := range []string{"name", "mountPath"} {
		oldNames, oldNamed := namesOf(old, key)
		if names, named := namesOf(now, key); oldNamed && named && !at.secret {
			t.namedLists(old, now, oldNames, names, at)
			return
		}
	}
	for _, m := range aligned(old, now) {
		switch {
		case m.old < 0:
			t.member(step{index: m.now}, nil, &now[m.now], at)
		case m.now < 0:
			t.member(step{index: m.old}, &old[m.old], nil, at)
		default:
			t.member(step{index: m.now, moved: m.now - m.old}, &old[m.old], &now[m.now], at)
		}
	}
}

// namedLists also reports a new order, which matters for env and initContainers.
func (t *treeComparer) namedLists(old, now []value.Value, oldNames, names []string, at exposure) {
	left := map[string]int{}
	for i, name := range oldNames {
		left[name] = i
	}
	var order []int
	for i, name := range names {
		if j, found := left[name]; found {
			order = append(order, j)
			t.member(step{name, i, i - j}, &old[j], &now[i], at)
		} else {
			t.member(step{key: name, index: i}, nil, &now[i], at)
		}
		delete(left, name)
	}
	for i, name := range oldNames {
		if _, removed := left[name]; removed {
			t.member(step{key: name, index: i}, &old[i], nil, at)
		}
	}
	if !slices.IsSorted(order) {
		t.report(change{kind: compile.Changed, note: "the order is now " + strings.Join(names, ", "), noteOnly: true}, at)
	}
}

// A match is the indexes of an item on both sides, or -1.
type match struct{ old, now int }

// aligned matches equal items, and in order those that stand between the same equal ones.
func aligned(old, now []value.Value) (matches []match) {
	symbols := map[files.Digest]rune{}
	spell := func(items []value.Value) (word []rune) {
		for _, item := range items {
			digest := host.DigestOf(item)
			if symbols[digest] == 0 {
				symbols[digest] = rune(len(symbols) + 1)
			}
			word = append(word, symbols[digest])
		}
		return word
	}
	var next, end match
	flush := func() {
		for ; next.old < end.old && next.now < end.now; next.old, next.now = next.old+1, next.now+1 {
			matches = append(matches, next)
		}
		for ; next.old < end.old; next.old++ {
			matches = append(matches, match{next.old, -1})
		}
		for ; next.now < end.now; next.now++ {
			matches = append(matches, match{-1, next.now})
		}
	}
	for _, run := range diffmatchpatch.New().DiffMainRunes(spell(old), spell(now), false) {
		n := utf8.RuneCountInString(run.Text)
		if run.Type == diffmatchpatch.DiffEqual {
			flush()
		}
		if run.Type != diffmatchpatch.DiffInsert {
			end.old += n
		}
		if run.Type != diffmatchpatch.DiffDelete {
			end.now += n
		}
		if run.Type == diffmatchpatch.DiffEqual {
			flush()
		}
	}
	flush()
	return matches
}
