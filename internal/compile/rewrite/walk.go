package rewrite

import (
	"slices"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/value"
)

// A walker rewrites a tree depth first, and copies only the containers in which something changes.
type walker struct {
	scalar func(v value.Value, at place) (value.Value, error)
	key    func(key value.Value) (value.Value, error) // for keys that may hold a tag; may be nil

	path   []step                      // to the value being visited
	shared map[value.Value]value.Value // what each codec.Shared container became, so that it stays one
}

// A step leads from a container to one of its members.
type step struct {
	key   *value.Value // as written; nil in a list
	index int
}

// entryName returns the key of the scalar being visited, if that is the name of a file.
func (w *walker) entryName(at place) string {
	if at != fileEntry {
		return ""
	}
	return w.path[len(w.path)-1].key.Text()
}

func (w *walker) walk(v value.Value, at place) (result value.Value, err error) {
	if v.Kind() < value.List {
		return w.scalar(v, at)
	}
	isShared := codec.IsShared(v) && at == outside
	if isShared {
		if done, ok := w.shared[v]; ok {
			return done, nil
		}
	}
	w.path = append(w.path, step{})
	if v.Kind() == value.List {
		result, err = w.list(v, at)
	} else {
		result, err = w.mapping(v, at)
	}
	w.path = w.path[:len(w.path)-1]
	if isShared {
		if w.shared == nil {
			w.shared = map[value.Value]value.Value{}
		}
		result = codec.Shared(result)
		w.shared[v] = result
	}
	return result, err
}

func (w *walker) list(v value.Value, at place) (value.Value, error) {
	items, at := v.Items(), at.item()
	var changed []value.Value
	for i := range items {
		w.path[len(w.path)-1].index = i
		item, err := w.walk(items[i], at)
		if err != nil {
			return v, err
		}
		if !value.Same(item, items[i]) {
			if changed == nil {
				changed = slices.Clone(items)
			}
			changed[i] = item
		}
	}
	if changed == nil {
		return v, nil
	}
	return value.NewList(changed...).WithPosOf(v), nil
}

func (w *walker) mapping(v value.Value, at place) (value.Value, error) {
	if at == document && !isObject(v) {
		at = outside
	}
	entries := v.Entries()
	var changed []value.Entry
	renamed := false
	for i := range entries {
		old := &entries[i]
		w.path[len(w.path)-1].key = &old.Key
		key, err := old.Key, error(nil)
		if w.key != nil && mayHoldTag(key) {
			if key, err = w.key(key); err != nil {
				return v, err
			}
			renamed = renamed || key.Text() != old.Key.Text()
		}
		member, err := w.walk(old.Value, at.member(v, old.Key.Text(), old.Value))
		if err != nil {
			return v, err
		}
		if !value.Same(member, old.Value) || !value.Same(key, old.Key) {
			if changed == nil {
				changed = slices.Clone(entries)
			}
			changed[i] = value.Entry{Key: key, Value: member}
		}
	}
	if changed == nil {
		return v, nil
	}
	if renamed {
		if err := checkKeys(entries, changed); err != nil {
			return v, err
		}
	}
	return value.NewMap(changed...).WithPosOf(v), nil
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
