// Package inventory merges a Kapitan inventory's classes into the document of each target.
//
// Open lists the files. Load parses what one target needs, merges it and resolves its references.
package inventory

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/purser-dev/purser/internal/inventory/reclass/catalog"
	"github.com/purser-dev/purser/internal/inventory/reclass/expr"
	"github.com/purser-dev/purser/internal/inventory/reclass/merge"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Files reads the inventory, by absolute paths. It must be safe for concurrent use.
type Files interface {
	ReadFile(path string) ([]byte, error)
	// Stat follows links.
	Stat(path string) (fs.FileInfo, error)
	// ReadDir is sorted by name.
	ReadDir(path string) ([]fs.DirEntry, error)
}

// Options says where an inventory is and how to read it. The zero value reads ./inventory.
type Options struct {
	Dir               string // the project folder; positions below it are relative to it
	Path              string // the inventory folder, from Dir
	ComposeTargetName bool   // folders are part of a target's name
	ClassWildcards    bool   // an entry of classes may be a pattern

	Types settings.Types
	Files Files // nil means the operating system's
}

// An Inventory is safe for concurrent use. It keeps the classes that it has parsed, so open it again to see changes.
type Inventory struct {
	catalog *catalog.Catalog
	schema  *settings.Schema
	queries queries
}

// A Target is one resolved target.
type Target struct {
	Name     string
	Document value.Value // {parameters, classes, applications, exports}
	Settings settings.Settings
	Warnings []*diag.Diagnostic

	reads catalog.Reads
}

// Open lists the targets and classes. It parses no file but reclass-config.yml.
func Open(o Options) (*Inventory, error) {
	index, err := catalog.Open(catalog.Options{
		Dir: o.Dir, Path: o.Path, ComposeTargetName: o.ComposeTargetName, ClassWildcards: o.ClassWildcards, Files: o.Files,
	})
	if err != nil {
		return nil, err
	}
	return &Inventory{catalog: index, schema: settings.New(o.Types), queries: queries{catalog: index}}, nil
}

// Names returns the names of all targets, sorted.
func (inv *Inventory) Names() []string { return slices.Clone(inv.catalog.TargetNames()) }

// Warnings returns what Open noticed.
func (inv *Inventory) Warnings() []*diag.Diagnostic { return slices.Clone(inv.catalog.Warnings()) }

// Load resolves a target. It does so on every call, and keeps nothing of the result.
//
// The error joins a *diag.Diagnostic for each fault and then for each warning, which often names the cause.
func (inv *Inventory) Load(name string) (*Target, error) {
	plan, err := inv.catalog.Plan(name)
	if err != nil {
		return nil, withWarnings(err, plan.Warnings)
	}
	resolver := inv.resolver(plan)
	defer resolver.Close()
	parameters, exports := resolver.Parameters(), resolver.Exports(plan.Exports)
	warnings := slices.Concat(plan.Warnings, resolver.Warnings(), settings.Typos(parameters))
	if err = resolver.Err(); err == nil {
		parameters, err = inv.schema.Complete(parameters)
	}
	if err != nil {
		return nil, withWarnings(err, warnings)
	}
	document := value.NewMap(
		value.Field("parameters", parameters),
		value.Field("classes", value.NewList(plan.Classes...)),
		value.Field("applications", value.NewList(plan.Applications...)),
		value.Field("exports", exports),
	)
	return &Target{Name: name, Document: document, Settings: settings.Decode(parameters), Warnings: warnings, reads: plan.Reads}, nil
}

func (inv *Inventory) resolver(plan *catalog.Plan) *merge.Resolver {
	return inv.catalog.NewResolver(plan, func(q *expr.Query, wanted []value.Value) (value.Value, error) {
		plan.Reads.Everything = true
		return inv.queries.answer(q, wanted)
	})
}

// withWarnings returns the faults in err by position, and then the warnings.
func withWarnings(err error, warnings []*diag.Diagnostic) error {
	faults := diag.All(err)
	slices.SortStableFunc(faults, catalog.ByPosition)
	return join(append(faults, warnings...))
}

func join(diagnostics []*diag.Diagnostic) error {
	errs := make([]error, len(diagnostics))
	for i, d := range diagnostics {
		errs[i] = d
	}
	return errors.Join(errs...)
}

// DependsOn reports whether the target read the inventory file at that absolute path, or would have if it existed.
// The path may also be a folder, or the place to which a link in the inventory leads.
func (t *Target) DependsOn(path string) bool { return t.reads.Covers(path) }
