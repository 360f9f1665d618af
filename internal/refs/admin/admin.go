// Package admin does the work of the refs command: writing, revealing, re-encrypting and listing refs.
package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/refs/envref"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/refs"
)

// An Admin works on the refs of one project.
type Admin struct {
	Refs      session.Options // with Registry, Dir and LookupEnv set
	Inventory func() (*inventory.Inventory, error)
	Report    func(...*diag.Diagnostic) // receives notes and warnings
}

func (a Admin) backend(typ string) (refs.Backend, bool) {
	t, _ := a.Refs.Registry.Lookup(typ)
	return t.Backend, t.Backend != nil
}

func (a Admin) folder() reffile.Folder {
	return reffile.NewFolder(a.Refs.Dir, cmp.Or(a.Refs.RefsPath, reffile.DefaultRefsPath))
}

func (a Admin) environment() (*envref.Environment, error) {
	sources := &envref.Sources{Dir: a.Refs.Dir, Files: a.Refs.EnvFiles, LookupEnv: a.Refs.LookupEnv, Strict: a.Refs.StrictEnv}
	env, err := sources.Load(os.ReadFile)
	if err == nil {
		a.Report(env.Warnings...)
	}
	return env, err
}

func (a Admin) read(path string) (reffile.File, error) {
	folder := a.folder()
	if _, err := folder.Resolve(path); err != nil {
		return reffile.File{}, err
	}
	data, err := os.ReadFile(folder.Abs(path))
	if err != nil {
		return reffile.File{}, cannotRead(folder.Display(path), err)
	}
	return reffile.Parse(folder.Display(path), data)
}

func cannotRead(name string, err error) error {
	return fmt.Errorf("cannot read %s: %w", name, files.Cause(err))
}

func recordOf(file reffile.File) refs.Record {
	return refs.Record{Data: file.Data, Base64: file.Base64, Fields: file.Fields}
}

func parseToken(token string) (typ, path string, err error) {
	typ, path, ok := strings.Cut(token, ":")
	if !ok || typ == "" || strings.Contains(path, ":") || strings.ContainsAny(token, "?|") {
		// The token is not repeated: it may be a whole tag, with a password among its arguments.
		return "", "", diag.Newf("a ref is named as TYPE:PATH, with exactly one colon").
			WithHint("write for example base64:db/password, without ?{ }, a hash or functions")
	}
	return typ, path, nil
}

// eachTarget loads targets concurrently, and returns all failures in the order of names.
func eachTarget(inv *inventory.Inventory, names []string, visit func(i int, target *inventory.Target)) error {
	failures := make([]error, len(names))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error {
			target, err := inv.Load(context.TODO(), name)
			if failures[i] = inTarget(name, err); err == nil {
				visit(i, target)
			}
			return nil
		})
	}
	_ = group.Wait()
	return errors.Join(failures...)
}

// inTarget names the target in each message of err that is about a file.
func inTarget(name string, err error) error {
	return diag.Map(err, func(d *diag.Diagnostic) {
		if d.Pos.File != "" {
			d.Targets = []string{name}
		}
	})
}

// about puts what was being done before each message of err.
func about(action string, err error) error {
	return diag.Map(err, func(d *diag.Diagnostic) { d.Message = action + ": " + d.Message })
}
