package merge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	// maxChain bounds how many keys and nested references may wait for each other, and with it the Go stack.
	maxChain = 50_000
	// maxErrors ends the search for further faults in one file or target.
	maxErrors = 1000
	// A longer cycle is cut short in its message.
	maxCycleLines = 30
)

type limit uint8

const (
	tooManyValues limit = iota
	tooMuchText
	tooDeep
	tooLong
)

// fail records an error. It returns false, which is what its callers return.
func (r *Resolver) fail(problem *diag.Diagnostic) bool {
	if !r.stopped {
		r.errs = append(r.errs, problem)
		r.stopped = len(r.errs) >= maxErrors
	}
	return false
}

// refuse ends all work, because the target is past a limit at c.
func (r *Resolver) refuse(c *cell, exceeded limit) bool {
	var what string
	hint := "look for aliases or references that repeat one another"
	switch exceeded {
	case tooManyValues:
		what = fmt.Sprintf("expands the target past the limit of %d million values", codec.MaxValues/1_000_000)
	case tooMuchText:
		what = fmt.Sprintf("expands the target past the limit of %d MiB of text", codec.MaxTextBytes>>20)
	case tooDeep:
		what = fmt.Sprintf("nests past the limit of %d levels", codec.MaxDepth)
		hint = "look for a list or mapping that refers to itself"
	case tooLong:
		what = fmt.Sprintf("needs a chain of references past the limit of %d", maxChain)
		hint = "refer to the end of the chain directly"
		c = r.stack[min(1, len(r.stack)-1)].cell
	}
	r.fail(diag.Errorf(c.first.pos(), "%s %s", c.name(), what).WithHint(hint))
	r.stopped = true
	return false
}

func article(kind value.Kind) string {
	switch kind {
	case value.Null:
		return "null"
	case value.Int:
		return "an integer"
	}
	return "a " + kind.String()
}

func (r *Resolver) conflict(c *cell, last *layer, next source) *diag.Diagnostic {
	have := article(c.value.Kind())
	hint := fmt.Sprintf("write %s%s to replace the earlier value, or make this %s too", r.rules.OverridePrefix, next.layer.key.Text(), have)
	if next.layer.from != nil {
		hint = fmt.Sprintf("this reference brings %s along; give both the same type", next.layer.from.name())
	}
	return diag.Errorf(next.layer.pos(), "%s is %s here, which cannot be merged onto %s", c.name(), article(next.value.Kind()), have).
		WithDetail(fmt.Sprintf("%s: it is %s there", last.pos(), have)).WithHint(hint)
}

func (r *Resolver) changedConstant(c *cell, fixed, next *layer) *diag.Diagnostic {
	marked := r.rules.ConstantPrefix + fixed.key.Text()
	return diag.Errorf(next.pos(), "%s is constant and cannot be set again", c.name()).
		WithDetail(fmt.Sprintf("%s: %s makes it constant", fixed.pos(), marked)).
		WithHint(fmt.Sprintf("remove this key, or the %s of %s", r.rules.ConstantPrefix, marked))
}

// A Link is one step of a cycle: a name, and the text there that leads to the next name.
type Link struct {
	Name string
	Pos  diag.Pos
	Text string // empty if the next name is simply a part of this one
}

// Cycle describes a cycle. It starts at the least name, so that it reads the same from wherever a target enters it.
func Cycle(what string, links []Link) *diag.Diagnostic {
	first := slices.Index(links, slices.MinFunc(links, func(a, b Link) int { return strings.Compare(a.Name, b.Name) }))
	var names, lines []string
	var pos diag.Pos
	for i, link := range slices.Concat(links[first:], links[:first]) {
		if link.Text != "" && pos.File == "" {
			pos = link.Pos
		}
		if i == maxCycleLines {
			names = append(names, fmt.Sprintf("(%d more)", len(links)-i))
			break
		}
		if names = append(names, link.Name); link.Text != "" {
			lines = append(lines, fmt.Sprintf("%s: %s %s", link.Pos, link.Name, link.Text))
		}
	}
	return diag.Errorf(pos, "%s form a cycle: %s -> %s", what, strings.Join(slices.Compact(names), " -> "), names[0]).
		WithDetail(strings.Join(lines, "\n"))
}

// reportCycle reports the frames from c upwards, unless they touch a cycle that is already reported.
func (r *Resolver) reportCycle(c *cell) {
	if c.inCycle || r.stack[len(r.stack)-1].cell.inCycle {
		return
	}
	var links []Link
	for _, f := range slices.Backward(r.stack) {
		link := Link{Name: f.cell.name()}
		if f.layer != nil && f.layer.written.Kind() == value.String {
			link.Pos, link.Text = f.layer.written.Pos(), "is "+schema.Excerpt(f.layer.written.Text())
		}
		f.cell.inCycle, links = true, append(links, link)
		if f.cell == c {
			break
		}
	}
	slices.Reverse(links)
	hint := "give one of these keys a value that does not depend on the others"
	if len(links) == 1 {
		hint = "a reference sees the final value of a key, never an earlier one; keep the part to extend under a key of its own"
	}
	r.fail(Cycle("references", links).WithHint(hint))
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
