// Package project is the entry point of purser as a library. It opens a project folder as the
// command does, with its .kapitan and the built-in input types and ref backends.
package project

import (
	"context"
	"io"

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/internal/files"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/compile/wiring"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// Options say where a project's parts are. The zero value is the working folder, laid out as usual.
// Relative paths start at Dir.
//
// An option that is zero, here or in compile.Options, takes the value that `purser compile`
// would find for it in a PURSER_ variable or in .kapitan.
type Options struct {
	Dir               string
	InventoryPath     string // ./inventory if empty
	InventoryBackend  string // reclass if empty
	ComposeTargetName bool
	ClassWildcards    bool
	Migrated          bool // the inventory is read as Migrate would leave it
	KapitanQuoting    bool // for what resolvers give in Inventory; a compile has its own option

	RefsPath     string   // ./refs if empty
	FileRefsPath string   // ./secrets if empty
	EnvFiles     []string // .env, if it exists, when empty
	StrictEnv    bool
	PublicEnv    []string // patterns of the env refs that are not secret
	SecretEnv    []string // patterns of the env refs that a compile leaves as tags

	// LookupEnv supplies KAPITAN_VAR_ variables and backends' settings. It is os.LookupEnv if nil.
	LookupEnv func(name string) (string, bool)
	// IgnoreSettings takes every option as it is given, so that one can be off although .kapitan turns it on.
	IgnoreSettings bool
}

// A Project can be compiled many times, also concurrently. Each call reads its files anew, but for .kapitan.
type Project struct {
	given    Options // before the settings filled them in
	engine   engine.Project
	complete config.Completer
}

// Open prepares a project. It reads only .kapitan, and makes no connection.
func Open(o Options) (*Project, error) {
	opened, complete, err := config.Project(o).Open(files.Disk{})
	if err != nil {
		return nil, err
	}
	return &Project{given: o, engine: opened, complete: complete}, nil
}

// wired returns the engine with the settings of the backends that are registered by now.
func (p *Project) wired() engine.Project {
	w := p.engine
	w.Inventory.Types = wiring.Settings(w.Refs.Registry)
	return w
}

// completeButSelection is for a call that looks at all targets, whichever .kapitan has compile select.
func (p *Project) completeButSelection(options compile.Options) (compile.Options, error) {
	completed, err := p.complete(options)
	completed.Selection = options.Selection
	return completed, err
}

// Registry holds the project's ref backends. Add your own before compiling.
func (p *Project) Registry() refs.Registry { return p.engine.Refs.Registry }

// Compile is `purser compile`. It publishes the files of the selected targets if all of them succeed.
// The result is never nil. diag.All lists the faults in the error, for every target that failed.
func (p *Project) Compile(ctx context.Context, options compile.Options) (*compile.Result, error) {
	options, err := p.complete(options)
	if err != nil {
		return &compile.Result{}, err
	}
	return p.wired().Compile(ctx, options)
}

// Targets is `purser targets`.
func (p *Project) Targets(ctx context.Context, selection compile.Selection) ([]string, error) {
	return p.wired().Targets(ctx, selection)
}

// AffectedBy is `purser targets --affected-by`.
func (p *Project) AffectedBy(ctx context.Context, changed []string, options compile.Options) ([]string, error) {
	completed, err := p.completeButSelection(options)
	if err != nil {
		return nil, err
	}
	return p.wired().AffectedBy(ctx, changed, completed)
}

// Print writes diagnostics as the command does: each once, with its source line and its hint.
func (p *Project) Print(w io.Writer, all ...*diag.Diagnostic) error {
	_, err := io.WriteString(w, diag.Printer{Source: files.TextsIn(p.engine.Dir)}.Format(all...))
	return err
}
