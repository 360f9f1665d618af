package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
)

// ErrOvertaken means that a file which a skipped target relied on changed during the run.
var ErrOvertaken = errors.New("compiled/ changed during the run")

// A Publication is the state that compiled/ must reach.
type Publication struct {
	Dir     string   // compiled/, absolute
	Folders []string // the parts of it to replace; "" is all of it
	Targets []string // the folders of the selected targets
	Aliased []string // those of them that are not named after their target
	Files   map[string]File
	// Unmatched are the inputs whose old output must not go.
	Unmatched []Unmatched
	// Withheld is output that only a compile of all targets publishes. Compare still looks at it.
	Withheld []File

	// Spared returns the folders of other targets. It is asked only before something would be removed,
	// or replaced in a folder that is or was aliased.
	Spared func() []string
	Keep   []string // patterns of further files that are never removed
	// Sources returns the absolute paths of the files that the run read. It is asked only if something changes.
	Sources func() []string

	Consent bool                // secrets may go into files that git tracks
	Hide    func(string) string // blanks out the values that the run revealed
	Ledger  string              // the file that remembers earlier publications; may be empty
}

// A Change is one difference between compiled/ and a Publication.
type Change struct {
	Name string
	Old  fs.FileInfo // nil if there is nothing yet
	New  *File       // nil if it goes
}

// A Report is what a publication did, or would do.
type Report struct {
	Files []FileChange
	Notes []*diag.Diagnostic
}

// A FileChange is a file that is new, different or gone.
type FileChange struct {
	Name    string // below compiled/, without the value of any ref
	Removed bool
	Diff    string // from Compare
}

// isFile reports whether a file, rather than only a folder, comes, goes or changes.
func (c Change) isFile() bool {
	return c.Old != nil && !c.Old.IsDir() || c.New != nil && !c.New.Mode.IsDir()
}

func (c Change) removesFile() bool { return c.isFile() && (c.New == nil || c.New.Mode.IsDir()) }

// A plan is the way from what compiled/ holds to a Publication.
type plan struct {
	Publication
	listing Listing
	ledger  *ledger
	covered folderSet

	changes  []Change        // sorted by name, so a folder comes before what it holds
	retained map[string]bool // what stays although it is no output, and the folders on the way to it
	ignores  []ignoreFile
	notes    []*diag.Diagnostic
}

func (p *plan) isEmpty() bool { return len(p.changes)+len(p.ignores) == 0 }

