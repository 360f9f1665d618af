package config

import (
	"slices"

	"github.com/purser-dev/purser/internal/inventory/backend"
)

// Project is project.Options, which converts to it, as the destination of flags.
type Project struct {
	Dir               string
	InventoryPath     string
	InventoryBackend  string
	ComposeTargetName bool
	ClassWildcards    bool
	Migrated          bool
	KapitanQuoting    bool

	RefsPath     string
	FileRefsPath string
	EnvFiles     []string
	StrictEnv    bool
	PublicEnv    []string
	SecretEnv    []string

	LookupEnv      func(name string) (string, bool)
	IgnoreSettings bool
}

// InventoryPathFlag is for a command that only reads the inventory's files.
func (p *Project) InventoryPathFlag() Flag {
	return Flag{Name: "inventory-path", Into: Text(&p.InventoryPath), Meta: "DIR", Preset: Preset("./inventory"), Usage: "the folder with targets/ and classes/"}
}

// ComposeFlag decides the names of targets.
func (p *Project) ComposeFlag() Flag {
	return Flag{Name: "compose-target-name", Into: Switch(&p.ComposeTargetName),
		Keys:  []string{"global.compose-target-name", "compile.compose-node-name", "global.compose-node-name"},
		Usage: "name targets/eu/web.yml eu.web, not web"}
}

// BackendFlag decides how inventory files are read.
func (p *Project) BackendFlag() Flag {
	return Flag{Name: "inventory-backend", Into: Text(&p.InventoryBackend), Preset: Preset(backend.Reclass), Choices: backend.Names(),
		Keys: backendKeys("inventory-backend"), Usage: "the rules for merging classes and resolving ${...}"}
}

func backendKeys(name string) []string {
	return []string{"inventory_backend." + name, "global." + name}
}

// InventoryFlags are the flags of every command that loads targets.
func (p *Project) InventoryFlags() []Flag {
	return []Flag{
		p.InventoryPathFlag(),
		p.BackendFlag(),
		p.ComposeFlag(),
		{Name: "enable-class-wildcards", Into: Switch(&p.ClassWildcards), Keys: backendKeys("enable-class-wildcards"), Usage: "expand *, ? and [...] in class names"},
		{Name: "migrate", Into: Switch(&p.Migrated), Keys: backendKeys("migrate"), Usage: "first rewrite a reclass inventory in omegaconf's syntax, if that is the backend"},
	}
}

// RefsPathFlag is for a command that only reads ref files.
func (p *Project) RefsPathFlag() Flag {
	return Flag{Name: "refs-path", Into: Text(&p.RefsPath), Meta: "DIR", Preset: Preset("./refs"), Usage: "the folder of ref files"}
}

// RefFolderFlags are for a command that needs refs, but no variable.
func (p *Project) RefFolderFlags() []Flag {
	return []Flag{
		p.RefsPathFlag(),
		{Name: "file-refs-path", Into: Text(&p.FileRefsPath), Meta: "DIR", Preset: Preset("./secrets"), Own: true, Usage: "the folder that file refs read"},
	}
}

// RefsFlags are the flags of every command that reveals refs.
func (p *Project) RefsFlags() []Flag {
	return append(p.RefFolderFlags(), []Flag{
		{Name: "env-file", Into: List(&p.EnvFiles), Meta: "FILE", Own: true, Usage: "read KAPITAN_VAR_ variables from these files; a later one wins (default .env, if it exists)"},
		{Name: "strict-env", Into: Switch(&p.StrictEnv), Env: "PURSER_STRICT_ENV", Own: true, Usage: "an env ref that is empty or has only a stored default is an error"},
		{Name: "public-env", Into: List(&p.PublicEnv), Meta: "PATTERN", Own: true, Usage: "env refs that are not secret, whatever they look like"},
		{Name: "secret-env", Into: List(&p.SecretEnv), Meta: "PATTERN", Own: true, Usage: "env refs that are secret, and stay tags until refs --reveal"},
	}...)
}

// RevealFlags are RefsFlags for `purser refs`. It finishes what a compile began, so it also takes compile's settings for env refs.
func (p *Project) RevealFlags() []Flag {
	flags := p.RefsFlags()
	for i, f := range flags {
		if slices.Contains([]string{"env-file", "strict-env", "public-env", "secret-env"}, f.Name) {
			flags[i].Keys = []string{"refs." + f.Name, "global." + f.Name, "compile." + f.Name}
		}
	}
	return flags
}

// QuotingFlag is for every command that prints YAML.
func QuotingFlag(kapitan *bool) Flag {
	return Flag{Name: "quoting", Into: is(kapitan, TextKind, "kapitan"), Preset: Preset("safe"), Choices: []string{"safe", "kapitan"}, Env: "PURSER_QUOTING", Own: true,
		Usage: "safe quotes every string that a YAML reader could misread; kapitan gives Kapitan's bytes"}
}

// VerboseFlag is accepted by most commands, as in Kapitan.
func VerboseFlag(into *bool) Flag {
	return Flag{Name: "verbose", Short: "v", Into: Switch(into), Usage: "say more about what happens"}
}
