package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/pkg/compile"
)

// A File is one file of a render. Its bytes wait on the disk, so that memory does not grow with the output.
type File struct {
	stage.File
	Target string
	path   string
}

// Read returns the file's bytes. It works until Render returns.
func (f File) Read() ([]byte, error) { return os.ReadFile(f.path) }

// Render compiles the selected targets and, if all succeed, calls use with their files, by target and then by name.
// It fetches, generates and publishes nothing. The result is never nil.
//
// It skips what a compile's records and compiled/ still hold for.
func (p Project) Render(ctx context.Context, options compile.Options, use func([]File) error) (*compile.Result, error) {
	return p.withRun(options, input.Check, nil, func(r *run) error {
		jobs, err := r.runAll(ctx)
		if err != nil {
			return err
		}
		var rendered []File
		for _, j := range jobs {
			for _, file := range j.files {
				if !file.Mode.IsDir() {
					rendered = append(rendered, File{file, j.name, r.pathOf(file)})
				}
			}
		}
		return use(rendered)
	})
}

// pathOf returns where a file's bytes are. Those of a skipped target are in compiled/.
func (r *run) pathOf(file stage.File) string {
	return cmp.Or(file.Path(), filepath.Join(r.shared.Published, file.Name))
}