func (p Publication) plan(ctx context.Context) (*plan, error) {
	listing, err := List(p.Dir, p.Folders)
	if err != nil {
		return nil, err
	}
	pl := p.planFrom(listing)
	for _, name := range pl.stale() {
		pl.changes = append(pl.changes, Change{Name: name, Old: listing[name]})
	}
	for name, file := range p.Files {
		if err := pl.want(name, file); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(pl.changes, func(a, b Change) int { return strings.Compare(a.Name, b.Name) })
	if err := cmp.Or(pl.checkSources(), pl.checkShared(), pl.checkUnmatched()); err != nil {
		return nil, err
	}
	pl.noteLinks()
	return pl, pl.guardSecrets(ctx)
}

func (p Publication) planFrom(listing Listing) *plan {
	return &plan{Publication: p, listing: listing, ledger: p.readLedger(), covered: setOf(p.Folders), retained: map[string]bool{}}
}

// Stale returns the names of the files and folders that publishing p would remove.
func (p Publication) Stale() []string {
	listing, _ := List(p.Dir, p.Folders) // publishing reports a failure
	return p.planFrom(listing).stale()
}

func (p *plan) want(name string, file File) error {
	old := p.listing[name]
	if old == nil && p.retained[path.Dir(name)] && p.keeps(path.Dir(name)) { // a precious folder is not listed
		old, _ = os.Lstat(p.path(name))
	}
	switch {
	case holds(p.Dir, old, file):
		return nil
	case file.kept != nil && !file.Mode.IsDir():
		return ErrOvertaken
	case old == nil:
	case !old.IsDir() && !p.covered.holds(name):
		return fmt.Errorf("%s/%s is not a folder, and does not belong to the selected targets", Compiled, file.Shown())
	case files.IsState(old.Name()) && !old.IsDir():
		return diag.Newf("cannot write %s/%s: that would replace Terraform's state", Compiled, file.Shown()).
			WithHint("take the state file out of the step's inputs; to replace it on purpose, move it away first")
	case old.IsDir() && p.retained[name], !old.IsDir() && file.Mode.IsDir() && p.keeps(name):
		return diag.Newf("cannot write %s/%s: something that is never removed is in its place", Compiled, file.Shown()).
			WithHint("move that away, or give the output another name")
	}
	changed := file
	p.changes = append(p.changes, Change{name, old, &changed})
	return nil
}

func (p *plan) path(name string) string { return filepath.Join(p.Dir, name) }

// stale returns what must go, and notes what is retained.
func (p *plan) stale() []string {
	var names []string
	for name, info := range p.listing {
		_, wanted := p.Files[name]
		switch {
		case wanted && info.IsDir() && files.IsPrecious(info.Name()):
			p.retainWanted(name)
		case wanted || !p.covered.holds(name):
		case p.keeps(name) || p.isIgnoreFile(name):
			p.retain(name)
		default:
			names = append(names, name)
		}
	}
	p.spareOtherTargets(names)
	p.spareForeign(names)
	return slices.DeleteFunc(names, func(name string) bool { return p.retained[name] })
}

func (p *plan) retain(name string) {
	for ; name != "." && !p.retained[name]; name = path.Dir(name) {
		p.retained[name] = true
	}
}

// retainWanted handles a precious folder that is also output: what else it holds is unknown, and stays.
func (p *plan) retainWanted(folder string) {
	for name, file := range p.Files {
		if file.Mode.IsDir() && Within(name, folder) {
			p.retain(name)
		}
	}
}

// spareOtherTargets retains what belongs to a target that is not selected. The innermost folder decides.
func (p *plan) spareOtherTargets(stale []string) {
	if p.Spared == nil || len(stale) == 0 {
		return
	}
	others := setOf(p.Spared())
	for _, name := range stale {
		for dir := name; dir != "." && (others[dir] || !p.covered[dir]); dir = path.Dir(dir) {
			if others[dir] {
				p.retain(name)
				break
			}
		}
	}
}

// spareForeign retains, if compiled/ is a link, what purser cannot tell that it wrote: the folder may have other uses.
func (p *plan) spareForeign(stale []string) {
	if len(stale) == 0 || !isLink(p.Dir) {
		return
	}
	own, foreign := setOf(slices.Concat(p.Targets, p.ledger.Targets)), map[string]bool{}
	for _, name := range stale {
		if !own.holds(name) && !p.listing[name].IsDir() {
			p.retain(name)
			top, _, _ := strings.Cut(name, "/")
			foreign[Compiled+"/"+p.shown(top)] = true
		}
	}
	if len(foreign) > 0 {
		p.notes = append(p.notes, diag.Notef(diag.Pos{}, "%s/ is a link, so files outside the targets' folders are left alone", Compiled).
			WithDetail(ListOf(slices.Sorted(maps.Keys(foreign)))).
			WithHint("delete them yourself, or list them under compile.keep in .kapitan"))
	}
}

// noteLinks names the links to folders that go, since somebody made them on purpose.
func (p *plan) noteLinks() {
	for _, c := range p.changes {
		if c.Old == nil || c.Old.Mode()&fs.ModeSymlink == 0 || c.New == nil || !c.New.Mode.IsDir() {
			continue
		}
		target, _ := os.Readlink(p.path(c.Name))
		warning := diag.Warningf(diag.Pos{}, "the link %s/%s is replaced by a folder, and %s is left as it is", Compiled, c.New.Shown(), target).
			WithHint("to write somewhere else, link compiled/ itself or use --output-path")
		warning.Urgent = true
		p.notes = append(p.notes, warning)
	}
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// A folderSet holds names below compiled/. "" is compiled/ itself.
type folderSet map[string]bool

func setOf(folders []string) folderSet {
	set := make(folderSet, len(folders))
	for _, folder := range folders {
		set[folder] = true
	}
	return set
}

// holds reports whether name is one of the folders, or lies below one.
func (s folderSet) holds(name string) bool {
	for !s[""] && !s[name] {
		slash := strings.LastIndexByte(name, '/')
		if slash < 0 {
			return false
		}
		name = name[:slash]
	}
	return true
}

// ListOf puts one name on a line, up to a screenful.
func ListOf(names []string) string {
	const most = 20
	if len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(names, "\n")
}
