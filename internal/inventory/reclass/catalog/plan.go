package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/reclass/merge"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A Plan is all that one target merges, in order.
type Plan struct {
	Parameters, Exports   []*merge.Tree
	Classes, Applications []value.Value // as the target's document lists them
	Includes              []Include
	Warnings              []*diag.Diagnostic
	Reads                 Reads
}

// An Include is one entry of a classes list, as the walk met it.
type Include struct {
	Parent  string // the class that lists it; empty for the target and for class_mappings
	Class   string
	Written string
	Order   int  // the place of the class in the merge, from 1, if this is the entry that merges it
	Missing bool // it does not exist, and ignore_class_notfound allows that
}

type classState uint8

const (
	visiting classState = 1 << iota
	merged
	listed
)

type planner struct {
	Plan
	catalog       *Catalog
	state         map[string]classState
	applicationAt map[string]int
	mergedCount   int
	trail         []step
	errs          []error
}

// A step is an include that is being visited.
type step struct {
	class string
	entry value.Value
}

// Plan walks the classes of a target. If that fails, the plan still has the warnings and what was read.
func (c *Catalog) Plan(name string) (*Plan, error) {
	const usual = 32
	p := &planner{catalog: c, state: make(map[string]classState, usual), applicationAt: map[string]int{}}
	target := c.targets[name]
	if target == nil {
		return &p.Plan, c.unknownTarget(name)
	}
	p.Parameters, p.Classes, p.Includes = make([]*merge.Tree, 0, usual), make([]value.Value, 0, usual), make([]Include, 0, usual)
	p.Reads = Reads{catalog: c, target: target, classes: p.state}
	file := c.Parse(target)
	if c.mappings != nil {
		p.visit(c.mappedFile(target), "")
	}
	if c.automaticParameters {
		p.Parameters = append(p.Parameters, c.automatic(name, file.environment))
	}
	p.visit(file, "")
	p.Applications = slices.DeleteFunc(p.Applications, value.Value.IsNull)
	return &p.Plan, errors.Join(p.errs...)
}

func (c *Catalog) mappedFile(target *Source) *File {
	p := fileParser{Catalog: c, file: &File{}}
	for _, name := range c.mappedClasses(target) {
		p.addInclude(name)
	}
	p.file.Err = errors.Join(p.errs...)
	return p.file
}

func (c *Catalog) automatic(name string, environment value.Value) *merge.Tree {
	if environment.IsNull() {
		environment = value.NewString(c.environment)
	}
	var parts []value.Value
	for part := range strings.SplitSeq(name, ".") {
		parts = append(parts, value.NewString(part))
	}
	return merge.Literal(value.NewMap(value.Field("_reclass_", value.NewMap(
		value.Field("name", value.NewMap(
			value.Field("short", parts[len(parts)-1]),
			value.Field("full", value.NewString(name)),
			value.Field("path", value.NewString(strings.ReplaceAll(name, ".", "/"))),
			value.Field("parts", value.NewList(parts...)),
		)),
		value.Field("environment", environment),
	))))
}

// visit merges the classes of file and then file itself, which is the class of that name, or else the target.
func (p *planner) visit(file *File, class string) {
	p.Warnings = append(p.Warnings, file.Warnings...)
	p.Reads.patterns = append(p.Reads.patterns, file.patterns...)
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
	for _, application := range file.applications {
		p.apply(application)
	}
	if file.parameters != nil {
		p.Parameters = append(p.Parameters, file.parameters)
	}
	if file.exports != nil {
		p.Exports = append(p.Exports, file.exports)
	}
}

// apply adds an application or removes one. That leaves a null in its place, which Plan drops at the end.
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

func (p *planner) include(file *File, parent string, inc *include) {
	name := inc.name.Text()
	if inc.template != nil {
		var ok bool
		if name, ok = p.resolveName(inc); !ok {
			return
		}
	}
	class, state := p.catalog.classes[name], p.state[name]
	p.Includes = append(p.Includes, Include{Parent: parent, Class: name, Written: inc.written, Missing: class == nil})
	switch {
	case state&visiting != 0:
		p.errs = append(p.errs, p.cycle(step{name, inc.name}))
	case state&merged != 0:
	case class == nil:
		p.state[name] |= merged
		p.missing(file, inc, name)
	default:
		p.state[name] |= visiting
		p.trail = append(p.trail, step{name, inc.name})
		entry := len(p.Includes) - 1
		p.visit(p.catalog.class(class), name)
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
	resolver := p.catalog.NewResolver(&p.Plan, nil)
	defer resolver.Close()
	name := resolver.Text(inc.name, inc.template)
	for _, problem := range diag.All(resolver.Err()) {
		if problem.Detail == "" {
			problem.Detail = fmt.Sprintf("the class name %s sees only the classes before it, and not the parameters of the file that lists it", inc.written)
		}
		if strings.HasPrefix(problem.Hint, "define it") {
			problem.Hint = "set it in a class of its own, and list that class first"
		}
		p.errs = append(p.errs, problem)
	}
	return name, p.errs == nil
}

func (p *planner) missing(file *File, inc *include, name string) {
	what := fmt.Sprintf("there is no class %q", schema.Excerpt(name))
	if name != inc.written {
		what += " (written " + schema.Excerpt(inc.written) + ")"
	}
	if !p.catalog.ignores(name) {
		p.errs = append(p.errs, diag.Errorf(inc.name.Pos(), "%s", what).WithHint(p.catalog.classHint(name, file.name)))
	} else if p.catalog.warnMissing {
		p.Warnings = append(p.Warnings, diag.Warningf(inc.name.Pos(), "%s, so it is skipped", what))
	}
}

// cycle describes the trail from the class that closing leads back to.
func (p *planner) cycle(closing step) error {
	start := slices.IndexFunc(p.trail, func(s step) bool { return s.class == closing.class })
	steps := append(slices.Clone(p.trail[start:]), closing)
	links := make([]merge.Link, len(steps)-1)
	for i, next := range steps[1:] {
		links[i] = merge.Link{Name: steps[i].class, Pos: next.entry.Pos(), Text: "includes " + next.class}
	}
	return merge.Cycle("classes", links).WithHint("remove one of these entries, or move what the classes share to a new one")
}
