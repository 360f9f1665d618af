// Package inventory is a project's targets, each with its classes merged and its references resolved.
// A program gets an Inventory from package project.
package inventory

import (
	"context"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// An Inventory is safe for concurrent use. It keeps the classes that it has parsed, so get a new one to see changes.
type Inventory interface {
	// Names returns the names of all targets, sorted.
	Names() []string
	// Warnings returns what was noticed while the files were listed.
	Warnings() []*diag.Diagnostic
	// Load resolves a target, on every call. The error joins a *diag.Diagnostic for each fault and then for each warning.
	Load(ctx context.Context, name string) (*Target, error)
	// LoadEach loads targets in parallel, and calls visit with each one that loads and its index in names.
	// It returns the warnings and the faults of all, each naming its target.
	LoadEach(ctx context.Context, names []string, visit func(i int, target *Target)) ([]*diag.Diagnostic, error)
	// Topics returns what the targets publish under kapitan.topics, by name, and what LoadEach returns.
	Topics(ctx context.Context) (value.Value, []*diag.Diagnostic, error)
	// Explain says how the parameter at a dotted path got its value. A fault in another parameter does not stop it.
	Explain(ctx context.Context, target, path string) (*Explanation, error)
	// Includes returns a target's class hierarchy, depth first.
	Includes(ctx context.Context, target string) ([]Include, error)
}

// A Target is one resolved target.
type Target struct {
	Name     string
	Document value.Value // {parameters, classes, applications, exports}
	Warnings []*diag.Diagnostic
}
