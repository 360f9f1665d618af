// Package reftypes is the ref types of a project by name: the four that need no key, and those that are registered.
package reftypes

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// A Type is what serves the tags of one name. It has a Backend or a Getter, unless its Source is Mounted.
type Type struct {
	Name    string
	Backend refs.Backend
	Getter  refs.Getter
	refs.Traits
}

// An ID identifies a ref. All types with ref files share one folder, so only the others have a Store.
type ID struct{ Store, Path string }

// ID returns that of the type's ref at a path.
func (t Type) ID(refPath string) ID {
	switch {
	case t.Backend != nil:
		return ID{"", path.Clean(refPath)}
	case t.FreePaths:
		return ID{t.Name, refPath}
	}
	return ID{t.Name, path.Clean(refPath)}
}

// Compare orders by path.
func (a ID) Compare(b ID) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Store, b.Store))
}

// A Registry maps names to types. Fill it before it is used.
type Registry struct {
	types    map[string]Type
	fallback func(name string) (refs.Keeper, bool)
}

// New returns a registry with the types plain, base64, env and file.
func New() *Registry { return &Registry{types: basicTypes()} }

// Register implements refs.Registry.
func (r *Registry) Register(name string, b refs.Backend) error {
	t := Type{Name: name, Backend: b}
	if d, ok := b.(refs.Describer); ok {
		t.Traits = d.Traits()
	}
	return r.add(t)
}

// RegisterKeeper implements refs.Registry.
func (r *Registry) RegisterKeeper(name string, g refs.Getter) error { return r.add(kept(name, g)) }

func kept(name string, g refs.Getter) Type {
	t := Type{Name: name, Getter: g}
	if d, ok := g.(refs.Describer); ok {
		t.Traits = d.Traits()
	}
	return t
}

// SetFallback sets the function that is asked, once a run, for a type that is not registered.
// Such a type has only the spelling with braces.
func (r *Registry) SetFallback(find func(name string) (refs.Keeper, bool)) { r.fallback = find }

func (r *Registry) add(t Type) error {
	switch _, taken := r.types[t.Name]; {
	case !isTypeName(t.Name):
		return fmt.Errorf("cannot register the ref type %q: a name is letters, digits and _", t.Name)
	case taken:
		return fmt.Errorf("the ref type %q is already registered", t.Name)
	case t.Backend == nil && t.Getter == nil:
		return fmt.Errorf("cannot register nil as the ref type %q", t.Name)
	}
	r.types[t.Name] = t
	return nil
}

func isTypeName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}

// Types returns the registered types, by name.
func (r *Registry) Types() []Type {
	return slices.SortedFunc(maps.Values(r.types), func(a, b Type) int { return strings.Compare(a.Name, b.Name) })
}

// Forget implements refs.Registry.
func (r *Registry) Forget() {
	for _, t := range r.types {
		if f, ok := t.Backend.(refs.Forgetter); ok {
			f.Forget()
		}
		if f, ok := t.Getter.(refs.Forgetter); ok {
			f.Forget()
		}
	}
}

// Lookup returns the type that is registered under name.
func (r *Registry) Lookup(name string) (Type, bool) {
	t, ok := r.types[name]
	return t, ok
}

// Find is Lookup that also asks the fallback, and whose error suggests a name.
func (r *Registry) Find(name string) (Type, error) {
	if t, ok := r.types[name]; ok {
		return t, nil
	}
	if r.fallback != nil && isTypeName(name) {
		if k, ok := r.fallback(name); ok {
			return kept(name, k), nil
		}
	}
	names := slices.Sorted(maps.Keys(r.types))
	hint := suggest.Hint(name, names)
	if hint == "" {
		hint = "the types are " + strings.Join(names, ", ")
		if r.fallback != nil {
			hint += "; for a plugin, put the program purser-ref-" + name + " on PATH"
		}
	}
	return Type{}, diag.Newf("unknown ref type %q", name).WithHint(hint)
}

// Points reports whether a ref file of the type only says where in a store the value is.
func (t Type) Points() bool {
	_, points := t.Backend.(refs.Adopter)
	return points
}
