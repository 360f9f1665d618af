package admin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/refgen"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// A recipe is how one ref gets its new value, and then the result.
type recipe struct {
	ref     reftypes.ID
	typ     reftypes.Type
	chain   *refgen.Chain
	secrets value.Value // of the target whose tag it is
	draft   refs.Draft

	value refgen.Secret
	file  reffile.File
}

// A rotation is the recipes of one call, each after that of its source.
type rotation struct {
	*run
	*usage
	target  string
	recipes map[reftypes.ID]*recipe
	order   []*recipe
}

// Rotate gives refs new values from their tags' generators, and renews what derives from them.
func (a Admin) Rotate(ctx context.Context, o refs.RotateOptions) (*refs.Report, error) {
	r := a.begin(o.DryRun)
	if o.Target != "" {
		if _, err := r.Load(ctx, []string{o.Target}); err != nil {
			return r.report, err
		}
	}
	u, err := r.survey(ctx)
	if err != nil && len(u.targets) == 0 {
		return r.report, err
	}
	r.passes(err)
	r.warn(u.gaps...)
	plan := &rotation{run: r, usage: u, target: o.Target, recipes: map[reftypes.ID]*recipe{}}
	var failures []error
	for _, name := range o.Paths {
		failures = append(failures, plan.addNamed(ctx, name))
	}
	if err = errors.Join(failures...); err == nil {
		err = plan.sort()
	}
	if err != nil {
		return r.report, err
	}
	return r.report, plan.carryOut(ctx)
}

// addNamed takes a PATH, or a TYPE:PATH.
func (p *rotation) addNamed(ctx context.Context, name string) error {
	ref := reftypes.ID{Path: path.Clean(name)}
	if strings.ContainsAny(name, ":?|") {
		t, refPath, err := p.parseToken(name)
		if err != nil {
			return err
		}
		ref = t.ID(refPath)
	} else if len(p.uses[ref]) == 0 {
		for _, other := range slices.SortedFunc(maps.Keys(p.uses), reftypes.ID.Compare) {
			if other.Path == ref.Path {
				ref = other
			}
		}
	}
	return p.add(ctx, ref)
}

// add plans a ref and all that derives from it.
func (p *rotation) add(ctx context.Context, ref reftypes.ID) error {
	if p.recipes[ref] != nil {
		return nil
	}
	made, err := p.recipeFor(ctx, ref)
	if err != nil {
		return about("cannot rotate "+ref.Path, err)
	}
	p.recipes[ref] = made
	for _, derived := range p.derivedFrom(p.usage, ref) {
		err = errors.Join(err, p.add(ctx, derived))
	}
	return err
}

func (p *rotation) recipeFor(ctx context.Context, ref reftypes.ID) (*recipe, error) {
	one, err := p.generatorOf(ref)
	if err != nil {
		return nil, err
	}
	made := &recipe{ref: ref, secrets: one.target.Secrets}
	if made.typ, err = p.Refs.Registry.Find(one.tag.Type); err != nil {
		return nil, err
	}
	if made.chain, err = refgen.Parse(one.tag.Functions()); err != nil {
		return nil, err
	}
	if made.chain.Fixed || made.typ.Source == refs.Mounted {
		return nil, diag.Newf("its tag cannot give it another value").WithHint("store one with: " + p.store.WriteCommand(made.typ, ref.Path))
	}
	if err := p.store.CheckWritable(made.typ, ref.Path); err != nil {
		return nil, err
	}
	holders := p.holders(ref)
	if one.target.Name == p.target {
		holders = []*Target{one.target}
	}
	var old *reffile.File
	if file, err := p.folder.Read(ref.Path); err == nil {
		old = &file
	}
	if old != nil && old.Type != "" && made.typ.Backend != nil && made.typ.Secrecy != refs.Encrypted && p.typeNamed(old.Type).Secrecy == refs.Encrypted {
		return nil, diag.Newf("its file has the type %s, and its tag says %s, which is not encrypted", old.Type, made.typ.Name).
			WithHint("write " + old.Type + " in the tag, or convert the file with: purser refs --update " + made.typ.Name + ":" + ref.Path)
	}
	made.draft = refs.Draft{Path: ref.Path, Location: one.tag.Location(), Generated: true, Rotated: true}
	made.draft.Settings, err = settingsOf(ctx, made.typ, ref, old, holders)
	return made, err
}

// generatorOf returns the use whose tag says how to make a ref.
func (p *rotation) generatorOf(ref reftypes.ID) (use, error) {
	uses := surest(p.uses[ref], func(one use) bool { return hasGenerator(one) && one.target.Name == p.target })
	if len(uses) == 0 {
		uses = surest(p.uses[ref], hasGenerator)
	}
	if len(uses) == 0 {
		return use{}, p.noGenerator(ref)
	}
	first := uses[0]
	for _, other := range uses {
		if other.tag.Type != first.tag.Type || other.tag.Functions() != first.tag.Functions() || !slices.Equal(other.tag.Location(), first.tag.Location()) {
			return first, diag.Newf("its tags name different generators, in %s", strings.Join(namesOf(targetsOf([]use{first, other})), " and ")).
				WithHint("make them the same, or choose a target with -t")
		}
	}
	return first, nil
}

func (p *rotation) noGenerator(ref reftypes.ID) error {
	file, err := p.existing(ref.Path)
	t := p.typeNamed(file.Type)
	if direct := surest(p.uses[ref], isDirect); len(direct) > 0 {
		t = p.typeNamed(direct[0].tag.Type)
	} else if err != nil {
		return err
	}
	if err := p.store.CheckWritable(t, ref.Path); err != nil {
		return err
	}
	return diag.Newf("no tag names a generator for it").
		WithHint(fmt.Sprintf("add one to its tag, as in ?{%s:%s||random:str}, or store a new value with: %s", t.Name, ref.Path, p.store.WriteCommand(t, ref.Path)))
}

// sourceOf returns the recipe of the ref that made derives from, if that is rotated too.
func (p *rotation) sourceOf(made *recipe) *recipe {
	if made.chain.Origin == "" {
		return nil
	}
	return p.recipes[made.typ.ID(refgen.SourcePath(made.chain.Origin))]
}

func (p *rotation) sort() error {
	depths := map[*recipe]int{}
	for _, ref := range slices.SortedFunc(maps.Keys(p.recipes), reftypes.ID.Compare) {
		made := p.recipes[ref]
		for source := p.sourceOf(made); source != nil; source = p.sourceOf(source) {
			if depths[made]++; depths[made] > len(p.recipes) {
				return diag.Newf("cannot rotate %s: the reveal functions form a cycle", ref.Path)
			}
		}
		p.order = append(p.order, made)
	}
	slices.SortStableFunc(p.order, func(a, b *recipe) int { return depths[a] - depths[b] })
	return nil
}
