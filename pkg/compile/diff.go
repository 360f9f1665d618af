package compile

import (
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// DiffOptions are the flags of `purser diff`. The zero value compares all targets with the commit HEAD.
type DiffOptions struct {
	Options

	Revision   string // in git's syntax; HEAD if empty
	Against    string // a target of the work tree, which takes the place of the revision
	Parameters bool   // compare parameters, not output
}

// A Diff is how the selected targets differ from a revision, or from another target. It holds no secret.
type Diff struct {
	Commit  string `json:"commit,omitempty"`
	Against string `json:"against,omitempty"`

	// The targets, sorted. One whose secrets were only encrypted again has Differences, but has not changed.
	Changed []string `json:"changed"`
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	Failed  []string `json:"failed"` // they do not compile; one that fails only at the revision has changed

	Differences []Difference       `json:"differences"`
	Warnings    []*diag.Diagnostic `json:"-"`
}

// Equal reports whether nothing differs.
func (d *Diff) Equal() bool {
	return len(d.Differences)+len(d.Changed)+len(d.Added)+len(d.Removed)+len(d.Failed) == 0
}

// A Difference is one change, and all the targets that have it.
type Difference struct {
	Targets []string       `json:"targets"`
	Kind    DifferenceKind `json:"kind"`
	File    string         `json:"file,omitempty"`   // from the target's folder; empty if the targets have the object in different ones
	Object  string         `json:"object,omitempty"` // such as "Deployment web", with NAMESPACE/ before a name that occurs twice
	Path    string         `json:"path,omitempty"`   // such as spec.containers[web].image; empty for a whole object or file

	// Old and New are nil where there is no value to show, or Lines has it.
	Old    *value.Value `json:"old,omitempty"`
	New    *value.Value `json:"new,omitempty"`
	Lines  string       `json:"lines,omitempty"` // the hunks of a unified diff
	Note   string       `json:"note,omitempty"`  // what the values cannot say, such as that a secret was rotated
	Causes []Cause      `json:"causes,omitempty"`
}

// A DifferenceKind says what happened.
type DifferenceKind string

// The kinds.
const (
	Added       DifferenceKind = "added"
	Removed     DifferenceKind = "removed"
	Changed     DifferenceKind = "changed"
	Reencrypted DifferenceKind = "re-encrypted" // the secrets in it are known to have the same values
)

// A Cause is the line that set a parameter which led to a Difference.
type Cause struct {
	Parameter string `json:"parameter"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	Removed   bool   `json:"removed,omitempty"` // the parameter is gone, and the line is one of the other side
}
