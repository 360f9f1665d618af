package input

import (
	"context"
	"errors"

	"github.com/purser-dev/purser/internal/proc"
)

// ErrNotRun is what Programs returns in a run that only finds out what targets read. An input passes it on.
var ErrNotRun = errors.New("the program is not run")

// Programs is for steps whose work is done by another program, which reads files behind the Host's back.
type Programs interface {
	// Run runs a program to its end, in the project folder unless the command names another.
	// Equal programs with declared reads run once, however many targets ask.
	Run(ctx context.Context, program Program) (Result, error)
	// Locate returns the absolute path at which a program finds this run's version of a file or folder.
	Locate(path string) string
	// IsOnDisk reports whether a program that opens path itself finds this run's version of all that is at or below it.
	IsOnDisk(path string) bool
	// HasPending reports whether steps see files in the project that are not written there: in a check, or secret ones.
	HasPending() bool
	// Depend records what a program reads or has read.
	Depend(reads ...Read)
}

// Untracked makes the step run every time, because it depends on something that cannot be recorded, such as
// "the clock" or "a child process". Call it before that happens, and again if it may have changed files.
func Untracked(host Host, what string) error {
	host.Depend(Read{Kind: Unknown, Name: what})
	if host.Settings().Mode == Survey {
		return ErrNotRun
	}
	return nil
}

// A Program is one run of another program.
type Program struct {
	proc.Command
	// Reads are all that decides its result besides the command and Given. If there is none, or one is Unknown, it always runs.
	Reads []Read
	// Version are the arguments that make it print its version. They are used if the program's file may be a wrapper.
	Version []string
	// Given are files for it to read, by their names in Settings.ScratchDir. A name that ends in a slash is a folder.
	Given []File
	// Collect is the folder in Settings.ScratchDir that it fills, if any.
	Collect string
}

// A Result is what a Program gave. It is shared and must not be changed.
type Result struct {
	Stdout []byte
	Files  []File // those below Collect, sorted
}

// A File is the content of a file. Its name has slashes.
type File struct {
	Name string
	Data []byte
	// For Given only.
	Executable bool
	Link       string // if it is a link, the name that it leads to
}

// A Read is one thing that a program depends on. A path is absolute or starts at the project
// folder, and is the one that the program uses: Locate is not applied to it.
type Read struct {
	Kind ReadKind
	Name string
}

// ReadKind says what a Read's Name is, and what about it matters.
type ReadKind uint8

// The kinds of Read.
const (
	Content   ReadKind = iota // a file's bytes, or that it is missing
	Existence                 // whether a path exists, its type and its permissions
	Size                      // as Existence, and a file's size
	Link                      // where a path leads if it is a link
	Listing                   // the names and types in a folder
	Matches                   // the paths that a glob pattern matches
	Below                     // a file's bytes, or a folder and all below it
	Installed                 // a file or folder of an installed program, by its size and time; checked once a run
	Variable                  // an environment variable of purser's own; a final * stands for any ending
	Volatile                  // no read: the result may differ from run to run; Name says why, as in "a chart that calls now"
	Unknown                   // something that cannot be recorded; Name says what, as in "a remote base"
)
