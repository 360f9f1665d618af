package compile

import (
	"github.com/purser-dev/purser/internal/files"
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
	reads map[files.Read]files.Digest
	seen  map[files.Read]files.Digest // the answers that the last call of Changed got
}

// A Change is a file that is new, different or gone.
type Change struct {
	Path string // below compiled/, with slashes
	Diff string // under Check: a unified diff, or a sentence if the content must not be shown
}

// Changed looks again at everything that the compile read, and names something that differs now.
//
// previous is the result whose change led to this compile, or nil. It shows which differences are
// the compile's own doing, such as a file that one step makes, another reads and a third removes.
func (r *Result) Changed(previous *Result) (path string, changed bool) {
	var before map[files.Read]files.Digest
	if previous != nil && r.seen == nil {
		before = previous.seen
	}
	tree := files.NewTree(r.dir)
	r.seen = make(map[files.Read]files.Digest, len(r.reads))
	for read, digest := range r.reads {
		now := tree.Current(read)
		r.seen[read] = now
		if earlier, known := before[read]; known && earlier == now {
			r.reads[read] = now
		} else if now != digest {
			path, changed = tree.Display(read.Path), true
		}
	}
	return path, changed
}
