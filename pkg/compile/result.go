package compile

import (
	"github.com/purser-dev/purser/internal/source"
	"github.com/purser-dev/purser/pkg/diag"
)

// A Result is what a compile did. After a failure it still holds the warnings, and Changed works.
type Result struct {
	Targets     []string // the selected ones, sorted
	Skipped     []string // those of them for which nothing had changed
	Changes     []Change // the files that changed, or under Check would change, sorted
	MissingRefs []string // under Check, the refs that a compile would generate
	Warnings    []*diag.Diagnostic

	dir   string
	reads map[source.Read]source.Digest
}

// A Change is a file that is new, different or gone.
type Change struct {
	Path string // below compiled/, with slashes
	Diff string // under Check: a unified diff, or a sentence if the content must not be shown
}

// Changed looks again at everything that the compile read, and names something that differs now.
func (r *Result) Changed() (path string, changed bool) {
	now := source.NewTree(r.dir)
	for read, digest := range r.reads {
		if now.Current(read) != digest {
			return now.Display(read.Path), true
		}
	}
	return "", false
}
