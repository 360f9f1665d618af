package admin

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/refgen"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/refs"
)

// carryOut computes every value, then encrypts every value, and only then replaces files,
// so that a failure leaves a key with its public key.
func (p *rotation) carryOut(ctx context.Context) error {
	if p.dryRun {
		for _, made := range p.order {
			p.done(made)
		}
		return nil
	}
	for _, made := range p.order {
		if err := p.compute(ctx, made); err != nil {
			return about("cannot rotate "+made.ref.Path, err)
		}
	}
	ready, err := p.order, error(nil)
	for i, made := range p.order {
		if err = about("cannot rotate "+made.ref.Path, p.seal(ctx, made)); err != nil {
			// Sealing has already replaced a value that lives in a store.
			ready = slices.DeleteFunc(ready[:i], func(made *recipe) bool { return !made.typ.Points() })
			break
		}
	}
	for _, made := range ready {
		if saveErr := p.save(context.WithoutCancel(ctx), made); saveErr != nil {
			return errors.Join(err, about("cannot rotate "+made.ref.Path, saveErr))
		}
		p.done(made)
	}
	return err
}

func (p *rotation) compute(ctx context.Context, made *recipe) (err error) {
	sources := map[string]refgen.Secret{}
	if name := made.chain.Origin; name != "" {
		if source := p.sourceOf(made); source != nil {
			_, subvariable, _ := strings.Cut(name, "@")
			sources[name], err = source.value.Pick(subvariable)
		} else {
			sources[name], err = p.store.NewSession(made.secrets, nil).Source(ctx, made.typ, name)
		}
		if sourceType, _, ok := p.originOf(made); ok && err == nil {
			err = session.CheckCopy(made.chain, made.typ, sourceType)
		}
	}
	if err == nil {
		made.value, err = made.chain.Run(ctx, sources)
	}
	made.draft.Value, made.draft.Base64 = []byte(made.value.Text), made.value.Base64
	return err
}

// originOf returns the ref file that made derives from, as it will be.
func (p *rotation) originOf(made *recipe) (reftypes.Type, reffile.File, bool) {
	if made.chain.Origin == "" || made.typ.Backend == nil {
		return reftypes.Type{}, reffile.File{}, false
	}
	if source := p.sourceOf(made); source != nil {
		return source.typ, source.file, true
	}
	file, err := p.folder.Read(refgen.SourcePath(made.chain.Origin))
	if file.Type == "" {
		return made.typ, file, err == nil
	}
	return p.typeNamed(file.Type), file, err == nil
}

func (p *rotation) seal(ctx context.Context, made *recipe) (err error) {
	if made.typ.Backend == nil {
		return nil
	}
	made.file, err = p.store.SealNewValue(ctx, made.typ, made.draft)
	if sourceType, source, ok := p.originOf(made); ok {
		made.file.Origin = session.Stamp(made.typ, sourceType, refgen.SourcePath(made.chain.Origin), source)
	}
	return err
}

func (p *rotation) save(ctx context.Context, made *recipe) error {
	if made.typ.Backend == nil {
		return p.store.Write(ctx, made.typ.Name, made.draft)
	}
	return p.folder.Save(ctx, made.ref.Path, session.AccessOf(made.typ, made.draft), made.file)
}

func (p *rotation) done(made *recipe) {
	if made.chain.Origin == "" {
		p.changed(refs.Rotated, made.typ.Name, made.ref.Path, "")
	} else {
		p.changed(refs.Renewed, made.typ.Name, made.ref.Path, "it derives from "+refgen.SourcePath(made.chain.Origin))
	}
}
