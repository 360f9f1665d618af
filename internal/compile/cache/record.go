// Package cache remembers, between runs, what each step of a target read and wrote.
//
// A record holds digests, names and warnings. Of output it holds only what a program gave and no later
// run could find in compiled/, and never a value of a ref. Any fault in reading or writing one only costs time.
package cache

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
)

// A Record says that a target's steps, given these answers, gave these outputs.
type Record struct {
	Build, Options files.Digest
	Search         files.Digest // the options that say where a step looks
	Document       files.Digest // if the target's is the same, so are its steps and all that they read of it

	Steps   []Step
	Outputs []Output

	Outline *Outline // in place of all that, in one record of a store
}

// A Step is what one step read and gave.
type Step struct {
	Key      files.Digest // its entry, and the target's settings that bear on it
	Always   string       // why it runs every time; such a step holds nothing else
	Costly   bool         // it ran a program
	Verbatim bool         // its files may hold tags that it did not compile
	Computes bool         // its code asked for the value of a ref, so with another value it may read something else

	Reads     []Read
	Facts     []Fact
	Warnings  []*diag.Diagnostic
	Env       []session.EnvValue
	Unmatched []stage.Unmatched
	Project   []Output // what it wrote into the project; each Name is an absolute path without links

	// Writes is set if the step can be skipped while others of its target run.
	Writes *Writes
}

// Writes is what stands in for a step: where its files are, and what it saw of earlier steps' files.
type Writes struct {
	Staged      []Read
	Published   []int // indexes of the Record's Outputs
	Unpublished []File
}

// A Read is a look at the file system, and its answer.
type Read struct {
	files.Read
	Digest files.Digest
}

// Sorted returns the reads in a fixed order.
func Sorted(answers map[files.Read]files.Digest) []Read {
	reads := make([]Read, 0, len(answers))
	for read, digest := range answers {
		reads = append(reads, Read{read, digest})
	}
	slices.SortFunc(reads, func(a, b Read) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Op, b.Op)) })
	return reads
}

// A Fact is anything else that was read, and what it was.
type Fact struct {
	Question
	Digest files.Digest
}

// An Output is a file or folder in compiled/.
type Output struct {
	Name   string // or, if it has a Label, its NameDigest
	Label  string
	Mode   fs.FileMode
	Size   int64
	Digest files.Digest
	stage.Secrecy
}

// OutputOf describes a file without the value of a ref that may be in its name.
func OutputOf(file stage.File) Output {
	o := Output{file.Name, file.Label, file.Mode, file.Size, file.Digest, file.Secrecy}
	if o.Label != "" {
		o.Name = NameDigest(o.Name)
	}
	return o
}

// Named returns the file that o describes.
func (o Output) Named(name string) stage.File {
	return stage.File{Name: name, Label: o.Label, Mode: o.Mode, Size: o.Size, Digest: o.Digest, Secrecy: o.Secrecy}
}

// A File is a file or folder that a step staged and that was not published: scratch, or changed by a later step.
type File struct {
	Name string // in the staging folder
	Mode fs.FileMode
	Data []byte
}
