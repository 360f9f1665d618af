// Package catalog finds the files of an inventory, parses them, and puts those of one target in merge order.
package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/inventory/reclass/merge"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
)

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

	links        []string // among the targets and classes
	destinations func() map[string]string
}

// Open reads reclass-config.yml and lists the targets and classes.
// If only the listing has faults, such as two files with one name, it returns a Catalog with the error.
func Open(o Options) (*Catalog, error) {
	folder, err := OpenFolder(o)
	if err != nil {
		return nil, err
	}
	c := &Catalog{Folder: folder}
	c.destinations = sync.OnceValue(c.followLinks)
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
	l := lister{Folder: c.Folder}
	sources, warnings, err := l.run(dir)
	c.warnings, c.links = append(c.warnings, warnings...), append(c.links, l.links...)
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
