// Package input is the contract between the compiler and its input types.
//
// An input reads and writes through its Host alone. That is how the compiler
// knows what a target depends on, and how every output gets the same care.
package input

import (
	"context"
	"errors"
	"io/fs"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A Type is one input_type, with the caches of one run.
type Type struct {
	Name string
	// Fields are the settings that it adds to those of every step, or changes.
	Fields []schema.Field
	// Start makes the Input of one target, when that target first needs it. Targets call it concurrently.
	Start func(Host) Input
	// Close is called after the run's last target. It may be nil.
	Close func()
}

// An Input runs the steps of one type for one target, one at a time.
// If it is also an io.Closer, it is closed when the target ends.
type Input interface {
	// Compile runs one step. An error without a position gets the step's.
	Compile(ctx context.Context, step Step) error
}

// A Renderer is the Input that serves Host.Render.
type Renderer interface {
	// Render renders the template at path with the entries of vars as its whole context.
	// Includes are looked for in folders, which are absolute; by default, beside it and then in the search paths.
	Render(ctx context.Context, path string, vars value.Value, folders ...string) (string, error)
}

// A Step is one entry of kapitan.compile, checked and with its defaults filled in.
type Step struct {
	settings.Step
	OutputDir string // absolute, in the staging folder; it exists
}

// Params returns input_params with compile_path added, as templates and components get it.
func (s Step) Params() value.Value {
	params := s.InputParams
	if _, set := params.Lookup("compile_path"); set {
		return params
	}
	return params.With("compile_path", value.NewString(s.OutputDir))
}

// Settings are the parts of a run's options that inputs need.
type Settings struct {
	Target      string   // the target's name in the inventory
	Dir         string   // the project folder, absolute: the working folder of programs
	StagingDir  string   // this target's own; its files change from step to step
	SearchPaths []string // absolute; the last is StagingDir
	SearchFlag  []string // the search paths as the user gave them
	FilterFile  string   // --jinja2-filters; empty if it was not given
	Quoting     codec.Quoting
}

// A Host is one target's access to the world. It is not safe for concurrent use.
type Host interface {
	Settings() Settings
	Inventory
	Files
	Tags
	Programs
	Output
	Renderer
	// Warn reports a warning or a note.
	Warn(*diag.Diagnostic)
}

// Inventory gives the documents of targets: {parameters, classes, applications, exports}.
type Inventory interface {
	TargetNames() []string
	// Document returns any target's document. An unknown name is an error.
	Document(target string) (value.Value, error)
	// Selected reports whether this run compiles that target.
	Selected(target string) bool
	// Topics returns one topic, or all by name if name is empty. The target must consume what it reads.
	Topics(name string) (value.Value, error)
	// IsInventory reports whether path names the project's inventory folder.
	IsInventory(path string) bool
}

// Files reads files and records it. A relative path starts at the project folder.
type Files interface {
	// ReadFile returns bytes that are shared and must not be changed.
	ReadFile(path string) ([]byte, error)
	// Stat follows links. Only the type and the permission bits of the result may be used.
	Stat(path string) (fs.FileInfo, error)
	// ReadDir is sorted by name. An entry's type shows whether it is a link.
	ReadDir(path string) ([]fs.DirEntry, error)
	// Glob returns the matches of Python's glob.glob, sorted, and spelled as in the pattern.
	Glob(pattern string) []string
	// Find returns SEARCH_PATH/name, not cleaned, for the first search path that has it. An absolute name stands for itself.
	Find(name string) (path string, ok bool)
	// EachMatch calls visit with each absolute match of the running step's input_paths, until it fails.
	EachMatch(visit func(path string) error) error
	// Depend records a file, or a folder and all below it, that another program reads.
	Depend(path string)
	// Display returns the name of a path for messages and positions.
	Display(path string) string
}

// Tags lets an input compute with refs. Output needs none of this: the host replaces its tags.
type Tags interface {
	// Reveal replaces the tags in text that this run reveals, and leaves the others.
	Reveal(ctx context.Context, text string) (string, error)
	// RevealEnv replaces the env tags in the keys and strings of v, if this run reveals them.
	RevealEnv(ctx context.Context, v value.Value) (value.Value, error)
	// DumpYAML writes documents for yaml_dump and the yaml filter.
	DumpYAML(documents ...value.Value) string
}

// ErrNotRun is what Programs returns in a run that only finds out what targets read.
var ErrNotRun = errors.New("other programs are not run")

// Programs runs other programs. A target that does so is compiled on every run.
type Programs interface {
	// Run is proc.Run, in the project folder unless the command names another.
	Run(ctx context.Context, command proc.Command) ([]byte, error)
	// Untracked says that the output depends on something that cannot be recorded, such as "the clock"
	// or "kadet". Call it before starting a program without Run, and again whenever that may have changed files.
	Untracked(what string) error
}

// Output takes the running step's files. Names are relative to its OutputDir and use slashes.
type Output interface {
	// WriteValues writes one file for each entry of a mapping, by the step's output_type and prune.
	WriteValues(ctx context.Context, files value.Value) error
	// WriteHelm writes the documents of one file that helm rendered, as output_type auto does.
	WriteHelm(ctx context.Context, name string, documents []value.Value) error
	// WriteKustomize writes one object as plain YAML. Tags that this run does not reveal stay as written.
	WriteKustomize(ctx context.Context, name string, object value.Value) error
	// WriteText writes text with its tags replaced.
	WriteText(ctx context.Context, name, text string, mode fs.FileMode) error
	// WriteRevealed writes text. Tags that this run does not reveal stay as written.
	WriteRevealed(ctx context.Context, name, text string) error
	// WriteBytes writes data unchanged.
	WriteBytes(name string, data []byte, mode fs.FileMode) error
	// Mkdir makes a folder, which is published even if it stays empty.
	Mkdir(name string) error
	// Remove deletes a match of EachMatch, with all below it.
	Remove(path string) error
}
