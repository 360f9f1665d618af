package engine

import (
	"context"
	"path/filepath"

	"github.com/purser-dev/purser/internal/compile/fetch"
	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/pkg/value"
)

func (r *run) fetch(ctx context.Context, jobs []*job) error {
	var dependencies []value.Value
	for _, j := range jobs {
		dependencies = append(dependencies, j.dependencies...)
	}
	if len(dependencies) == 0 || r.shared.Mode != host.Build {
		return nil
	}
	defer r.shared.Tree.Forget()
	return fetch.Run(ctx, dependencies, fetch.Options{
		Dir: r.project.Dir, OutputPath: filepath.Dir(r.shared.Published),
		Fetch: r.options.Fetch, Force: r.options.ForceFetch, Progress: r.options.OnDownload,
	})
}
