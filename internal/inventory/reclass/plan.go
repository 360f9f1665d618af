package reclass

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/reclass/merge"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A plan is all that one target merges, in order.
type plan struct {
	Parameters, Exports   []*merge.Tree
	Classes, Applications []value.Value // as the target's document lists them
	Includes              []model.Include
	Warnings              []*diag.Diagnostic
	Reads                 [][]files.Read
}

type classState uint8

const (
	visiting classState = 1 << iota
	merged
	listed
)

type planner struct {
	plan
	inv           *Inventory
	state         map[string]classState
	applicationAt map[string]int
	mergedCount   int
	trail         []model.Step
	errs          []error
}

// plan walks the classes of a target. If that fails, the plan still has the warnings and what was read.
func (inv *Inventory) plan(ctx context.Context, target *folder.Source) (*plan, error) {
	if err := context.Cause(ctx); err != nil {
		return &plan{}, err
	}
	const usual = 32
	p := &planner{inv: inv, state: make(map[string]classState, usual), applicationAt: map[string]int{}}
	p.Parameters, p.Classes, p.Includes = make([]*merge.Tree, 0, usual), make([]value.Value, 0, usual), make([]model.Include, 0, usual)
	p.Reads = append(make([][]files.Read, 0, usual), inv.configRead)
	file := inv.parse(target)
	if inv.mappings != nil {
		p.visit(inv.mappedFile(target), "")
	}
	if inv.automaticParameters {
		p.Parameters = append(p.Parameters, inv.automatic(target.Name, file.Environment))
	}
	p.visit(file, "")
	p.Applications = slices.DeleteFunc(p.Applications, value.Value.IsNull)
	return &p.plan, errors.Join(p.errs...)
}

func (inv *Inventory) mappedFile(target *folder.Source) *file {
	mapped := &file{}
	for _, name := range inv.mappedClasses(target) {
		inv.addInclude(mapped, name)
	}
	return mapped
}

func (inv *Inventory) automatic(name string, environment value.Value) *merge.Tree {
	if environment.IsNull() {
		environment = value.NewString(inv.environment)
	}
	return merge.Literal(value.NewMap(value.Field("_reclass_", value.NewMap(
		value.Field("name", model.NameOf(name, strings.ReplaceAll(name, ".", "/"))),
		value.Field("environment", environment),
	))))
}

// visit merges the classes of file and then file itself, which is the class of that name, or else the target.
func (p *planner) visit(file *file, class string) {
	p.Warnings = append(p.Warnings, folder.Bounded(file.Warnings)...)
	p.Reads = append(p.Reads, file.reads)
	if file.Err != nil {
		p.errs = append(p.errs, file.Err)
	}
	for i := range file.includes {
		p.include(file, class, &file.includes[i])
	}
	for i := range file.includes {
		if name := file.includes[i].name; p.state[name.Text()]&listed == 0 {
			p.state[name.Text()] |= listed
			p.Classes = append(p.Classes, name)
		}
	}
	for _, application := range file.Applications {
		p.apply(application)
	}
	if file.parameters != nil {
		p.Parameters = append(p.Parameters, file.parameters)
	}
	if file.exports != nil {
		p.Exports = append(p.Exports, file.exports)
	}
}

// apply adds an application or removes one. That leaves a null in its place, which plan drops at the end.
func (p *planner) apply(application value.Value) {
	name, remove := strings.CutPrefix(application.Text(), "~")
	switch i, present := p.applicationAt[name]; {
	case remove && present:
		p.Applications[i] = value.Value{}
		delete(p.applicationAt, name)
	case !remove && !present:
		p.applicationAt[name] = len(p.Applications)
		p.Applications = append(p.Applications, application)
	}
}

func (p *planner) include(file *file, parent string, inc *include) {
	name := inc.name.Text()
	if inc.template != nil {
		var ok bool
		if name, ok = p.resolveName(inc); !ok {
			return
		}
	}
	class, state := p.inv.classes.Get(name), p.state[name]
	p.Includes = append(p.Includes, model.Include{Parent: parent, Class: name, Written: inc.written, Missing: class == nil})
	switch {
	case state&visiting != 0:
		p.errs = append(p.errs, model.ClassCycle(append(p.trail, model.Step{Class: name, Entry: inc.name})))
	case state&merged != 0:
	case class == nil:
		p.state[name] |= merged
		p.missing(file, inc, name)
	default:
		p.state[name] |= visiting
		p.trail = append(p.trail, model.Step{Class: name, Entry: inc.name})
		entry := len(p.Includes) - 1
		p.visit(p.inv.parsed[class](), name)
		p.mergedCount++
		p.Includes[entry].Order = p.mergedCount
		p.trail = p.trail[:len(p.trail)-1]
		p.state[name] ^= visiting | merged
	}
}

func (p *planner) resolveName(inc *include) (string, bool) {
	if p.errs != nil {
		return "", false // the parameter may well be in the file that failed
	}
	resolver := p.inv.pool.NewResolver(&p.inv.rules, p.Parameters, nil)
	defer resolver.Close()
	name := resolver.Text(inc.name, inc.template)
	for _, problem := range diag.All(resolver.Err()) {
		if problem.Detail == "" {
			problem.Detail = fmt.Sprintf("the class name %s sees only the classes before it, and not the parameters of the file that lists it", inc.written)
		}
		p.errs = append(p.errs, problem)
	}
	return name, p.errs == nil
}

func (p *planner) missing(file *file, inc *include, name string) {
	p.Reads = append(p.Reads, p.inv.classes.Sought(name))
	what := fmt.Sprintf("there is no class %q", schema.Excerpt(name))
	if name != inc.written {
		what += " (written " + schema.Excerpt(inc.written) + ")"
	}
	if !p.inv.ignores(name) {
		p.errs = append(p.errs, diag.Errorf(inc.name.Pos(), "%s", what).WithHint(p.inv.classHint(name, file)).About(name))
	} else if p.inv.warnMissing {
		p.Warnings = append(p.Warnings, diag.Warningf(inc.name.Pos(), "%s, so it is skipped", what))
	}
}
