package refs

import "github.com/purser-dev/purser/pkg/diag"

// An Action is what was done to a ref.
type Action string

// The actions.
const (
	Generated   Action = "generated"   // it was absent, and its tag's functions made it
	Adopted     Action = "adopted"     // its new file points at a value that a store already held
	Written     Action = "written"     // it was absent
	Replaced    Action = "replaced"    // by a value that the user gave
	Rotated     Action = "rotated"     // its generator made a new value
	Renewed     Action = "renewed"     // it was derived again from its source
	Reencrypted Action = "reencrypted" // it has its old value and type
	Converted   Action = "converted"   // it has its old value and another type
	Deleted     Action = "deleted"
)

// A Change is one ref that was changed or, in a dry run, would be. It never holds a value.
type Change struct {
	Action     Action
	Type, Path string
	Reason     string // may be empty
}

// A Report is what a call that changes or checks refs has done. It is returned with an error too.
type Report struct {
	Changes  []Change
	Checked  int // the refs whose settings were compared with a target's
	Warnings []*diag.Diagnostic
}
