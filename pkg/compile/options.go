// Package compile has the options and results of a compile, which a project.Project runs.
package compile

import "time"

// A Selection picks targets. The zero value picks all.
type Selection struct {
	Targets []string          // by name
	Labels  map[string]string // those that carry all of these
	// With Shards above zero, only part Shard of that many, counted from 1.
	Shard, Shards int
}

// Options are the flags of `purser compile`. The zero value is its defaults. Paths are relative to the project.
type Options struct {
	Selection

	SearchPaths   []string // "." and "lib" if nil
	OutputPath    string   // the folder that holds compiled/
	Jinja2Filters string   // lib/jinja2_filters.py, if it exists, when empty
	// PythonRequirements are lines of a pip requirements file, or names of such files. Fetch installs them.
	PythonRequirements []string

	Reveal      bool // write the values of all refs
	NoRevealEnv bool // leave env refs as tags, unless Reveal is set
	EmbedRefs   bool
	Generate    Generating

	KapitanQuoting bool   // quote only what Kapitan quotes
	Jsonnet        string // whose results it gives: go or cpp; if empty, cpp under KapitanQuoting and otherwise go
	Indent         int    // 2 if zero; JSON is not indented if it is negative
	MultilineStyle string // literal (also if empty), folded or double-quotes
	NullAsEmpty    bool

	Fetch Fetching

	Keep    []string // patterns of files in compiled/ that are never removed
	Consent bool     // write secrets even into files that git tracks

	Check       bool // change nothing, and report what a compile would change
	NoCache     bool
	Parallelism int // one for each CPU if zero

	// OnTarget and OnDownload report progress, one call at a time. Either may be nil. A total of zero is unknown.
	OnTarget   func(Progress)
	OnDownload func(source string, done, total int64)
}

// Fetching says which dependencies a compile fetches.
type Fetching uint8

// The choices of Fetching.
const (
	FetchMarked Fetching = iota // only those with force_fetch
	FetchLocked                 // --fetch: all, as purser.lock pins them
	FetchAfresh                 // --force-fetch: all are resolved again, and their files overwritten
)

// Generating says whether a compile creates the absent refs whose tags have a generator. If not, they are errors.
type Generating uint8

// The choices of Generating.
const (
	GenerateUnlessStrict Generating = iota // a project with StrictEnv is a deploy job, whose new password would be lost
	GenerateAlways
	GenerateNever
)

// Progress says that one more target is done.
type Progress struct {
	Target       string
	Reason       string // why it ran; empty if it was skipped
	StepsSkipped int    // of a target that ran
	Took         time.Duration
	Done, Total  int
}
