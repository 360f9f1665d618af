package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/compile"
)

// ErrNeedsDisk ends the render of another FS in which a program, which reads the disk, would find other files.
// Write that FS to a folder, and render the project there.
var ErrNeedsDisk = errors.New("a step's program reads files that differ on the disk")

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
// It skips what a compile's records and compiled/ still hold for, whatever the FS. To make the cost follow a
// change also under other options, select the targets that AffectedBy lists.
func (p Project) Render(ctx context.Context, options compile.Options, use func([]File) error) (*compile.Result, error) {
	return p.withRun(options, host.Check, nil, func(r *run) error {
		jobs, err := r.runAll(ctx)
		if _, onDisk := r.project.FS.(files.Disk); !onDisk && slices.ContainsFunc(jobs, func(j *job) bool { return j.behind }) {
			return ErrNeedsDisk
		}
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
