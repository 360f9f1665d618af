// Package loader merges a Kapitan inventory's classes into the document of each target.
//
// Open lists the files. Load parses what one target needs, merges it and resolves its references.
package loader

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/backend"
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// An Inventory is safe for concurrent use. It keeps the classes that it has parsed, so open it again to see changes.
type Inventory struct {
	backend model.Backend
	schema  *settings.Schema
	changes *changeSets
}

// A Target is one resolved target.
type Target struct {
	Name     string
	Document value.Value // {parameters, classes, applications, exports}
	Settings settings.Settings
	Warnings []*diag.Diagnostic

	changes   *changeSets
	reads     [][]files.Read
	untracked bool
}

// Open lists the targets and classes, and parses none of them.
// If the folder exists but has faults, such as two targets with one name, it returns an Inventory with the error.
func Open(o Options) (*Inventory, error) {
	f, err := o.openFolder()
	if err != nil {
		return nil, err
	}
	opened, err := backend.Open(f, o.forBackend())
	if opened == nil {
		return nil, err
	}
	return &Inventory{backend: opened, schema: settings.New(o.Types), changes: &changeSets{tree: f.Tree}}, err
}

// Names returns the names of all targets, sorted.
func (inv *Inventory) Names() []string { return slices.Clone(inv.backend.Targets().Names) }

// TargetsDir returns the absolute path of the folder whose files are the targets.
func (inv *Inventory) TargetsDir() string { return inv.backend.Targets().Dir }

// Warnings returns what Open noticed.
func (inv *Inventory) Warnings() []*diag.Diagnostic { return slices.Clone(inv.backend.Warnings()) }

func (inv *Inventory) source(target string) (*folder.Source, error) {
	if source := inv.backend.Targets().Get(target); source != nil {
		return source, nil
	}
	return nil, inv.backend.Targets().UnknownTarget(target, inv.backend.Classes())
}

// Load resolves a target. It does so on every call, and keeps nothing of the result.
//
// The error joins a *diag.Diagnostic for each fault and then for each warning, which often names the cause.
func (inv *Inventory) Load(ctx context.Context, name string) (*Target, error) {
	source, err := inv.source(name)
	if err != nil {
		return nil, err
	}
	loaded, err := inv.backend.Load(ctx, source)
	if err != nil {
		return nil, inv.failure(name, err, loaded.Warnings)
	}
	written := loaded.Document.Get("parameters")
	typos, typoErr := settings.Typos(written)
	warnings := slices.Concat(loaded.Warnings, typos)
	parameters, err := inv.schema.Complete(written)
	if err = errors.Join(typoErr, err); err != nil {
		return nil, inv.failure(name, err, warnings)
	}
	target := &Target{
		Name: name, Document: loaded.Document.With("parameters", parameters), Settings: settings.Decode(parameters, written), Warnings: warnings,
		changes: inv.changes, reads: loaded.Reads, untracked: loaded.Untracked,
	}
	if err := target.checkSpelling(); err != nil {
		return nil, inv.failure(name, err, nil)
	}
	return target, nil
}

// checkSpelling refuses a target that has no steps beside a misspelt section, since compiling it would remove its output.
func (t *Target) checkSpelling() error {
	for _, warning := range t.Warnings {
		if len(t.Settings.Steps) == 0 && errors.Is(warning, folder.ErrMisspeltSection) {
			return diag.Errorf(warning.Pos, "%s, and the target has no compile steps", warning.Message).WithHint(warning.Hint)
		}
	}
	return nil
}

// failure returns the faults in err by position, and then the warnings.
func (inv *Inventory) failure(target string, err error, warnings []*diag.Diagnostic) error {
	faults := diag.All(err)
	slices.SortStableFunc(faults, folder.ByPosition)
	return diag.Join(inv.about(target, append(faults, warnings...)))
}

// changeSets keeps what the file layer has worked out about each set of changed paths, which every target is asked about.
type changeSets struct {
	tree  *files.Tree
	known once.Map[string, *files.Changes]
}

// DependsOn reports whether loading the target read a file at one of these absolute paths, or would have if it existed.
// A path may also be a folder, or the place to which a link leads.
func (t *Target) DependsOn(paths ...string) bool {
	changes := t.changes.known.Value(strings.Join(paths, "\x00"), func() *files.Changes { return t.changes.tree.Changes(paths) })
	return t.untracked || slices.ContainsFunc(t.reads, func(reads []files.Read) bool { return slices.ContainsFunc(reads, changes.Touch) })
}

// Files returns the absolute paths of the files that were read for the target. It is nil if any file may count, as after a query.
func (t *Target) Files() (paths []string) {
	for _, reads := range t.reads {
		for _, read := range reads {
			if t.untracked || read.Op == files.OpList {
				return nil
			}
			if read.Op == files.OpContent {
				paths = append(paths, read.Path)
			}
		}
	}
	return paths
}
