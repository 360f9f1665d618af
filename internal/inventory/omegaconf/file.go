package omegaconf

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec/schema"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/model"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/expr"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/tree"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A file is a parsed target or class. Targets share it, so it must not be changed.
type file struct {
	folder.File
	path       string
	name       string // of a class, by its path; empty for a target
	dir        string // from the folder of classes, with slashes
	includes   []include
	parameters tree.Term
	reads      []files.Read
}

// An include is one class that a file lists.
type include struct {
	entry   value.Value // as the target's document lists it
	written string      // which may be a pattern
	path    string      // absolute; empty if there is no such class
}

func (inv *Inventory) class(path string) *file {
	return inv.parsed.Value(path, func() *file { return inv.parse(path) })
}

func (inv *Inventory) parse(at string) *file {
	f := &file{File: *inv.Read(at), path: at, reads: []files.Read{{Op: files.OpContent, Path: at}}}
	if rel, isClass := files.Below(inv.Inside("classes"), at); isClass {
		rel = filepath.ToSlash(rel)
		f.name, f.dir = folder.ClassName(strings.TrimSuffix(rel, path.Ext(rel))), path.Dir(rel)
	}
	hasPattern := false
	for _, entry := range f.Classes {
		if inv.options.ClassWildcards && inv.classes().IsPattern(entry.Text()) && !strings.Contains(entry.Text(), expr.Open) {
			inv.expand(f, entry)
			hasPattern = true
		} else {
			inv.addInclude(f, entry, entry.Text())
		}
	}
	if hasPattern {
		seen := map[string]bool{}
		f.includes = slices.DeleteFunc(f.includes, func(inc include) (repeated bool) {
			repeated, seen[inc.entry.Text()] = seen[inc.entry.Text()], true
			return repeated
		})
	}
	var err error
	f.parameters, err = tree.Compile(f.Parameters)
	f.Err = errors.Join(f.Err, err)
	return f
}

func (inv *Inventory) expand(f *file, entry value.Value) {
	pattern := folder.Absolute(entry.Text(), f.name)
	f.reads = append(f.reads, inv.classes().Sought(pattern)...)
	matches := inv.classes().Match(pattern)
	if matches == nil && !inv.options.SkipMissingClasses {
		f.Err = errors.Join(f.Err, folder.NoMatch(entry))
	}
	for _, class := range matches {
		if class.Name != f.name {
			inv.addInclude(f, value.NewString(class.Name).WithPosOf(entry), entry.Text())
		}
	}
}

func (inv *Inventory) addInclude(f *file, entry value.Value, written string) {
	key := classKey{name: entry.Text()}
	isRelative := strings.HasPrefix(key.name, ".")
	if isRelative {
		key.dir = f.dir
	}
	found := inv.located.Value(key, func() location { return inv.locate(key) })
	f.reads = append(f.reads, found.tried...)
	if found.path != "" || !inv.options.SkipMissingClasses {
		f.includes = append(f.includes, include{entry, written, found.path})
	}
	if found.shortened && !isRelative {
		warning := diag.Warningf(entry.Pos(), "there is no class %q, so %s stands in for it", key.name, inv.Display(found.path))
		f.Warnings = append(f.Warnings, warning.WithHint("a name that is not found is tried without its first two parts; write the name of that class"))
	}
}

// A classKey is a name, and the folder below that of classes at which it starts.
type classKey struct{ dir, name string }

type location struct {
	path      string
	shortened bool // it is found only without the first two parts of its name
	tried     []files.Read
}

func (inv *Inventory) locate(key classKey) (found location) {
	parts := strings.Split(key.name, ".")
	whole, short := path.Join(parts...), path.Join(parts[min(2, len(parts)):]...)
	candidates := []string{whole + "/init.yml", whole + ".yml", whole + "/init.yaml", whole + ".yaml"}
	full := len(candidates)
	if short != "" {
		candidates = append(candidates, short+".yml", short+"/init.yml", short+".yaml", short+"/init.yaml")
	}
	for i, candidate := range candidates {
		at := filepath.Join(inv.Inside("classes"), key.dir, candidate)
		if found.tried = append(found.tried, files.Read{Op: files.OpStat, Path: at}); inv.IsFile(at) {
			found.path, found.shortened = at, i >= full
			break
		}
	}
	return found
}

func (inv *Inventory) unknownClass(f *file, inc include) error {
	name := inc.entry.Text()
	problem := diag.Errorf(inc.entry.Pos(), "there is no class %q", schema.Excerpt(name)).About(name)
	switch {
	case strings.Contains(name, expr.Open):
		return problem.WithHint("the omegaconf backend does not expand ${...} in a class name")
	case strings.HasPrefix(name, "."):
		name = strings.ReplaceAll(path.Join(f.dir, strings.TrimLeft(name, ".")), "/", ".")
		problem.Detail = fmt.Sprintf("leading dots, however many, stand for the folder of this file, so it is %s", name)
	}
	if class := inv.classes().Get(name); class != nil && inv.IsFile(class.Path()) {
		return problem.WithHint(fmt.Sprintf("each dot of a name stands for a folder, so rename %s", inv.Display(class.Path())))
	}
	return problem.WithHint(inv.classes().ClassHint(name, f.name, inv.targets, inv.options.ClassWildcards))
}

// Outline implements model.Backend.
func (inv *Inventory) Outline(source *folder.Source) model.Outline {
	f := inv.parse(source.Path())
	outline := model.Outline{File: &f.File}
	for _, inc := range f.includes {
		outline.Links = append(outline.Links, model.ClassLink{Entry: value.NewString(inc.written).WithPosOf(inc.entry), Path: inc.path})
	}
	return outline
}

// Syntax implements model.Backend.
func (inv *Inventory) Syntax() model.Syntax {
	return model.Syntax{Open: expr.Open, Delimiter: ".", Close: "}"}
}

// Expressions implements model.Backend.
func (inv *Inventory) Expressions(text string, at []string) (found []model.Expression) {
	parsed, err := expr.Parse(text)
	if err != nil {
		return nil // Outline has the error
	}
	parsed.Walk(func(e *expr.Node) {
		expression := model.Expression{Start: e.Start, End: e.Start + len(e.Written)}
		switch path, ok := namedPath(e); {
		case ok && path.Dots == 0:
			expression.Path = path.Keys
		case ok && path.Dots <= len(at):
			expression.Path = slices.Concat(at[:len(at)-path.Dots], path.Keys)
		}
		found = append(found, expression)
	})
	return found
}

// namedPath returns the path that a reference, or a call that takes one first, spells out.
func namedPath(e *expr.Node) (expr.Path, bool) {
	if e.Kind == expr.Reference {
		return e.Path, e.Parts == nil
	}
	takesPath := slices.Contains([]string{"oc.select", "oc.deprecated", "oc.dict.keys", "oc.dict.values", "relpath", "yaml"}, e.Name) ||
		e.Name == "default" && len(e.Args) > 1
	if !takesPath || len(e.Args) == 0 || e.Args[0].Value.Kind() != value.String {
		return expr.Path{}, false
	}
	return expr.ParsePath(e.Args[0].Value.Text()), true
}
