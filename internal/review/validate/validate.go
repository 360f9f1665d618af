// Package validate checks parameters and Kubernetes objects against JSON Schemas. Its messages hold no values.
package validate

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
)

// Options say what to validate.
type Options struct {
	Project engine.Project
	Compile compile.Options
	Schemas []string // folders, from the project's
}

// A Report is what was checked, and what was found. pkg/project describes its fields.
type Report struct {
	Targets, Objects int
	Unchecked        map[string]int
	Kubernetes       string
	ParameterSchema  string
	Findings         []*diag.Diagnostic
}

type run struct {
	Options
	tree    *files.Tree
	tags    tagFinder
	catalog *catalog
	traces  *traces
	unsure  map[string]bool // the targets that ran a program which may do anything
	report  Report
}

// Run checks the selected targets. A target that does not compile is among the findings; the error is for what stops all.
func Run(ctx context.Context, o Options) (report Report, err error) {
	r := &run{Options: o, tree: files.NewTree(o.Project.Dir), tags: tagsOf(o.Project.Refs.Registry), traces: newTraces(false), unsure: map[string]bool{}}
	if r.catalog, err = newCatalog(r.tree); err != nil {
		return report, err
	}
	for _, dir := range o.Schemas {
		if err := r.catalog.addFolder(dir); err != nil {
			return report, err
		}
	}
	targets, err := o.Project.Targets(ctx, o.Compile.Selection)
	if err != nil {
		return report, err
	}
	r.report = Report{Targets: len(targets), Kubernetes: r.catalog.builtin.Version, Unchecked: map[string]int{}}
	if err := r.checkParameters(ctx, targets); err != nil {
		return report, err
	}
	if err := r.checkOutput(ctx, targets); err != nil {
		return report, err
	}
	r.report.Findings = diag.Merge(r.report.Findings)
	return r.report, context.Cause(ctx)
}

func (r *run) add(target string, found ...*diag.Diagnostic) {
	for _, d := range found {
		named := *d
		named.Targets = []string{target}
		r.report.Findings = append(r.report.Findings, &named)
	}
}

func (r *run) checkParameters(ctx context.Context, targets []string) error {
	options := r.Project.Inventory
	checker, err := OpenParameters(r.tree, options.Path, r.Project.Refs.Registry)
	if checker == nil {
		return err
	}
	r.report.ParameterSchema, options.KapitanQuoting = checker.File, r.Compile.KapitanQuoting
	inv, err := loader.Open(options)
	if err != nil {
		return err
	}
	fileOf := map[string]string{}
	for _, file := range inv.Files() {
		if file.IsTarget {
			fileOf[file.Name] = r.tree.Display(file.Path)
		}
	}
	found := make([][]*diag.Diagnostic, len(targets))
	_, _ = inv.LoadEach(ctx, targets, func(i int, target *loader.Target) { // one that does not load fails to compile too
		found[i] = checker.Check(target.Document.Get("parameters"), fileOf[target.Name])
	})
	for i, target := range targets {
		r.add(target, found[i]...)
	}
	return nil
}

func (r *run) checkOutput(ctx context.Context, targets []string) error {
	outputs := make([]*output, len(targets))
	options := engine.PreviewOptions{Targets: targets, Trace: r.traces.note, VerifyLock: true}
	err := r.Project.Preview(ctx, r.Compile, options, func(previews map[string]engine.Preview) error {
		for i, target := range targets {
			outputs[i] = &output{run: r, target: target, defined: map[kindID]*source{}, others: diag.All(previews[target].Err)}
			r.unsure[target] = previews[target].Unsure
		}
		return inParallel(ctx, outputs, func(o *output) error {
			if previews[o.target].Err != nil {
				return nil
			}
			return o.check(ctx, previews[o.target])
		})
	})
	if err == nil {
		err = r.checkWaiting(ctx, outputs)
	}
	if err == nil {
		err = r.locate(ctx, outputs)
	}
	if err != nil {
		return err
	}
	for _, o := range outputs {
		r.collect(o)
	}
	return nil
}

func inParallel(ctx context.Context, outputs []*output, work func(*output) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, o := range outputs {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return work(o)
		})
	}
	return group.Wait()
}

// checkWaiting checks objects against the CRDs of other targets, and leaves those that no target defines.
func (r *run) checkWaiting(ctx context.Context, outputs []*output) error {
	defined := map[kindID][]*source{}
	for _, o := range outputs {
		for id, s := range o.defined {
			if !slices.Contains(defined[id], s) {
				defined[id] = append(defined[id], s)
			}
		}
	}
	return inParallel(ctx, outputs, func(o *output) error {
		o.waiting = slices.DeleteFunc(o.waiting, func(x object) bool {
			sources := defined[kindOf(x.Document)]
			if sources != nil {
				o.checkObject(ctx, x, sources...)
			}
			return sources != nil
		})
		return nil
	})
}

func (r *run) collect(o *output) {
	r.report.Objects += o.checked
	r.add(o.target, o.others...)
	for _, f := range o.findings {
		r.add(o.target, f.with("in the output file "+f.shown).diagnostic(f.title+": ", diag.Pos{}))
	}
	for _, x := range o.waiting {
		id := kindOf(x.Document)
		r.report.Unchecked[r.tags.named(id.String())]++
		if meant, near := suggest.Typo(id.kind, r.catalog.builtin.Kinds[id.apiVersion]); near && x.Name() != "" {
			r.add(o.target, diag.Warningf(diag.Pos{}, "%s has no kind %s", id.apiVersion, id.kind).
				WithDetail("in the output file "+x.shown).WithHint(suggest.Meant(meant)))
		}
	}
}
