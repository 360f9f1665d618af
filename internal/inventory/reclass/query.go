package reclass

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/reclass/expr"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Answers past this many entries in all are worked out each time, so that memory does not grow with the square of the targets.
const cachedEntries = 200_000

// allExports answers $[ ... ].
//
// An answer depends only on the exports, the query's text and the values that it compares with, so targets share it.
type allExports struct {
	table expr.Table
	reads []files.Read

	answers sync.Map // string to value.Value
	cached  atomic.Int64
}

func (all *allExports) answer(q *expr.Query, wanted []value.Value) value.Value {
	key := q.Written + pyfmt.Repr(value.NewList(wanted...))
	if known, ok := all.answers.Load(key); ok {
		return known.(value.Value)
	}
	answer := all.table.Answer(q, wanted)
	if all.cached.Add(int64(answer.Len()+1)) <= cachedEntries {
		all.answers.Store(key, answer)
	}
	return answer
}

// exports resolves the exports of all targets once, when the first query is asked.
func (inv *Inventory) exports(ctx context.Context) (*allExports, error) {
	return inv.queried.Get(ctx, struct{}{}, func() (*allExports, error) {
		all := &allExports{reads: slices.Concat(inv.targets.Reads(), inv.classes.Reads())}
		var problems []*diag.Diagnostic
		for _, name := range inv.targets.Names {
			plan, err := inv.plan(ctx, inv.targets.Get(name))
			if err == nil {
				resolver := inv.pool.NewResolver(&inv.rules, plan.Parameters, nil)
				all.table.Exports = append(all.table.Exports, value.Field(name, resolver.Exports(plan.Exports)))
				err = resolver.Err()
				resolver.Close()
			}
			problems = append(problems, diag.All(err)...)
		}
		return all, diag.Join(diag.Merge(problems))
	})
}
