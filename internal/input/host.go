package input

import (
	"context"
	"io/fs"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A Host answers an input's questions, and records them for the running step. It is not safe for concurrent use.
type Host interface {
	Settings() Settings
	Files
	Inventory
	Tags
	Programs
	Renderer
	// Warn reports a warning or a note.
	Warn(*diag.Diagnostic)
}

// Files reads files. A relative path starts at the project folder, and compiled/… is this run's output.
type Files interface {
	// ReadFile returns bytes that are shared and must not be changed.
	ReadFile(path string) ([]byte, error)
	// Stat follows links. Only the type and the permission bits of the result may be used.
	Stat(path string) (fs.FileInfo, error)
	// ReadDir is sorted by name. An entry's type shows whether it is a link.
	ReadDir(path string) ([]fs.DirEntry, error)
	// Glob returns the matches of Python's glob.glob, sorted, and spelled as in the pattern.
	Glob(pattern string) []string
	// Display returns the name of a path for messages and positions.
	Display(path string) string
}

// Inventory gives the documents of targets: {parameters, classes, applications, exports}.
type Inventory interface {
	// TargetNames records nothing. Call look with each name that code tests or reads, or with "" if it goes through them.
	TargetNames() (names []string, look func(name string))
	// Selected reports whether this run compiles that target.
	Selected(target string) bool
	// Document returns any target's document. An unknown name is an error.
	Document(target string) (value.Value, error)
	// Topics returns one topic, or all by name if name is empty. The target must consume what it reads.
	Topics(name string) (value.Value, error)
}

// Tags lets an input compute with refs. Output needs none of this: its tags are replaced when it is written.
type Tags interface {
	// Reveal replaces the tags in the keys and strings of v that are in scope. All that the step writes is then as secret as they are.
	Reveal(ctx context.Context, v value.Value, scope Scope) (value.Value, error)
	// Resolve returns the tags of a string that are in scope, for an input that can tell which files their values reach.
	// It says so in TreeOptions.Sources, or by Computed. A tag whose ref is missing is left out.
	Resolve(ctx context.Context, text value.Value, scope Scope) ([]Ref, error)
	// Computed makes all that the step writes as secret as those values are.
	Computed(ctx context.Context, sources []Source) error
	// DumpYAML writes documents for yaml_dump and the yaml filter.
	DumpYAML(ctx context.Context, documents ...value.Value) string
	// Checksum returns a tag that reveals as hex digits, as many as digest has, which follow the values of those tags too.
	Checksum(digest string, tags []string) string
}

// A Ref is a tag in a string, and what it stands for.
type Ref struct {
	Start, End int
	Name       string // for messages
	Text       string // the value or, if that is hidden, the compiled tag
	Env        bool
	Secret     bool // the value is secret wherever it is written
	Hidden     bool
	Changes    bool // the compiled tag changes when the hidden value does
}

// A Source is a tag, as it is written, whose value went into a result.
type Source struct {
	Tag      string
	InSecret bool // the result is a Kubernetes Secret
}

// Scope says which tags an input asks for.
type Scope uint8

const (
	// AnyRef is all that the run reveals, in a string for code that can go on to read anything.
	AnyRef Scope = iota
	// EnvRefs is the env tags among them, in data for a Program.
	EnvRefs
	// EveryTag adds plain refs and hidden ones. It is for Resolve alone.
	EveryTag
)
