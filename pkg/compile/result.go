package compile

import (
	"io/fs"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// A Result is what a compile did. After a failure it still holds the warnings.
type Result struct {
	Targets     []string      // the selected ones, sorted
	Skipped     []string      // those of them for which nothing had changed
	Changes     []Change      // the files that changed, or under Check would change, sorted
	MissingRefs []string      // under Check, the refs that a compile would generate
	NewRefs     []refs.Change // the refs that it generated, which stay after a failure too
	Warnings    []*diag.Diagnostic
}

// A Change is a file that is new, different or gone.
type Change struct {
	Path    string // below compiled/, with slashes; a ref's value in it is shown as its tag
	Removed bool
	Diff    string // under Check: a unified diff, or a sentence if the content must not be shown
}

// A File is one file of a render.
type File struct {
	Target string
	Path   string // below compiled/, with slashes
	Mode   fs.FileMode
	Data   []byte
	Secret bool // it holds a secret, so a compile would keep it from other users and out of git
}
