package inventory

import (
	"sync"
	"sync/atomic"

	"github.com/purser-dev/purser/internal/inventory/reclass/catalog"
	"github.com/purser-dev/purser/internal/inventory/reclass/expr"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Answers past this many entries in all are worked out each time, so that memory does not grow with the square of the targets.
const cachedEntries = 200_000

// queries answers $[ ... ]. It resolves the exports of all targets once, when the first query is asked.
//
// An answer depends only on those exports, the query's text and the values that it compares with, so targets share it.
type queries struct {
	catalog *catalog.Catalog

	once    sync.Once
	exports []value.Entry
	err     error

	answers sync.Map // string to value.Value
	cached  atomic.Int64
}

func (qs *queries) answer(q *expr.Query, wanted []value.Value) (value.Value, error) {
	qs.once.Do(qs.loadExports)
	if qs.err != nil {
		return value.Value{}, qs.err
	}
	key := q.Written + pyfmt.Repr(value.NewList(wanted...))
	if known, ok := qs.answers.Load(key); ok {
		return known.(value.Value), nil
	}
	answer := q.Answer(qs.exports, wanted)
	if qs.cached.Add(int64(answer.Len()+1)) <= cachedEntries {
		qs.answers.Store(key, answer)
	}
	return answer, nil
}

func (qs *queries) loadExports() {
	var problems []*diag.Diagnostic
	for _, name := range qs.catalog.TargetNames() {
		plan, err := qs.catalog.Plan(name)
		if err == nil {
			resolver := qs.catalog.NewResolver(plan, nil)
			qs.exports = append(qs.exports, value.Field(name, resolver.Exports(plan.Exports)))
			err = resolver.Err()
			resolver.Close()
		}
		problems = append(problems, diag.All(err)...)
	}
	qs.err = join(diag.Merge(problems))
}
