package stage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/files/dirlock"
)

// workFolder exists in compiled/ only while a run publishes from another file system, or after it was killed.
const workFolder = ".purser-publishing"

// Publish brings compiled/ to the state of p, and returns what changed.
//
// Runs take turns. Every file is put in place by a rename, so it is always whole,
// and if one step fails the earlier ones are taken back.
func (a *Area) Publish(ctx context.Context, p Publication) (changes []Change, err error) {
	if err := os.MkdirAll(p.Dir, fs.ModePerm); err != nil {
		return nil, fmt.Errorf("cannot make the folder %s: %w", p.Dir, files.Cause(err))
	}
	unlock, err := dirlock.Lock(ctx, p.Dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	work := filepath.Join(p.Dir, workFolder)
	if _, err := os.Lstat(work); err == nil {
		if err := removeTree(work); err != nil {
			return nil, fmt.Errorf("cannot clean up after a run that was killed: %w", err)
		}
	}
	if changes, err = p.plan(); err != nil || len(changes) == 0 {
		return nil, err
	}
	defer func() { _ = removeTree(work) }() // or else the next run does
	s := swap{dir: p.Dir}
	if s.attic, err = a.bringNear(ctx, work, changes); err != nil {
		return nil, err
	}
	if err := s.apply(changes); err != nil {
		return nil, errors.Join(err, s.takeBack())
	}
	return changes, nil
}

// bringNear makes sure that the new files are on the file system of work, and returns a private folder there.
func (a *Area) bringNear(ctx context.Context, work string, changes []Change) (string, error) {
	attic := filepath.Join(a.dir, "attic")
	if os.Mkdir(attic, 0o700) == nil && os.Rename(attic, work) == nil && os.Rename(work, attic) == nil {
		return attic, context.Cause(ctx)
	}
	if err := os.MkdirAll(work, 0o700); err != nil {
		return "", fmt.Errorf("cannot write to %s: %w", filepath.Dir(work), files.Cause(err))
	}
	for i, change := range changes {
		if change.New == nil || change.New.Mode.IsDir() {
			continue
		}
		if ctx.Err() != nil {
			break
		}
		near := filepath.Join(work, "new-"+strconv.Itoa(i))
		if err := copyFile(change.New.staged, near, change.New.Mode); err != nil {
			return "", fmt.Errorf("cannot write %s/%s: %w", Compiled, change.Name, files.Cause(err))
		}
		change.New.staged = near
	}
	return work, context.Cause(ctx)
}
