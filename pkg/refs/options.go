package refs

import (
	"io"

	"github.com/purser-dev/purser/pkg/diag"
)

// An Input is what Reader gives or, if that is nil, the file at Path. A relative path starts at the project folder.
type Input struct {
	Path   string
	Reader io.Reader
}

// String names the input for a message.
func (in Input) String() string {
	if in.Reader != nil && in.Path == "" {
		return "standard input"
	}
	return in.Path
}

// RevealOptions are the flags of `purser refs --reveal -f`.
type RevealOptions struct {
	Input          Input  // its Path may be a folder
	ApplyOrder     bool   // give one YAML stream, with namespaces and CRDs before what needs them
	OutputPath     string // write the files into this folder, and return no Data
	KapitanQuoting bool
}

// Revealed is the result of revealing. After a failure it only holds the warnings.
type Revealed struct {
	Data     []byte
	Files    []string // those written below OutputPath, with slashes
	Warnings []*diag.Diagnostic
}

// Evaluation says how targets are evaluated to find their tags. What is zero is as `purser compile` has it.
type Evaluation struct {
	SearchPaths   []string
	OutputPath    string
	Jinja2Filters string
}

// WriteOptions are the flags of `purser refs --write`.
type WriteOptions struct {
	Ref    string // TYPE:PATH
	Value  Input  // if zero, the ref points at a value that its store already holds
	Base64 bool   // store the value's base64 text
	Binary bool   // the value need not be UTF-8
	Target string // whose settings apply; may be empty
	Keys   Keys
	Force  bool // an empty value may replace a ref
	DryRun bool
}

// UpdateOptions are the flags of `purser refs --update`.
type UpdateOptions struct {
	Evaluation
	Ref    string // TYPE:PATH, with the type that it is to have
	Target string // whose settings apply. With neither this nor Keys, those of the targets that use the ref do
	Keys   Keys
	DryRun bool
}

// UpdateTargetsOptions are the flags of `purser refs --update-targets`.
type UpdateTargetsOptions struct {
	Evaluation
	Force  bool // also encrypt again the refs that match their targets' settings
	DryRun bool
}

// RotateOptions are the flags of `purser refs --rotate`.
type RotateOptions struct {
	Evaluation
	Paths  []string
	Target string // whose generators and settings apply where targets disagree; may be empty
	DryRun bool
}

// PruneOptions are the flags of `purser refs --prune`.
type PruneOptions struct {
	Evaluation
	Force  bool // for a target with a step that only a compile may run, trust the tags in its published output
	DryRun bool
}

// ListOptions are the flags of `purser refs --list`.
type ListOptions struct {
	Evaluation
	Target string // only the refs that it uses; all if empty
}
