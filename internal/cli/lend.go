package cli

import (
	"errors"
	"sync"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/refs/session"
)

// withHost lends a command a host that belongs to no target and reveals no ref.
// It uses the flags search-paths and quoting, and the inventory's flags if the command has them.
func (c *evalFlags) withHost(in *invocation, inputs []input.Type, use func(input.Host) error) error {
	project, err := in.openProject()
	if err != nil {
		return err
	}
	area, err := stage.NewArea()
	if err != nil {
		return err
	}
	options := project.Refs()
	world := &host.World{
		Mode: host.Check, Tree: files.NewTree(options.Dir), Area: area, Refs: session.NewStore(options), Inputs: inputs,
		Inventory: sync.OnceValues(project.Inventory), InventoryPath: c.project.InventoryPath,
		SearchFlag: c.searchPaths, YAML: codec.YAMLStyle{Quoting: c.quoting()},
	}
	warnings, err := world.Lend(use)
	in.report(warnings...)
	return errors.Join(err, area.Close())
}
