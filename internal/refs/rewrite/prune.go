package rewrite

import "github.com/purser-dev/purser/pkg/value"

// Prune removes, at any depth, every null and every container that is empty before pruning.
// One that pruning empties stays. If v itself is empty, the result is null.
func Prune(v value.Value) value.Value {
	switch {
	case v.Kind() < value.List:
		return v
	case v.Len() == 0:
		return value.Value{}
	case v.Kind() == value.List:
		items := make([]value.Value, 0, v.Len())
		for _, item := range v.Items() {
			if item = Prune(item); !item.IsNull() {
				items = append(items, item)
			}
		}
		return value.NewList(items...).WithPosOf(v)
	}
	entries := make([]value.Entry, 0, v.Len())
	for _, entry := range v.Entries() {
		if entry.Value = Prune(entry.Value); !entry.Value.IsNull() {
			entries = append(entries, entry)
		}
	}
	return value.NewMap(entries...).WithPosOf(v)
}
