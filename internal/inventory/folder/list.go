package folder

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
)

// A Source is one YAML file of the inventory.
type Source struct {
	Name string // of the target or class, if it is one

	folder   *listedFolder
	fileName string
}

type listedFolder struct {
	path   string
	prefix string // the path from the top folder, with a slash after each name
	parent *listedFolder
}

// Path returns the absolute path.
func (s *Source) Path() string { return s.folder.path + string(filepath.Separator) + s.fileName }

// Relative returns the path, with slashes, from the folder that was listed.
func (s *Source) Relative() string { return s.folder.prefix + s.fileName }

// Stem is Relative without the extension.
func (s *Source) Stem() string {
	stem, _ := cutExtension(s.Relative())
	return stem
}

func cutExtension(name string) (stem string, isYAML bool) {
	if stem, ok := strings.CutSuffix(name, ".yml"); ok {
		return stem, true
	}
	return strings.CutSuffix(name, ".yaml")
}

func isLeftover(name string) bool {
	return strings.HasPrefix(name, ".#") || strings.HasPrefix(name, "._")
}

// A Scope says which folders a listing enters.
type Scope uint8

// The scopes.
const (
	Visible    Scope = iota // not dot folders, CVS or SCCS
	Everywhere              // all of them
)

func (s Scope) skips(name string) bool {
	return s == Visible && (name[0] == '.' || name == "CVS" || name == "SCCS")
}

// A Listing is the YAML files below one folder.
type Listing struct {
	Sources  []*Source
	Warnings []*diag.Diagnostic
	Err      error // for the folders that cannot be read

	folders   []*listedFolder
	links     []string
	deadLinks []*diag.Diagnostic // which may have led to a folder
}

// SchemaNames are those of the JSON Schema for parameters, in the inventory folder itself. No listing has it.
func SchemaNames() []string { return []string{"schema.yml", "schema.yaml"} }

type lister struct {
	*Folder
	Listing
	scope Scope
}

// List returns the YAML files below the absolute dir, following links. A dir that does not exist has none.
func (f *Folder) List(dir string, scope Scope) Listing {
	l := lister{Folder: f, scope: scope}
	l.list(&listedFolder{path: dir})
	return l.Listing
}

func (l *lister) list(folder *listedFolder) {
	l.folders = append(l.folders, folder)
	entries, err := l.Files.ReadDir(folder.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.Err = errors.Join(l.Err, diag.Newf("cannot list %s: %w", l.Display(folder.path), files.Cause(err)))
	}
	for _, entry := range entries {
		name, isDir := entry.Name(), entry.IsDir()
		if isLeftover(name) {
			continue
		}
		if entry.Type()&fs.ModeSymlink != 0 {
			isDir = l.follow(folder, name)
		}
		switch _, isYAML := cutExtension(name); {
		case isDir && l.scope.skips(name):
		case isDir:
			l.list(&listedFolder{filepath.Join(folder.path, name), folder.prefix + name + "/", folder})
		case folder.path == l.Root && slices.Contains(SchemaNames(), name):
		case isYAML:
			l.Sources = append(l.Sources, &Source{folder: folder, fileName: name})
		default:
			l.warnOfCase(folder, name)
		}
	}
}

// follow reports whether a link leads to a folder to list. A dead one that is named like a
// YAML file counts as that, so that whoever needs it learns why it cannot be read.
func (l *lister) follow(folder *listedFolder, name string) bool {
	path := filepath.Join(folder.path, name)
	l.links = append(l.links, path)
	info, err := l.Files.Stat(path)
	if _, isYAML := cutExtension(name); err != nil && !isYAML && !l.scope.skips(name) {
		l.deadLinks = append(l.deadLinks, diag.Newf("cannot follow the link %s: %w", l.Display(path), files.Cause(err)).
			WithHint("restore what it leads to (a submodule may not be checked out), or remove the link"))
	}
	return err == nil && info.IsDir() && !l.leadsBack(folder, path)
}

// leadsBack reports whether the link leads to a folder that is being listed.
func (l *lister) leadsBack(folder *listedFolder, link string) bool {
	destination, err := l.Files.EvalSymlinks(link)
	for ; folder != nil && err == nil; folder = folder.parent {
		if actual, _ := l.Files.EvalSymlinks(folder.path); actual == destination {
			return true
		}
	}
	return false
}

func (l *lister) warnOfCase(folder *listedFolder, name string) {
	extension := filepath.Ext(name)
	if _, isYAML := cutExtension(strings.ToLower(extension)); isYAML {
		pos := diag.Pos{File: l.Display(filepath.Join(folder.path, name))}
		l.Warnings = append(l.Warnings, diag.Warningf(pos, "the file is skipped, because its extension is not in lower case").
			WithHint("rename it to "+strings.TrimSuffix(name, extension)+strings.ToLower(extension)))
	}
}
