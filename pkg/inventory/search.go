package inventory

import (
	"strings"

	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

// A Match is what `purser searchvar` found in one file.
type Match struct {
	Path  string // from the inventory folder, with slashes
	Value value.Value
}

// Find returns the value that a dotted pattern names, or null.
//
// One key is found at any depth. A longer path starts at the root or one level below it. A part
// with a * stands for the first key that contains the rest of it, in any case. Lists are never entered.
func Find(root value.Value, pattern string) value.Value {
	return find(root, strings.Split(pattern, "."), false)
}

func find(node value.Value, keys []string, anchored bool) value.Value {
	descend := func(v value.Value) value.Value {
		if len(keys) == 1 {
			return v
		}
		return find(v, keys[1:], true)
	}
	exact := node.Get(keys[0])
	if model.IsTrue(exact) {
		return descend(exact)
	}
	if strings.Contains(keys[0], "*") {
		wanted := strings.ToLower(strings.ReplaceAll(keys[0], "*", ""))
		for _, entry := range node.Entries() {
			if strings.Contains(strings.ToLower(pyfmt.Str(entry.Key)), wanted) {
				return descend(entry.Value)
			}
		}
	}
	if !anchored {
		for _, entry := range node.Entries() {
			if found := find(entry.Value, keys, len(keys) > 1); !found.IsNull() {
				return found
			}
		}
	}
	return exact
}

// Flatten joins the keys of nested mappings with dots. Of two equal keys the later wins. Any other value is returned as it is.
func Flatten(v value.Value) value.Value {
	if v.Kind() != value.Map {
		return v
	}
	var flat []value.Entry
	index := map[string]int{}
	var add func(prefix string, mapping value.Value)
	add = func(prefix string, mapping value.Value) {
		for _, entry := range mapping.Entries() {
			key := prefix + pyfmt.Str(entry.Key)
			if len(entry.Value.Entries()) > 0 {
				add(key+".", entry.Value)
			} else if i, taken := index[key]; taken {
				flat[i].Value = entry.Value
			} else {
				index[key] = len(flat)
				flat = append(flat, value.Field(key, entry.Value))
			}
		}
	}
	add("", v)
	return value.NewMap(flat...)
}
