package cli

import (
	"context"
	"os"

	"github.com/purser-dev/purser/internal/config"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/project"
	"github.com/purser-dev/purser/pkg/refs"
)

// An invocation is one run of a command. Its flags have been set from the line, variables, .kapitan and defaults.
type invocation struct {
	Streams
	*reporter
	args     []string
	settings config.File
	project  *config.Project
	opened   []*project.Project
	readOnly bool // the command changes nothing in the project, so --migrate stays in memory
	asTyped  bool
}

// openProject opens the working folder, after --migrate has rewritten its inventory.
func (in *invocation) openProject() (*project.Project, error) {
	options := project.Options(*in.project)
	options.IgnoreSettings = !in.asTyped // the flags hold them already
	p, err := project.Open(options)
	if err == nil && options.Migrated && !in.readOnly {
		messages, err := p.Migrate()
		if in.report(messages...); err != nil {
			return nil, err
		}
		in.project.Migrated = false
		return in.openProject()
	}
	if err == nil {
		in.opened = append(in.opened, p)
	}
	return p, err
}

// logOut ends the logins that the command's ref backends made.
func (in *invocation) logOut() {
	for _, p := range in.opened {
		p.Registry().Forget()
	}
}

// evaluation lets another command find the files that compile would.
func (in *invocation) evaluation() (refs.Evaluation, error) {
	o, err := in.settings.Complete(compile.Options{}, os.LookupEnv)
	return refs.Evaluation{SearchPaths: o.SearchPaths, OutputPath: o.OutputPath, Jinja2Filters: o.Jinja2Filters}, err
}

// openInventory indexes the inventory, and reports what that finds.
func (in *invocation) openInventory() (inventory.Inventory, error) {
	project, err := in.openProject()
	if err != nil {
		return nil, err
	}
	inv, err := project.Inventory()
	if err == nil {
		in.report(inv.Warnings()...)
	}
	return inv, err
}

// loadTargets reports every warning, and returns what keep makes of each target.
func loadTargets[T any](ctx context.Context, in *invocation, inv inventory.Inventory, names []string, keep func(*inventory.Target) T) ([]T, error) {
	kept := make([]T, len(names))
	warnings, err := inv.LoadEach(ctx, names, func(i int, target *inventory.Target) { kept[i] = keep(target) })
	if err := in.reportLoading(ctx, warnings, err); err != nil {
		return nil, err
	}
	return kept, nil
}

func (in *invocation) reportLoading(ctx context.Context, warnings []*diag.Diagnostic, err error) error {
	if ctx.Err() != nil {
		return err
	}
	if in.report(append(warnings, diag.All(err)...)...); err != nil {
		return errReported
	}
	return nil
}
