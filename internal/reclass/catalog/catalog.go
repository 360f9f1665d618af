// Package catalog finds the files of an inventory, parses them, and puts those of one target in merge order.
package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/reclass/merge"
	"github.com/purser-dev/purser/internal/source"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// MaxFileBytes is the limit on one inventory file.
const MaxFileBytes = 32 << 20

// Files reads files by absolute path.
type Files interface {
	ReadFile(path string) ([]byte, error)
	Stat(path string) (fs.FileInfo, error)
	ReadDir(path string) ([]fs.DirEntry, error)
}

type osFiles struct{}

func (osFiles) ReadFile(path string) ([]byte, error)       { return os.ReadFile(path) }
func (osFiles) Stat(path string) (fs.FileInfo, error)      { return os.Stat(path) }
func (osFiles) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// Options says where an inventory is. The fields are those of inventory.Options.
type Options struct {
	Dir, Path                         string
	ComposeTargetName, ClassWildcards bool
	Files                             Files
}

// A Folder reads the files below an inventory folder, whatever their role.
type Folder struct {
	options Options
	root    string
}

// OpenFolder checks that the inventory folder exists. If it does not, the error wraps fs.ErrNotExist.
func OpenFolder(o Options) (*Folder, error) {
	var err error
	if o.Dir, err = filepath.Abs(o.Dir); err != nil {
		return nil, err
	}
	if o.Path == "" {
		o.Path = "inventory"
	}
	if o.Files == nil {
		o.Files = osFiles{}
	}
	f := &Folder{o, absolute(o.Dir, o.Path)}
	info, err := o.Files.Stat(f.root)
	if err == nil && !info.IsDir() {
		err = errors.New("it is a file")
	}
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "cannot open the inventory folder %s: %w", f.Display(f.root), cause(err)).WithHint(f.whereHint())
	}
	return f, nil
}

func (f *Folder) whereHint() string {
	for dir := f.options.Dir; dir != filepath.Dir(dir) && !filepath.IsAbs(f.options.Path); {
		dir = filepath.Dir(dir)
		if _, err := os.Stat(filepath.Join(dir, f.options.Path, "targets")); err == nil {
			return "run purser in " + dir + ", which has one"
		}
	}
	return "run purser in the project's folder, name another with --inventory-path, or start a project with purser init"
}

// Root returns the absolute path of the inventory folder.
func (f *Folder) Root() string { return f.root }

// Display returns the name of an absolute path for positions and messages.
func (f *Folder) Display(path string) string {
	if rel, ok := source.Below(f.options.Dir, path); ok {
		return filepath.ToSlash(rel)
	}
	return path
}

// ReadFile returns the bytes of the file at an absolute path, unless it is past the limit.
func (f *Folder) ReadFile(path string) ([]byte, error) {
	var data []byte
	info, err := f.options.Files.Stat(path)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case info.Size() > MaxFileBytes:
		return nil, diag.Errorf(diag.Pos{File: f.Display(path)}, "the file is larger than the limit of %d MiB", MaxFileBytes>>20).
			WithHint("split it into several classes, or read the data from the component that needs it")
	default:
		data, err = f.options.Files.ReadFile(path)
	}
	if err != nil {
		return nil, diag.Errorf(diag.Pos{File: f.Display(path)}, "cannot read the file: %w", cause(err))
	}
	return data, nil
}

// ReadYAML returns the file at an absolute path as it is written.
func (f *Folder) ReadYAML(path string) (document value.Value, warnings []*diag.Diagnostic, err error) {
	data, err := f.ReadFile(path)
	if err != nil {
		return value.Value{}, nil, err
	}
	document, err = codec.ReadYAML(data, codec.ReadOptions{File: f.Display(path), Warn: func(d *diag.Diagnostic) { warnings = append(warnings, d) }})
	return document, warnings, err
}

// cause drops the path from a file error, since the message around it has one.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// A Catalog is the index of an inventory. It is safe for concurrent use.
//
// It keeps each class once parsed, which is valid for as long as the files do not change: one run.
type Catalog struct {
	*Folder
	config
	targets, classes map[string]*Source
	targetNames      []string
	classNames       []string
	warnings         []*diag.Diagnostic
	pool             merge.Pool
}

