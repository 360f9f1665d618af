package expr

import (
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/pkg/value"
)

// A Table is the exports of all targets. Once filled, it is safe for concurrent use.
type Table struct {
	Exports []value.Entry // one entry a target
	indexes once.Map[string, map[model.ScalarKey][]value.Entry]
}

// candidates returns the targets that may pass. If one == must hold, those are found
// by that export's value, so that a query in every target does not look at every target.
func (t *Table) candidates(q *Query, wanted []value.Value) []value.Entry {
	best := t.Exports
	for i, test := range slices.Backward(q.Tests) {
		if test.Or {
			break
		}
		if test.Negated {
			continue
		}
		index := t.indexes.Value(strings.Join(test.Export, "\x00"), func() map[model.ScalarKey][]value.Entry { return t.index(test.Export) })
		if found := index[model.KeyOf(wanted[i])]; len(found) < len(best) {
			best = found
		}
	}
	return best
}

func (t *Table) index(path []string) map[model.ScalarKey][]value.Entry {
	index := map[model.ScalarKey][]value.Entry{}
	for _, target := range t.Exports {
		if export, ok := model.Follow(target.Value, path); ok {
			index[model.KeyOf(export)] = append(index[model.KeyOf(export)], target)
		}
	}
	return index
}

// Answer runs q. For each test, wanted holds the value to compare with.
func (t *Table) Answer(q *Query, wanted []value.Value) value.Value {
	var names []value.Value
	var found []value.Entry
	for _, target := range t.candidates(q, wanted) {
		if !q.passes(target.Value, wanted) {
			continue
		}
		if q.Names {
			names = append(names, target.Key)
		} else if export, ok := model.Follow(target.Value, q.Export); ok {
			found = append(found, value.Entry{Key: target.Key, Value: export})
		}
	}
	if q.Names {
		return value.NewList(names...)
	}
	return value.NewMap(found...)
}

func (q *Query) passes(exports value.Value, wanted []value.Value) bool {
	result := true
	for i := range q.Tests {
		test := &q.Tests[i]
		// "true or" and "false and" need no second operand.
		if result != test.Or {
			export, ok := model.Follow(exports, test.Export)
			result = ok && model.Equal(export, wanted[i]) != test.Negated
		}
	}
	return result
}
