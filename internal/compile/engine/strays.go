package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/purser-dev/purser/internal/compile/stage"
)

// checksStrays is true of the first shard of all targets, so that the shards together check all of compiled/.
func (r *run) checksStrays() bool {
	o := r.options
	return r.partial && o.Shards > 0 && o.Shard == 1 && len(o.Targets)+len(o.Labels) == 0
}

// strays returns the files that a compile of all targets would remove, and that lie in no target's folder.
func (r *run) strays(ctx context.Context, p stage.Publication) ([]stage.FileChange, error) {
	folders := r.shared.Folders(ctx)
	outside := p.Outside(slices.Collect(maps.Values(folders)))
	if len(outside) == 0 {
		return nil, nil
	}
	// Any target may write outside its folder, and only running it tells.
	err := r.project.Preview(ctx, r.options.Options, PreviewOptions{Targets: slices.Collect(maps.Keys(folders))}, func(previews map[string]Preview) error {
		for _, preview := range previews {
			if preview.Err != nil { // its own shard reports that
				clear(outside)
			}
			for _, file := range preview.Files {
				delete(outside, file.Name)
			}
		}
		return nil
	})
	var strays []stage.FileChange
	for _, name := range slices.Sorted(maps.Keys(outside)) {
		strays = append(strays, outside[name])
	}
	return strays, err
}
