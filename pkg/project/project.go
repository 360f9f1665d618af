// Package project is the entry point of purser as a library. It opens a project folder
// and wires in the built-in input types and ref backends.
//
// It does not read .kapitan, which holds defaults for the command line.
package project

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/purser-dev/purser/internal/input/builtin"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/compile/wiring"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/refs"
)

// Options say where a project's parts are. The zero value is the working folder, laid out as usual.
// Relative paths start at Dir.
type Options struct {
	Dir               string
	InventoryPath     string // ./inventory if empty
	ComposeTargetName bool
	ClassWildcards    bool

	RefsPath     string   // ./refs if empty
	FileRefsPath string   // ./secrets if empty
	EnvFiles     []string // .env, if it exists, when empty
	StrictEnv    bool
	// LookupEnv supplies KAPITAN_VAR_ variables and backends' settings. It is os.LookupEnv if nil.
	LookupEnv func(name string) (string, bool)
}

// A Project can be compiled many times, also concurrently. Each call reads its files anew.
type Project struct{ engine engine.Project }

// Open prepares a project. It reads no file and makes no connection.
func Open(o Options) (*Project, error) {
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return nil, err
	}
	if o.LookupEnv == nil {
		o.LookupEnv = os.LookupEnv
	}
	registry := wiring.Registry(dir, o.LookupEnv)
	return &Project{engine.Project{
		Dir:    dir,
		Inputs: builtin.Types,
		Inventory: inventory.Options{
			Dir: dir, Path: cmp.Or(o.InventoryPath, "./inventory"),
			ComposeTargetName: o.ComposeTargetName, ClassWildcards: o.ClassWildcards,
		},
		Refs: session.Options{
			Registry: registry, Dir: dir, LookupEnv: o.LookupEnv, EnvFiles: o.EnvFiles, StrictEnv: o.StrictEnv,
			RefsPath: cmp.Or(o.RefsPath, "./refs"), FileRefsPath: cmp.Or(o.FileRefsPath, "./secrets"),
		},
	}}, nil
}

// wired returns the engine with the settings of the backends that are registered by now.
func (p *Project) wired() engine.Project {
	w := p.engine
	w.Inventory.Types = wiring.Settings(p.Registry())
	return w
}

// Registry holds the project's ref backends. Add your own before compiling.
func (p *Project) Registry() *refs.Registry { return p.engine.Refs.Registry }

// Refs returns the project's options for session.NewStore.
func (p *Project) Refs() session.Options { return p.engine.Refs }

// Inventory indexes the project's inventory.
func (p *Project) Inventory() (*inventory.Inventory, error) {
	return inventory.Open(p.wired().Inventory)
}

// Compile is `purser compile`. It publishes the files of the selected targets if all of them succeed.
// The result is never nil. diag.All lists the faults in the error, for every target that failed.
func (p *Project) Compile(ctx context.Context, options compile.Options) (*compile.Result, error) {
	return p.wired().Compile(ctx, options)
}

// Targets is `purser targets`.
func (p *Project) Targets(ctx context.Context, selection compile.Selection) ([]string, error) {
	return p.wired().Targets(ctx, selection)
}

// AffectedBy is `purser targets --affected-by`.
func (p *Project) AffectedBy(ctx context.Context, files []string, options compile.Options) ([]string, error) {
	return p.wired().AffectedBy(ctx, files, options)
}
