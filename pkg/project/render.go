package project

import (
	"context"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/pkg/compile"
)

// Render compiles as Compile does, and returns the files, by target and then by path, in place of publishing them.
// It changes nothing: a ref that a compile would generate stays a tag, and is named in the result, which is never nil.
func (p *Project) Render(ctx context.Context, options compile.Options) ([]compile.File, *compile.Result, error) {
	options, err := p.complete(options)
	if err != nil {
		return nil, &compile.Result{}, err
	}
	var all []compile.File
	result, err := p.wired().Render(ctx, options, func(files []engine.File) error {
		for _, file := range files {
			data, err := file.Read()
			if err != nil {
				return err
			}
			all = append(all, compile.File{Target: file.Target, Path: file.Name, Mode: file.Mode, Data: data, Secret: file.Secret})
		}
		return nil
	})
	return all, result, err
}
