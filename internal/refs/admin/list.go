package admin

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/refs/envref"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/refgen"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/value"
)

// The statuses of an Entry.
const (
	present   = "present"
	missing   = "missing"
	unused    = "unused"    // the folder holds it, and no target's parameters name it
	unchecked = "unchecked" // only a plugin could tell
)

// An Entry describes a ref. It never holds a value.
type Entry struct {
	Type      string   `json:"type"`
	Path      string   `json:"path"`
	Status    string   `json:"status"`
	Targets   []string `json:"targets"`
	Generator bool     `json:"generator"` // some tag would generate it

	// For an env ref.
	Variable string `json:"variable,omitempty"`
	Source   string `json:"source,omitempty"` // environment, env-file, default or none
	EnvFile  string `json:"env_file,omitempty"`
}

// A mention is a ref that a target's parameters name.
type mention struct {
	typ, path string
	generator bool
	source    bool // of a reveal function, so the file's type wins
}

// List returns the refs that the inventory names and the refs folder holds, by path.
// With a target, it returns only those which that target names.
func (a Admin) List(target string) ([]Entry, error) {
	entries, err := a.named(target)
	if err != nil {
		return nil, err
	}
	if target == "" {
		if entries, err = a.withUnused(entries); err != nil {
			return nil, err
		}
	}
	environment := sync.OnceValues(a.environment)
	for i := range entries {
		if entries[i].Type != "env" {
			continue
		}
		env, err := environment()
		if err != nil {
			return nil, err
		}
		a.describeEnv(&entries[i], env)
	}
	slices.SortFunc(entries, func(x, y Entry) int { return cmp.Or(cmp.Compare(x.Path, y.Path), cmp.Compare(x.Type, y.Type)) })
	return entries, nil
}

func (a Admin) named(target string) ([]Entry, error) {
	inv, err := a.Inventory()
	if err != nil {
		return nil, err
	}
	names := inv.Names()
	if target != "" {
		names = []string{target}
	}
	scanner := session.NewStore(a.Refs).NewSession(value.Value{}, nil)
	mentions := make([][]mention, len(names))
	err = eachTarget(inv, names, func(i int, target *inventory.Target) {
		found := map[mention]bool{}
		collect(scanner, target.Document.Get("parameters"), found)
		mentions[i] = slices.Collect(maps.Keys(found))
	})
	var entries []Entry
	index := map[[2]string]int{}
	for i, name := range names {
		for _, m := range mentions[i] {
			key := [2]string{a.typeOf(m), m.path}
			if _, ok := index[key]; !ok {
				index[key] = len(entries)
				entries = append(entries, Entry{Type: key[0], Path: m.path, Status: a.status(key[0], m.path)})
			}
			entry := &entries[index[key]]
			entry.Generator = entry.Generator || m.generator
			if n := len(entry.Targets); n == 0 || entry.Targets[n-1] != name {
				entry.Targets = append(entry.Targets, name)
			}
		}
	}
	return entries, err
}

func collect(scanner *session.Session, v value.Value, found map[mention]bool) {
	for _, item := range v.Items() {
		collect(scanner, item, found)
	}
	for _, entry := range v.Entries() {
		collect(scanner, entry.Key, found)
		collect(scanner, entry.Value, found)
	}
	for _, tag := range scanner.Tags(v.Text()) {
		// A tag that carries its ref names no path, and what is not safe to show is not listed.
		if tag.Path == "" || !strings.Contains(tag.String(), tag.Path) {
			continue
		}
		_, functions, generator := strings.Cut(v.Text()[tag.Start:tag.End-1], "||")
		found[mention{typ: tag.Type, path: path.Clean(tag.Path), generator: generator}] = true
		for _, source := range refgen.Sources(functions) {
			source, _, _ = strings.Cut(source, "@")
			found[mention{typ: tag.Type, path: path.Clean(source), source: true}] = true
		}
	}
}

func (a Admin) hasFiles(typ string) bool {
	_, ok := a.backend(typ)
	return ok
}

func (a Admin) typeOf(m mention) string {
	if m.source && a.hasFiles(m.typ) {
		if file, err := a.read(m.path); err == nil && a.hasFiles(file.Type) {
			return file.Type
		}
	}
	return m.typ
}

func (a Admin) status(typ, path string) string {
	folder := a.folder()
	if typ == "file" {
		folder = reffile.NewFolder(a.Refs.Dir, cmp.Or(a.Refs.FileRefsPath, reffile.DefaultFileRefsPath))
	} else if !a.hasFiles(typ) {
		return unchecked
	}
	if _, err := folder.Resolve(path); a.passes(err) && folder.Has(path) {
		return present
	}
	return missing
}

// passes reports err as a warning, since one bad ref should not hide the list.
func (a Admin) passes(err error) bool {
	for _, d := range diag.All(err) {
		d.Severity = diag.Warning
		a.Report(d)
	}
	return err == nil
}

func (a Admin) withUnused(entries []Entry) ([]Entry, error) {
	folder, used := a.folder(), map[string]bool{}
	for _, entry := range entries {
		if entry.Status == present && a.hasFiles(entry.Type) {
			target, _ := folder.Resolve(entry.Path)
			used[entry.Path], used[filepath.ToSlash(target)] = true, true
		}
	}
	paths, err := folder.Paths(".")
	for _, path := range paths {
		if used[path] {
			continue
		}
		file, err := a.read(path)
		if !a.passes(err) || !a.hasFiles(file.Type) {
			file.Type = "unknown"
		}
		entries = append(entries, Entry{Type: file.Type, Path: path, Status: unused, Targets: []string{}})
	}
	return entries, err
}

func (a Admin) describeEnv(entry *Entry, env *envref.Environment) {
	var stored *string
	if entry.Status != missing {
		if file, err := a.read(entry.Path); a.passes(err) {
			stored = &file.Data
		}
	}
	answer := env.Lookup(entry.Path, stored)
	entry.Variable, entry.EnvFile = answer.Variable, answer.File
	entry.Source = [...]string{envref.Nowhere: "none", envref.Process: "environment", envref.File: "env-file", envref.Default: "default"}[answer.Origin]
	switch {
	case entry.Status == unused:
	case answer.Found():
		entry.Status = present
	default:
		entry.Status = missing
	}
}
