// Package host runs one target's steps. It is the input.Host that they read and write through,
// so it prunes, replaces tags and encodes in one place, and knows everything that the target read.
package host

import (
	"context"
	"sync"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/value"
)

// Mode is how much a run may do.
type Mode uint8

const (
	// Build does everything.
	Build Mode = iota
	// Check changes nothing in the project itself, but runs other programs.
	Check
	// Survey only finds out what targets read.
	Survey
)

// A World is what all targets of one run share. Its fields are set once, before its first use.
type World struct {
	Mode       Mode
	Tree       *files.Tree
	Area       *stage.Area
	Refs       *session.Store
	Inputs     []input.Type
	Inventory  func() (*inventory.Inventory, error)
	Selected   map[string]bool
	Reveal     bool   // secrets are revealed
	Partial    bool   // not every target is selected
	Published  string // compiled/, absolute
	SearchFlag []string
	FilterFile string
	YAML       codec.YAMLStyle
	JSON       codec.JSONStyle

	InventoryPath string

	targets sync.Map // name to func() (*inventory.Target, error)
	facts   sync.Map // Fact to func() files.Digest
	topics  struct {
		once sync.Once
		all  value.Value
		err  error
	}
}

// Target loads a target that another one reads. It is kept, since many may read it, and nothing changes it during a run.
func (w *World) Target(name string) (*inventory.Target, error) {
	load, _ := w.targets.LoadOrStore(name, sync.OnceValues(func() (*inventory.Target, error) {
		inv, err := w.Inventory()
		if err != nil {
			return nil, err
		}
		return inv.Load(context.TODO(), name)
	}))
	return load.(func() (*inventory.Target, error))()
}

func (w *World) targetNames() ([]string, error) {
	inv, err := w.Inventory()
	if err != nil {
		return nil, err
	}
	return inv.Names(), nil
}

func (w *World) allTopics() (value.Value, error) {
	w.topics.once.Do(func() { w.topics.all, w.topics.err = w.gatherTopics() })
	return w.topics.all, w.topics.err
}

func (w *World) gatherTopics() (value.Value, error) {
	names, err := w.targetNames()
	if err != nil {
		return value.Value{}, err
	}
	targets := make([]*inventory.Target, len(names))
	for i, name := range names {
		if targets[i], err = w.Target(name); err != nil {
			return value.Value{}, err
		}
	}
	return inventory.Topics(targets), nil
}
