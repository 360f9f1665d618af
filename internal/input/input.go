// Package input is the contract between the compiler and its input types.
//
// An input reads through its Host and writes through its Step alone. That is how the compiler
// knows what a step depends on, and how every output gets the same care.
package input

import (
	"context"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/pkg/value"
)

// A Type is one input_type, with the caches of one run.
type Type struct {
	Name string
	// Fields are the settings that it adds to those of every step, or changes.
	Fields []schema.Field
	Traits Traits
	// Start makes the Input of one step. Targets call it concurrently.
	Start func(Host) Input
	// Fetch installs what the type needs, under --fetch and before any step. It may be nil.
	Fetch func(context.Context, Fetch) error
	// Close is called after the run's last target. It may be nil.
	Close func()
}

// A Fetch is what a type must know to install what it needs.
type Fetch struct {
	Dir                string // the project folder, absolute
	PythonRequirements []string
	Force              bool // install afresh
}

// Traits are what the compiler must know about a type. It never goes by the name.
type Traits uint8

const (
	// RunsCode is a type whose reads can depend on the content of what it has read.
	RunsCode Traits = 1 << iota
	// Renders is the type whose Input is the Renderer.
	Renders
	// KeepsState gives all of a target's steps of the type one Input, so they are skipped all or none.
	KeepsState
	// WritesItself is a type whose program may write into the staging folder.
	WritesItself
	// ChangesProject is a type that may change the project's files, so it does not run on incomplete output.
	ChangesProject
	// Deletes is a type whose input paths never match published output.
	Deletes
	// FileByFile is a type whose every file comes only from what it read and revealed since the file before.
	FileByFile
)

// Has reports whether t includes trait.
func (t Traits) Has(trait Traits) bool { return t&trait != 0 }

// An Input runs a step. If it is also an io.Closer, it is closed afterwards.
//
// Whatever it keeps in its Type for other steps, it must ask the Host for again: a read that is not made is not recorded.
type Input interface {
	// Compile runs one step. An error without a position gets the step's.
	Compile(ctx context.Context, step Step) error
}

// A Renderer renders Jinja2 templates for other inputs.
type Renderer interface {
	Render(ctx context.Context, template Template) (string, error)
}

// A Template is a file to render, and its whole context.
type Template struct {
	Path string
	Vars value.Value // a mapping
	// AllTargets names the Vars that stand for the documents of all targets. One is read only if the template reads it.
	AllTargets []string
	// Folders, which are absolute, hold its includes. By default those are beside it, and then in the search paths.
	Folders []string
}

// A Step is one entry of kapitan.compile, checked and with its defaults filled in, and the place for its files.
type Step struct {
	settings.Step
	Output
	OutputDir string // absolute, in the staging folder; it exists
	// EachMatch calls visit with each absolute match of input_paths, until it fails.
	EachMatch func(visit func(path string) error) error
}

// Params returns input_params with compile_path added, as templates and components get it.
func (s Step) Params() value.Value {
	params := s.InputParams
	if _, set := params.Lookup("compile_path"); set {
		return params
	}
	return params.With("compile_path", value.NewString(s.OutputDir))
}

// Mode is how much a run may do.
type Mode uint8

const (
	// Build does everything.
	Build Mode = iota
	// Check changes nothing in the project itself, but runs other programs.
	Check
	// Survey only finds out what targets read, and which tags they use.
	Survey
	// Preview is Check without the values of refs, which also finds out what a Survey does.
	// Its output is only compared, so a tag may stand where a deployment needs its value.
	Preview
)

// Observes reports whether the run finds out what targets read.
func (m Mode) Observes() bool { return m == Survey || m == Preview }

// Settings are what an input may know without that being a read.
type Settings struct {
	Target       string   // the target's name in the inventory
	Alias        string   // kapitan.vars.target, or else Target
	Dir          string   // the project folder, absolute: the working folder of programs
	InventoryDir string   // absolute
	Published    string   // compiled/, absolute
	OwnOutput    string   // the target's folder there
	StagingDir   string   // this target's own; its files change from step to step
	ScratchDir   string   // where a Program's Given files are; it is in StagingDir, and exists only while that runs
	CacheDir     string   // purser's own, which may not exist yet; empty if the cache is off
	SearchPaths  []string // absolute; the last is StagingDir
	SearchFlag   []string // the search paths as the user gave them
	FilterFile   string   // --jinja2-filters; empty if it was not given
	Quoting      codec.Quoting
	JsonnetAsCPP bool // --jsonnet=cpp
	Mode         Mode

	PythonRequirements []string
}
