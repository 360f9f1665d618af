package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
)

// An Index is the targets or the classes of an inventory. It must not be changed.
type Index struct {
	Listing
	Dir   string   // absolute; it need not exist
	Names []string // sorted
	// Clashes is for the names that two files have.
	Clashes error

	shown  string // Dir, for messages
	byName map[string]*Source
}

// Targets lists the targets below dir. A part of them that cannot be listed is an error,
// since a compile would take those targets for deleted.
func (f *Folder) Targets(dir string, scope Scope, composeNames bool) *Index {
	x := f.index(dir, scope, "target", func(stem string) string {
		if composeNames {
			return strings.ReplaceAll(stem, "/", ".")
		}
		return stem[strings.LastIndexByte(stem, '/')+1:]
	})
	x.Err = errors.Join(x.Err, diag.Join(x.deadLinks))
	if _, err := f.Files.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		x.Err = diag.Newf("the inventory has no folder %s", x.shown).WithHint(fmt.Sprintf("a target is a file such as %s/dev.yml", x.shown))
	}
	return x
}

// Classes lists the classes below dir.
func (f *Folder) Classes(dir string) *Index {
	x := f.index(dir, Visible, "class", ClassName)
	for _, link := range x.deadLinks {
		link.Severity = diag.Warning // a target that needs a class from there fails
		x.Warnings = append(x.Warnings, link)
	}
	return x
}

// ClassName takes a path from the folder of classes, with slashes and without its extension.
func ClassName(stem string) string {
	return strings.ReplaceAll(strings.TrimSuffix(stem, "/init"), "/", ".")
}

func (f *Folder) index(dir string, scope Scope, role string, nameOf func(stem string) string) *Index {
	x := &Index{Listing: f.List(dir, scope), Dir: dir, shown: f.Display(dir)}
	x.byName = make(map[string]*Source, len(x.Sources))
	var clashes []*diag.Diagnostic
	for _, s := range x.Sources {
		s.Name = nameOf(s.Stem())
		if other, taken := x.byName[s.Name]; taken {
			hint := "rename or remove one of them"
			if role == "target" && !strings.Contains(s.Name, ".") && other.folder != s.folder {
				hint = "rename one, or make folders part of the name with --compose-target-name"
			}
			pos := diag.Pos{File: f.Display(s.Path())}
			clashes = append(clashes, diag.Errorf(pos, "the %s %q is also defined by %s", role, s.Name, f.Display(other.Path())).WithHint(hint))
		}
		x.byName[s.Name] = s
	}
	x.Names, x.Clashes = slices.Sorted(maps.Keys(x.byName)), diag.Join(clashes)
	return x
}

// Get returns the file with that name, or nil.
func (x *Index) Get(name string) *Source { return x.byName[name] }

// Reads returns what a reader of every file in the index depends on.
func (x *Index) Reads() []files.Read {
	reads := x.listings("")
	for _, link := range x.links {
		reads = append(reads, files.Read{Op: files.OpContent, Path: link})
	}
	return reads
}

// listings returns the reads of the folders in which every name starts with prefix.
func (x *Index) listings(prefix string) (reads []files.Read) {
	for _, folder := range x.folders {
		if strings.HasPrefix(strings.ReplaceAll(folder.prefix, "/", "."), prefix) {
			reads = append(reads, files.Read{Op: files.OpList, Path: folder.path})
		}
	}
	return reads
}

// UnknownTarget is the error for a name that is not among the targets x.
func (x *Index) UnknownTarget(name string, classes *Index) error {
	const listed = 12
	hint := suggest.Hint(name, x.Names)
	stem, _ := cutExtension(filepath.ToSlash(name))
	parts := strings.FieldsFunc(stem, func(r rune) bool { return r == '/' || r == '.' })
	for i := range parts {
		if meant := strings.Join(parts[i:], "."); x.Get(meant) != nil {
			hint = fmt.Sprintf("did you mean %q?", meant)
			break
		}
	}
	switch {
	case hint != "":
	case classes.Get(name) != nil:
		hint = "that is a class; a target is a file in " + x.shown
	case len(x.Names) == 0:
		hint = x.shown + " holds no .yml or .yaml file"
	case len(x.Names) <= listed:
		hint = "the targets are " + strings.Join(x.Names, ", ")
	default:
		hint = "purser targets lists them"
	}
	return diag.Newf("there is no target %q", name).WithHint(hint)
}
