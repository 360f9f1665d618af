package refs

import "github.com/purser-dev/purser/pkg/diag"

// A Listing is the refs that targets use and the refs folder holds, by path.
type Listing struct {
	Entries  []Entry
	Warnings []*diag.Diagnostic
}

// Status says whether a ref is there, and whether it is needed.
type Status string

// The statuses.
const (
	Present    Status = "present"   // for an env ref: it has a value
	Missing    Status = "missing"   // a target uses it
	Mismatched Status = "mismatch"  // its file has a type that its tag cannot read
	Unused     Status = "unused"    // the folder holds it, and no target uses it
	Unchecked  Status = "unchecked" // only its store could tell, or a target that cannot be evaluated
)

// An Entry describes a ref. It never holds a value.
type Entry struct {
	Type      string   `json:"type"`
	Path      string   `json:"path"`
	Status    Status   `json:"status"`
	Targets   []string `json:"targets"`
	Generator bool     `json:"generator"`         // some tag would generate it
	Readers   []string `json:"readers,omitempty"` // who can open its file: "anyone", recipients, a key or a place in a store

	// For an env ref.
	Variable string `json:"variable,omitempty"`
	Source   string `json:"source,omitempty"` // environment, env-file, default or none
	EnvFile  string `json:"env_file,omitempty"`
}