// Open reads reclass-config.yml and lists the targets and classes.
// If only the listing has faults, such as two files with one name, it returns a Catalog with the error.
func Open(o Options) (*Catalog, error) {
	folder, err := OpenFolder(o)
	if err != nil {
		return nil, err
	}
	c := &Catalog{Folder: folder}
	if err := c.readConfig(); err != nil {
		return nil, err
	}
	var targetErr, classErr error
	c.targets, targetErr = c.index(c.targetsDir, "target", c.targetName)
	c.classes, classErr = c.index(c.classesDir, "class", className)
	c.targetNames, c.classNames = slices.Sorted(maps.Keys(c.targets)), slices.Sorted(maps.Keys(c.classes))
	if _, err := c.options.Files.Stat(c.targetsDir); errors.Is(err, fs.ErrNotExist) {
		targetErr = diag.Errorf(diag.Pos{}, "the inventory has no folder %s", c.Display(c.targetsDir)).
			WithHint(fmt.Sprintf("a target is a file such as %s/dev.yml", c.Display(c.targetsDir)))
	}
	return c, errors.Join(targetErr, classErr)
}

func (c *Catalog) index(dir, role string, nameOf func(stem string) string) (map[string]*Source, error) {
	sources, warnings, err := c.List(dir)
	c.warnings = append(c.warnings, warnings...)
	errs := []error{err}
	byName := make(map[string]*Source, len(sources))
	for _, s := range sources {
		s.Name = nameOf(s.stem())
		if other, taken := byName[s.Name]; taken {
			hint := "rename or remove one of them"
			if role == "target" && !c.composeNames && other.folder != s.folder {
				hint = "rename one, or make folders part of the name with --compose-target-name"
			}
			errs = append(errs, diag.Errorf(diag.Pos{File: c.Display(s.Path())}, "the %s %q is also defined by %s", role, s.Name, c.Display(other.Path())).WithHint(hint))
		}
		byName[s.Name] = s
	}
	return byName, errors.Join(errs...)
}

// targetName and className take a path with slashes and without its extension.
func (c *Catalog) targetName(stem string) string {
	if c.composeNames {
		return strings.ReplaceAll(stem, "/", ".")
	}
	return stem[strings.LastIndexByte(stem, '/')+1:]
}

func className(stem string) string {
	return strings.ReplaceAll(strings.TrimSuffix(stem, "/init"), "/", ".")
}

// Rules returns how this inventory merges.
func (c *Catalog) Rules() *merge.Rules { return &c.rules }

// NewResolver returns a Resolver for the files in plan. If ask is nil, a query is an error.
func (c *Catalog) NewResolver(plan *Plan, ask merge.Asker) *merge.Resolver {
	return c.pool.NewResolver(&c.rules, plan.Parameters, ask)
}

// Warnings returns what indexing found.
func (c *Catalog) Warnings() []*diag.Diagnostic { return c.warnings }

// TargetNames returns the sorted names. The slice is shared and must not be changed.
func (c *Catalog) TargetNames() []string { return c.targetNames }

// ClassesDir returns the absolute path of the folder of classes, which need not exist.
func (c *Catalog) ClassesDir() string { return c.classesDir }

// Targets returns the files of all targets, by name.
func (c *Catalog) Targets() []*Source { return inOrder(c.targetNames, c.targets) }

// Classes returns the files of all classes, by name.
func (c *Catalog) Classes() []*Source { return inOrder(c.classNames, c.classes) }

func inOrder(names []string, byName map[string]*Source) []*Source {
	sources := make([]*Source, len(names))
	for i, name := range names {
		sources[i] = byName[name]
	}
	return sources
}

func (c *Catalog) unknownTarget(name string) error {
	const listed = 12
	hint := suggest.Hint(name, c.targetNames)
	stem, _ := cutExtension(filepath.ToSlash(name))
	parts := strings.FieldsFunc(stem, func(r rune) bool { return r == '/' || r == '.' })
	for i := range parts {
		if meant := strings.Join(parts[i:], "."); c.targets[meant] != nil {
			hint = fmt.Sprintf("did you mean %q?", meant)
			break
		}
	}
	switch {
	case hint != "":
	case c.classes[name] != nil:
		hint = "that is a class; a target is a file in " + c.Display(c.targetsDir)
	case len(c.targetNames) == 0:
		hint = c.Display(c.targetsDir) + " holds no .yml or .yaml file"
	case len(c.targetNames) <= listed:
		hint = "the targets are " + strings.Join(c.targetNames, ", ")
	default:
		hint = "purser targets lists them"
	}
	return diag.Errorf(diag.Pos{}, "there is no target %q", name).WithHint(hint)
}
