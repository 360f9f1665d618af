// Package host runs one target's steps. It is the input.Host that they read through and the input.Output that they
// write to, so it prunes, replaces tags and encodes in one place, and knows everything that each step read.
package host

import (
	"context"
	"slices"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/value"
)

// A Trace is told of the documents of each file that a step writes from values, which still have their positions.
// The name starts below compiled/, and keepsBare is input.TreeOptions.KeepBare. Calls for different targets may come at once.
type Trace func(target, name string, documents []value.Value, keepsBare bool)

// Config is what a run decides before its first target.
type Config struct {
	Mode      input.Mode
	Tree      *files.Tree
	Area      *stage.Area
	Refs      *session.Store
	Inputs    []input.Type
	Inventory func() (*loader.Inventory, error)
	Selected  func(target string) bool
	Trace     Trace // may be nil
	// IgnoresOutputTags spares a Preview the search for the refs that its files depend on.
	IgnoresOutputTags bool
	// ProjectWriters is how many selected targets write into the project.
	ProjectWriters int

	InventoryDir       string // absolute
	Published          string // compiled/, absolute
	CacheDir           string // empty if the cache is off
	SearchFlag         []string
	FilterFile         string
	PythonRequirements []string
	YAML               codec.YAMLStyle
	JSON               codec.JSONStyle
	JsonnetAsCPP       bool
}

// A Compilation is what all targets of one run share. What it has worked out holds to the end of the run.
type Compilation struct {
	Config

	disk     *files.Tree // what other programs see
	view     *files.Tree // what steps see: Tree, or that with the upcoming output
	upcoming map[string]stage.File
	output   *files.Tree // view without pending
	project  ProjectFiles
	pending  *files.Overlay // those of them that are not on the disk, or nil
	reserved reservations

	targets  once.Map[string, *loader.Target]
	folders  once.Map[struct{}, map[string]string]
	topics   once.Map[struct{}, value.Value]
	answers  once.Map[cache.Question, files.Digest]
	stamps   once.Map[string, files.Stamp]
	secrets  once.Map[struct{}, *publishedSecrets]
	programs programs
}

// New returns a Compilation, which its caller closes.
func New(config Config) *Compilation {
	c := &Compilation{Config: config, disk: config.Tree, view: config.Tree, output: config.Tree}
	if _, onDisk := config.Tree.FS().(files.Disk); !onDisk {
		c.disk = files.NewTree(config.Tree.Dir())
	}
	return c
}

// Close ends what the input types have started.
func (c *Compilation) Close() {
	for _, t := range c.Inputs {
		if t.Close != nil {
			t.Close()
		}
	}
}

// Foresee makes later steps see compiled/ as it will be: through overlay, with those files. No target may be running.
func (c *Compilation) Foresee(overlay *files.Overlay, upcoming map[string]stage.File) {
	c.output, c.upcoming = files.NewTreeOn(overlay, c.Tree.Dir()), upcoming
	c.Share(c.project)
}

// Share makes later steps see what targets have written into the project. No target may be running.
func (c *Compilation) Share(project ProjectFiles) {
	c.view, c.project, c.pending = c.output, project, nil
	overlay := files.NewLinkedOverlay(c.output.FS())
	for path, file := range project {
		if file.pending != "" {
			overlay.Put(path, file.pending)
			c.pending = overlay
		}
	}
	if c.pending != nil {
		c.view = files.NewTreeOn(overlay, c.Tree.Dir())
	}
}

// View returns the files as steps see them.
func (c *Compilation) View() *files.Tree { return c.view }

// Target loads a target that another one reads. It is kept, since many may read it.
func (c *Compilation) Target(ctx context.Context, name string) (*loader.Target, error) {
	return c.targets.Get(ctx, name, func() (*loader.Target, error) { return c.Load(ctx, name) })
}

// Load resolves a target, and keeps nothing.
func (c *Compilation) Load(ctx context.Context, name string) (*loader.Target, error) {
	inv, err := c.Inventory()
	if err != nil {
		return nil, err
	}
	return inv.Load(ctx, name)
}

func (c *Compilation) targetNames() ([]string, error) {
	inv, err := c.Inventory()
	if err != nil {
		return nil, err
	}
	return inv.Names(), nil
}

func (c *Compilation) hasTarget(name string) bool {
	names, _ := c.targetNames() // without an inventory no step runs
	return slices.Contains(names, name)
}

func (c *Compilation) allTopics(ctx context.Context) (value.Value, error) {
	return c.topics.Get(ctx, struct{}{}, func() (value.Value, error) {
		names, err := c.targetNames()
		targets := make([]*loader.Target, len(names))
		for i := 0; err == nil && i < len(names); i++ {
			targets[i], err = c.Target(ctx, names[i])
		}
		if err != nil {
			return value.Value{}, err
		}
		return loader.Topics(targets), nil
	})
}
