package catalog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/diag"
)

// A Source is one YAML file of the inventory.
type Source struct {
	Name string // of the target or class

	folder   *listedFolder
	fileName string

	once sync.Once
	file *File // kept for classes only
}

type listedFolder struct {
	path   string
	prefix string // the path from the top folder, with a slash after each name
	parent *listedFolder
}

// Path returns the absolute path.
func (s *Source) Path() string { return s.folder.path + string(os.PathSeparator) + s.fileName }

// Relative returns the path, with slashes, from the folder that was listed.
func (s *Source) Relative() string { return s.folder.prefix + s.fileName }

func (s *Source) stem() string {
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

func isSkippedFolder(name string) bool { return name[0] == '.' || name == "CVS" || name == "SCCS" }

type lister struct {
	*Folder
	everywhere bool // no folder is skipped for its name
	sources    []*Source
	links      []string
	warnings   []*diag.Diagnostic
	errs       []error
}

// List returns the YAML files below the absolute dir, following links. A dir that does not exist has none.
func (f *Folder) List(dir string) ([]*Source, []*diag.Diagnostic, error) {
	return (&lister{Folder: f}).run(dir)
}

// ListAll is List for the whole inventory folder, with the folders that hold no targets or classes, such as dot folders.
func (f *Folder) ListAll() ([]*Source, []*diag.Diagnostic, error) {
	return (&lister{Folder: f, everywhere: true}).run(f.root)
}

func (l *lister) run(dir string) ([]*Source, []*diag.Diagnostic, error) {
	l.list(&listedFolder{path: dir})
	return l.sources, l.warnings, errors.Join(l.errs...)
}

func (l *lister) list(folder *listedFolder) {
	entries, err := l.options.Files.ReadDir(folder.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.errs = append(l.errs, diag.Errorf(diag.Pos{}, "cannot list %s: %w", l.Display(folder.path), files.Cause(err)))
	}
	for _, entry := range entries {
		name, isDir, isLink := entry.Name(), entry.IsDir(), entry.Type()&fs.ModeSymlink != 0
		if isLeftover(name) {
			continue
		}
		if isLink {
			// A broken link counts as a file, so that whoever needs it learns why it cannot be read.
			path := filepath.Join(folder.path, name)
			info, err := l.options.Files.Stat(path)
			if isDir = err == nil && info.IsDir(); isDir && l.isAbove(folder, info) {
				continue
			}
			l.links = append(l.links, path)
		}
		switch _, isYAML := cutExtension(name); {
		case isDir && !l.everywhere && isSkippedFolder(name):
		case isDir:
			l.list(&listedFolder{filepath.Join(folder.path, name), folder.prefix + name + "/", folder})
		case isYAML:
			l.sources = append(l.sources, &Source{folder: folder, fileName: name})
		default:
			l.warnOfCase(folder, name)
		}
	}
}

// isAbove reports whether a link leads back to a folder that is being listed.
func (l *lister) isAbove(folder *listedFolder, destination fs.FileInfo) bool {
	for ; folder != nil; folder = folder.parent {
		if info, err := l.options.Files.Stat(folder.path); err == nil && os.SameFile(info, destination) {
			return true
		}
	}
	return false
}

func (l *lister) warnOfCase(folder *listedFolder, name string) {
	extension := filepath.Ext(name)
	if _, isYAML := cutExtension(strings.ToLower(extension)); isYAML {
		pos := diag.Pos{File: l.Display(filepath.Join(folder.path, name))}
		l.warnings = append(l.warnings, diag.Warningf(pos, "the file is skipped, because its extension is not in lower case").
			WithHint("rename it to "+strings.TrimSuffix(name, extension)+strings.ToLower(extension)))
	}
}
