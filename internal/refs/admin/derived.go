package admin

import (
	"context"
	"errors"
	"slices"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/refgen"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/internal/refs/session"
)

// derivedFrom returns the refs whose tags compute them from source, but for files that do not exist yet.
func (r *run) derivedFrom(u *usage, source reftypes.ID) (derived []reftypes.ID) {
	for _, one := range u.uses[source] {
		if isDirect(one) {
			continue
		}
		chain, err := refgen.Parse(one.tag.Functions())
		if err != nil || chain.Origin == "" || refgen.SourcePath(chain.Origin) != source.Path {
			continue
		}
		if ref := r.typeNamed(one.tag.Type).ID(one.tag.Path); ref.Store != "" || r.folder.Has(ref.Path) {
			derived = append(derived, ref)
		}
	}
	slices.SortFunc(derived, reftypes.ID.Compare)
	return slices.Compact(derived)
}

func pathsOf(all []reftypes.ID) []string {
	paths := make([]string, len(all))
	for i, ref := range all {
		paths[i] = ref.Path
	}
	return paths
}

// stamp writes into the derived files that lack it which file they were made from, where a compile could not tell.
func (r *run) stamp(ctx context.Context, derived []reftypes.ID, sourceType reftypes.Type, sourcePath string, source reffile.File) error {
	var failures []error
	for _, ref := range derived {
		failures = append(failures, r.setOrigin(ctx, ref.Path, func(file reffile.File) reffile.Origin {
			if file.Origin.Path != "" || file.Type == "" {
				return file.Origin
			}
			return session.Stamp(r.typeNamed(file.Type), sourceType, sourcePath, source)
		}))
	}
	return errors.Join(failures...)
}

// restamp tells derived files the new hashes of sources whose values stayed. An interruption does not stop it.
func (r *run) restamp(ctx context.Context) error {
	if len(r.resealed) == 0 {
		return nil
	}
	paths, err := r.folder.Paths(".")
	failures := []error{err}
	for _, path := range paths {
		if file, err := r.folder.Read(path); err == nil && r.resealed[file.Origin].Path != "" {
			failures = append(failures, r.setOrigin(context.WithoutCancel(ctx), path, func(now reffile.File) reffile.Origin {
				if now.Origin != file.Origin {
					return now.Origin
				}
				return r.resealed[file.Origin]
			}))
		}
	}
	return errors.Join(failures...)
}

func (r *run) setOrigin(ctx context.Context, path string, originOf func(reffile.File) reffile.Origin) error {
	if r.dryRun {
		return nil
	}
	return r.folder.Update(ctx, path, reffile.Shared, func() ([]byte, error) {
		file, err := r.folder.Read(path)
		origin := originOf(file)
		if err != nil || origin == file.Origin {
			return nil, err
		}
		file.Origin = origin
		return file.Bytes()
	})
}
