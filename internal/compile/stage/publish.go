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

// Publish brings compiled/ to the state of p.
//
// Runs take turns. Every file is put in place by a rename, so it is always whole,
// and if one step fails the earlier ones are taken back.
func (a *Area) Publish(ctx context.Context, p Publication) (Report, error) {
	if err := os.MkdirAll(p.Dir, fs.ModePerm); err != nil {
		return Report{}, fmt.Errorf("cannot make the folder %s: %w", p.Dir, files.Cause(err))
	}
	unlock, err := dirlock.Lock(ctx, p.Dir)
	if err != nil {
		return Report{}, err
	}
	defer unlock()
	work := filepath.Join(p.Dir, workFolder)
	if _, err := os.Lstat(work); err == nil {
		if err := removeTree(work); err != nil {
			return Report{}, fmt.Errorf("cannot clean up after a run that was killed: %w", err)
		}
	}
	plan, err := p.plan(ctx)
	if err == nil && !plan.isEmpty() {
		err = a.carryOut(ctx, plan, work)
	}
	if err != nil {
		return Report{}, err
	}
	plan.writeLedger()
	report := Report{Notes: plan.notes}
	for _, change := range plan.changes {
		if change.isFile() {
			report.Files = append(report.Files, plan.describe(change))
		}
	}
	return report, nil
}

func (a *Area) carryOut(ctx context.Context, p *plan, work string) (err error) {
	a.startJanitor()
	defer func() { _ = removeTree(work) }() // or else the next run does
	s := swap{plan: p, allowed: a.Allowed}
	if s.attic, err = a.bringNear(ctx, p, work); err != nil {
		return err
	}
	if err := s.apply(); err != nil {
		return errors.Join(err, s.takeBack())
	}
	return nil
}

// bringNear makes sure that the new files are on the file system of work, and returns a private folder there.
func (a *Area) bringNear(ctx context.Context, p *plan, work string) (string, error) {
	attic := filepath.Join(a.dir, "attic")
	if os.Mkdir(attic, 0o700) == nil && os.Rename(attic, work) == nil && os.Rename(work, attic) == nil {
		return attic, context.Cause(ctx)
	}
	err := os.MkdirAll(work, 0o700)
	if err == nil {
		err = os.WriteFile(filepath.Join(work, ignoreName), []byte("*\n"), 0o600)
	}
	if err != nil {
		return "", fmt.Errorf("cannot write to %s: %w", filepath.Dir(work), files.Cause(err))
	}
	for i, change := range p.changes {
		if change.New == nil || change.New.Mode.IsDir() {
			continue
		}
		if ctx.Err() != nil {
			break
		}
		near := filepath.Join(work, "new-"+strconv.Itoa(i))
		if err := copyFile(change.New.staged, near, change.New.Mode); err != nil {
			return "", p.failure("write", change.Name, err)
		}
		change.New.staged = near
	}
	return work, context.Cause(ctx)
}

func (p *plan) describe(c Change) FileChange {
	return FileChange{Name: p.shown(c.Name), Removed: c.removesFile()}
}

// failure names the file that err is about, if there is an error.
func (p *plan) failure(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s %s/%s: %w", verb, Compiled, p.shown(name), files.Cause(err))
}
