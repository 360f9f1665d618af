package merge

import (
	"fmt"
	"slices"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// fail records an error. It returns false, which is what its callers return.
func (r *Resolver) fail(problem *diag.Diagnostic) bool {
	if !r.stopped {
		r.errs = append(r.errs, problem)
		r.stopped = len(r.errs) >= model.MaxErrors
	}
	return false
}

// refuse ends all work, because the target is past a limit at c.
func (r *Resolver) refuse(c *cell, exceeded model.Limit) bool {
	r.fail(exceeded.Refusal(c.first.pos(), c.name()))
	r.stopped = true
	return false
}

// fits checks s against the limits, and blames c if it is past one.
func (r *Resolver) fits(c *cell, s model.Size) bool {
	exceeded := s.Exceeds()
	return exceeded == model.WithinLimits || r.refuse(c, exceeded)
}

// spend accounts for memory before it is allocated.
func (r *Resolver) spend(c *cell, s model.Size) bool {
	r.built.Add(s)
	return r.fits(c, r.built)
}

func (r *Resolver) conflict(c *cell, last *layer, next source) *diag.Diagnostic {
	have := model.Article(c.value.Kind())
	hint := fmt.Sprintf("write %s%s to replace the earlier value, or make this %s too", r.rules.OverridePrefix, next.layer.key.Text(), have)
	if next.layer.from != nil {
		hint = fmt.Sprintf("this reference brings %s along; give both the same type", next.layer.from.name())
	}
	return diag.Errorf(next.layer.pos(), "%s is %s here, which cannot be merged onto %s", c.name(), model.Article(next.value.Kind()), have).
		WithDetail(fmt.Sprintf("%s: it is %s there", last.pos(), have)).WithHint(hint)
}

func (r *Resolver) changedConstant(c *cell, fixed, next *layer) *diag.Diagnostic {
	marked := r.rules.ConstantPrefix + fixed.key.Text()
	return diag.Errorf(next.pos(), "%s is constant and cannot be set again", c.name()).
		WithDetail(fmt.Sprintf("%s: %s makes it constant", fixed.pos(), marked)).
		WithHint(fmt.Sprintf("remove this key, or the %s of %s", r.rules.ConstantPrefix, marked))
}

// reportCycle reports the frames from c upwards, unless they touch a cycle that is already reported.
func (r *Resolver) reportCycle(c *cell) {
	if c.inCycle || r.stack[len(r.stack)-1].cell.inCycle {
		return
	}
	var links []model.Link
	for _, f := range slices.Backward(r.stack) {
		link := model.Link{Name: f.cell.name()}
		if f.layer != nil && f.layer.written.Kind() == value.String {
			link.Pos, link.Text = f.layer.written.Pos(), "is "+schema.Excerpt(f.layer.written.Text())
		}
		f.cell.inCycle, links = true, append(links, link)
		if f.cell == c {
			break
		}
	}
	slices.Reverse(links)
	r.fail(model.ReferenceCycle(links))
}

func (r *Resolver) misplacedQuery(c *cell, l *layer) *diag.Diagnostic {
	for _, f := range slices.Backward(r.stack) {
		if root := f.cell.root(); root != r.parameters {
			return diag.Errorf(l.written.Pos(), "%s depends on the query in %s", f.cell.name(), c.name()).
				WithHint("a query reads the exports of all targets, so an export cannot depend on one")
		}
	}
	return diag.Errorf(l.written.Pos(), "a class name depends on the query in %s", c.name()).
		WithHint("a query needs the classes of all targets, so a class name cannot depend on one")
}

func (c *cell) root() *cell {
	for c.parent != nil {
		c = c.parent
	}
	return c
}

// failedQuery stops the work, since every other query would fail in the same way.
func (r *Resolver) failedQuery(c *cell, l *layer, cause error) {
	r.errs = append(r.errs, cause)
	r.fail(diag.Errorf(l.written.Pos(), "the query in %s needs the exports of all targets, and some have errors", c.name()))
	r.stopped = true
}
