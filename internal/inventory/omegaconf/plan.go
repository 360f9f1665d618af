package omegaconf

import (
	"context"
	"errors"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A plan is the files of one target, each once. Target gathers their warnings and reads.
type plan struct {
	model.Target
	target   *folder.Source
	file     *file
	classes  []*file // each after those that it includes
	includes []model.Include

	visits map[string]*visit // by path
	trail  []model.Step
	errs   []error
}

// A visit is a class that the walk has met.
type visit struct {
	file   *file
	done   bool
	listed int // how many classes and applications it adds to the document, with their repeats
}

// plan walks the classes of a target. If that fails, the plan still has the warnings.
func (inv *Inventory) plan(ctx context.Context, target *folder.Source) (*plan, error) {
	p := &plan{target: target, visits: map[string]*visit{}}
	if err := context.Cause(ctx); err != nil {
		return p, err
	}
	p.file = inv.parse(target.Path())
	if inv.walk(p, p.file) > codec.MaxValues {
		p.errs = append(p.errs, model.TooManyValues.Refusal(p.file.Classes[0].Pos(), "classes").
			WithHint("a class is listed every time it is met: look for classes that include the same ones over and over"))
	}
	return p, errors.Join(p.errs...)
}

// walk visits the classes of f, and returns how much f adds to the lists of the document.
func (inv *Inventory) walk(p *plan, f *file) (listed int) {
	p.absorb(model.Target{Warnings: folder.Bounded(f.Warnings), Reads: [][]files.Read{f.reads}})
	if f.Err != nil {
		p.errs = append(p.errs, f.Err)
	}
	for _, inc := range f.includes {
		if inc.path == "" {
			p.errs = append(p.errs, inv.unknownClass(f, inc))
			continue
		}
		listed = min(listed+1+inv.include(p, f, inc), codec.MaxValues+1)
	}
	return listed + len(f.Applications)
}

func (inv *Inventory) include(p *plan, parent *file, inc include) (listed int) {
	v, met := p.visits[inc.path]
	if !met {
		v = &visit{file: inv.class(inc.path)}
	}
	entry := len(p.includes)
	p.includes = append(p.includes, model.Include{Parent: parent.name, Class: v.file.name, Written: inc.written})
	p.trail = append(p.trail, model.Step{Class: v.file.name, Entry: inc.entry})
	switch {
	case v.done:
	case met:
		p.errs = append(p.errs, model.ClassCycle(p.trail))
	case len(p.trail) > codec.MaxDepth:
		p.errs = append(p.errs, diag.Errorf(inc.entry.Pos(), "classes include each other past the limit of %d levels", codec.MaxDepth).
			WithHint("list them side by side"))
	default:
		p.visits[inc.path] = v
		v.listed = inv.walk(p, v.file)
		v.done, p.classes = true, append(p.classes, v.file)
		p.includes[entry].Order = len(p.classes)
	}
	p.trail = p.trail[:len(p.trail)-1]
	return v.listed
}

// absorb adds the warnings and the reads of a part of the work.
func (p *plan) absorb(part model.Target) {
	p.Warnings, p.Reads = append(p.Warnings, part.Warnings...), append(p.Reads, part.Reads...)
	p.Untracked = p.Untracked || part.Untracked
}

// lists appends the classes and the applications that f gives the document, in merge order and with their repeats.
func (p *plan) lists(f *file, classes, applications []value.Value) (_, _ []value.Value) {
	for _, inc := range f.includes {
		classes, applications = p.lists(p.visits[inc.path].file, classes, applications)
		classes = append(classes, inc.entry)
	}
	return classes, append(applications, f.Applications...)
}
