package rewrite

import (
	"cmp"
	"slices"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/value"
)

// A walker rewrites a tree depth first, and copies only the containers in which something changes.
type walker struct {
	scalar    func(v value.Value, at role) (value.Value, error)
	key       func(key value.Value) (value.Value, error) // may be nil
	every     bool                                       // visit all scalars, and not only those that may hold a tag or have a role
	terraform bool                                       // the tree is a Terraform module

	path   []step                      // to the value being visited
	shared map[value.Value]value.Value // what each codec.Shared container became, so that it stays one
}

// A step leads from a container to one of its members.
type step struct {
	container *value.Value
	index     int
}

// key returns the member's key as it is written, or null in a list.
func (s step) key() value.Value {
	if entries := s.container.Entries(); entries != nil {
		return entries[s.index].Key
	}
	return value.Value{}
}

// entryName returns the key of the scalar being visited, if that is the name of a file.
func (w *walker) entryName(at role) string {
	if at != fileEntry && at != secretEntry {
		return ""
	}
	return w.path[len(w.path)-1].key().Text()
}

func (w *walker) inSecret() bool {
	return slices.ContainsFunc(w.path, func(s step) bool { return codec.IsSecret(*s.container) })
}

// inTerraformTemplate reports whether Terraform evaluates ${ in the string being visited.
func (w *walker) inTerraformTemplate() bool {
	for _, s := range w.path {
		if block := s.key().Text(); w.terraform && block != "" {
			return block != "variable" && block != "terraform"
		}
	}
	return false
}

func (w *walker) walk(v value.Value, at role) (value.Value, error) {
	if v.Kind() < value.List {
		return w.scalar(v, at)
	}
	w.path = slices.Grow(w.path, 12)
	changed, err := w.container(&v, at)
	if changed == nil || err != nil {
		return v, err
	}
	return *changed, nil
}

func isContainer(v *value.Value) bool {
	kind, _, _ := value.Peek(v)
	return kind >= value.List
}

// visit returns what v becomes, or nil if it stays. Most values do, and are then never copied.
func (w *walker) visit(v *value.Value, at role) (*value.Value, error) {
	if isContainer(v) {
		return w.container(v, at)
	}
	if at < stringField && !w.every && !mayHoldTag(v) {
		return nil, nil
	}
	result, err := w.scalar(*v, at)
	if err != nil || value.Same(result, *v) {
		return nil, err
	}
	return new(result), nil
}

func (w *walker) container(v *value.Value, at role) (changed *value.Value, err error) {
	isShared := at == outside && codec.IsShared(*v)
	if isShared {
		if done, ok := w.shared[*v]; ok {
			return new(done), nil
		}
	}
	w.path = append(w.path, step{container: v})
	if v.Kind() == value.List {
		changed, err = w.list(v, at)
	} else {
		changed, err = w.mapping(v, at)
	}
	w.path = w.path[:len(w.path)-1]
	if isShared {
		if w.shared == nil {
			w.shared = map[value.Value]value.Value{}
		}
		changed = new(codec.Shared(*cmp.Or(changed, v)))
		w.shared[*v] = *changed
	}
	return changed, err
}

func (w *walker) list(v *value.Value, at role) (*value.Value, error) {
	items, at := v.Items(), at.item()
	var changed []value.Value
	for i := range items {
		w.path[len(w.path)-1].index = i
		item, err := w.visit(&items[i], at)
		if err != nil {
			return nil, err
		}
		if item != nil {
			if changed == nil {
				changed = slices.Clone(items)
			}
			changed[i] = *item
		}
	}
	if changed == nil {
		return nil, nil
	}
	return new(value.NewList(changed...).WithPosOf(*v)), nil
}

func (w *walker) mapping(v *value.Value, at role) (*value.Value, error) {
	if at == document && !codec.IsObject(*v) {
		at = outside
	}
	entries := v.Entries()
	var changed []value.Entry
	renamed, plain := false, !w.every && !at.hasFields()
	for i := range entries {
		old := &entries[i]
		if plain && !isContainer(&old.Value) && !mayHoldTag(&old.Value) && !mayHoldTag(&old.Key) {
			continue
		}
		w.path[len(w.path)-1].index = i
		key, member, err := w.entry(v, old, at)
		if err != nil {
			return nil, err
		}
		if key != nil || member != nil {
			if changed == nil {
				changed = slices.Clone(entries)
			}
			changed[i] = value.Entry{Key: *cmp.Or(key, &old.Key), Value: *cmp.Or(member, &old.Value)}
			renamed = renamed || key != nil
		}
	}
	if changed == nil {
		return nil, nil
	}
	if renamed {
		if err := checkKeys(entries, changed); err != nil {
			return nil, err
		}
	}
	return new(value.NewMap(changed...).WithPosOf(*v)), nil
}

// entry is visit for a key and its value.
func (w *walker) entry(mapping *value.Value, e *value.Entry, at role) (key, member *value.Value, err error) {
	if w.key != nil && (w.every || mayHoldTag(&e.Key)) {
		result, err := w.key(e.Key)
		if err != nil {
			return nil, nil, err
		}
		if !value.Same(result, e.Key) {
			key = new(result)
		}
	}
	if !isContainer(&e.Value) {
		at = at.ofScalar(&e.Key)
	} else {
		at = at.member(mapping, e.Key.Text())
	}
	member, err = w.visit(&e.Value, at)
	return key, member, err
}

// An equalKeysError has the keys as written, with their tags, which the Rewriter makes fit to show.
type equalKeysError struct{ first, second value.Value }

func (equalKeysError) Error() string { return "two keys are equal once their ref tags are replaced" }

func checkKeys(written, replaced []value.Entry) error {
	seen := make(map[string]int, len(replaced))
	for i, entry := range replaced {
		if entry.Key.Kind() != value.String {
			continue
		}
		if first, repeated := seen[entry.Key.Text()]; repeated {
			return equalKeysError{written[first].Key, written[i].Key}
		}
		seen[entry.Key.Text()] = i
	}
	return nil
}
