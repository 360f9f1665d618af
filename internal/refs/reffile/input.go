package reffile

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/pkg/refs"
)

// ReadInput returns an input's bytes. It gives up when ctx ends, since a terminal or a pipe may never end.
func ReadInput(ctx context.Context, dir string, in refs.Input) ([]byte, error) {
	return proc.Await(ctx, func() (data []byte, err error) {
		if in.Reader != nil {
			data, err = io.ReadAll(in.Reader)
		} else {
			data, err = os.ReadFile(files.Abs(dir, in.Path))
		}
		if err != nil {
			return nil, CannotRead(in.String(), err)
		}
		return data, nil
	})
}

// CannotRead names the file of an error as the user knows it.
func CannotRead(name string, err error) error {
	return fmt.Errorf("cannot read %s: %w", name, files.Cause(err))
}

// Read returns the ref file at path.
func (f Folder) Read(path string) (File, error) {
	if _, err := f.Resolve(path); err != nil {
		return File{}, err
	}
	data, err := os.ReadFile(f.Abs(path))
	if err != nil {
		return File{}, CannotRead(f.Display(path), err)
	}
	return Parse(f.Display(path), data)
}

// Record returns what the file's backend is given.
func (f File) Record() refs.Record {
	return refs.Record{Data: f.Data, Base64: f.Base64, Fields: f.Fields}
}
