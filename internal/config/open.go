package config

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/compile/wiring"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input/builtin"
	"github.com/purser-dev/purser/internal/inventory/backend"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/compile"
)

// A Completer fills in the options of a compile from the project's settings.
type Completer func(compile.Options) (compile.Options, error)

// Open fills in the options that are zero from the settings in fsys, and wires in the built-in types.
func (p Project) Open(fsys files.FS) (engine.Project, Completer, error) {
	dir, err := filepath.Abs(p.Dir)
	if err != nil {
		return engine.Project{}, nil, err
	}
	if p.LookupEnv == nil {
		p.LookupEnv = os.LookupEnv
	}
	if p.IgnoreSettings {
		return p.wire(dir), func(options compile.Options) (compile.Options, error) { return options, nil }, nil
	}
	c := Compile{Project: p}
	settings, err := Read(fsys, dir, c.Command())
	if err == nil {
		err = settings.fill(c.Command(), p.LookupEnv)
	}
	if err != nil {
		return engine.Project{}, nil, err
	}
	complete := func(options compile.Options) (compile.Options, error) { return settings.Complete(options, p.LookupEnv) }
	return c.Project.wire(dir), complete, nil
}

func (p Project) wire(dir string) engine.Project {
	registry := wiring.Registry(dir, p.LookupEnv)
	return engine.Project{
		Dir:          dir,
		SettingsFile: filepath.Join(dir, FileName),
		Inputs:       builtin.Types,
		Inventory: loader.Options{
			Dir: dir, Path: cmp.Or(p.InventoryPath, "./inventory"), Backend: cmp.Or(p.InventoryBackend, backend.Reclass),
			ComposeTargetName: p.ComposeTargetName, ClassWildcards: p.ClassWildcards,
			Migrated: p.Migrated, KapitanQuoting: p.KapitanQuoting, LookupEnv: p.LookupEnv,
		},
		Refs: session.Options{
			Registry: registry, Dir: dir, LookupEnv: p.LookupEnv, EnvFiles: p.EnvFiles, StrictEnv: p.StrictEnv,
			PublicEnv: p.PublicEnv, SecretEnv: p.SecretEnv,
			RefsPath: cmp.Or(p.RefsPath, "./refs"), FileRefsPath: cmp.Or(p.FileRefsPath, "./secrets"),
		},
	}
}
