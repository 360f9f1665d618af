package unread

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/compile/engine"
	"github.com/purser-dev/purser/internal/compile/host"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A lab compiles the project with edits that exist only in memory.
type lab struct {
	project  engine.Project
	options  compile.Options
	files    map[string]*file // all are written anew for every trial, so that two trials differ only in their edits
	baseline map[string]outcome

	trials, untried int
}

type outcome struct {
	files       map[string]files.Digest
	failed      bool
	readsOthers bool // it reads one of the lab's files, other than for its own parameters
}

func (o outcome) equal(other outcome) bool {
	return o.failed == other.failed && (o.failed || maps.Equal(o.files, other.files))
}

func newLab(p engine.Project, options compile.Options, suspects []*suspect) *lab {
	l := &lab{project: p, options: options, files: map[string]*file{}}
	for _, s := range suspects {
		l.files[s.file.Path] = s.file
	}
	l.project.Inputs = func() []input.Type {
		types := p.Inputs()
		for i, t := range types {
			if t.Traits.Has(input.ChangesProject) && !t.Traits.Has(input.Deletes) {
				types[i].Traits, types[i].Start = 0, func(input.Host) input.Input { return standIn{} }
			}
		}
		return types
	}
	return l
}

// A standIn takes the place of a command that may do anything. Its output changes whenever the command line would.
type standIn struct{}

func (standIn) Compile(ctx context.Context, step input.Step) error {
	return step.WriteText(ctx, fmt.Sprintf("%x", host.DigestOf(step.Entry)), "", input.TextOptions{})
}

func (l *lab) run(ctx context.Context, targets []string, suspects []*suspect, change edit) (map[string]outcome, error) {
	edited, keys := editedFS{texts: map[string][]byte{}}, map[diag.Pos]bool{}
	for _, s := range suspects {
		keys[s.pos] = true
	}
	for path, f := range l.files {
		edited.texts[path] = codec.AppendYAML(nil, codec.YAMLStyle{}, apply(f.document, keys, change))
	}
	p, outcomes := l.project, map[string]outcome{}
	p.FS = edited
	options := engine.PreviewOptions{Targets: targets, Changed: slices.Collect(maps.Keys(l.files))}
	err := p.Preview(ctx, l.options, options, func(previews map[string]engine.Preview) error {
		for name, preview := range previews {
			found := outcome{files: map[string]files.Digest{}, failed: preview.Err != nil, readsOthers: preview.Touched()}
			for _, f := range preview.Files {
				found.files[f.Name] = f.Digest
			}
			outcomes[name] = found
		}
		return nil
	})
	return outcomes, err
}

type editedFS struct {
	files.Disk
	texts map[string][]byte
}

func (e editedFS) ReadFile(path string) ([]byte, error) {
	if text, edited := e.texts[path]; edited {
		return text, nil
	}
	return e.Disk.ReadFile(path)
}

// An edit returns what takes the place of a suspect's value, and whether anything does.
type edit func(value.Value) (value.Value, bool)

func remove(value.Value) (value.Value, bool) { return value.Value{}, false }

// alter shows a read that falls back on the very value that is set.
func alter(v value.Value) (value.Value, bool) {
	switch v.Kind() {
	case value.Bool, value.Null:
		return value.NewBool(!v.Bool()), true
	case value.Int, value.Float:
		return value.NewInt(int64(v.Float()) + 1), true
	case value.List:
		return value.NewList(append(v.Items(), value.NewString("other"))...), true
	case value.Map:
		entries := []value.Entry{value.Field("_other_", value.NewBool(true))}
		for _, entry := range v.Entries() {
			entry.Value, _ = alter(entry.Value)
			entries = append(entries, entry)
		}
		return value.NewMap(entries...), true
	}
	return value.NewString("other"), true
}

// apply knows a key by its position, which it keeps wherever an alias repeats it.
func apply(v value.Value, keys map[diag.Pos]bool, change edit) value.Value {
	switch v.Kind() {
	case value.List:
		items := make([]value.Value, v.Len())
		for i, item := range v.Items() {
			items[i] = apply(item, keys, change)
		}
		return value.NewList(items...)
	case value.Map:
		var entries []value.Entry
		for _, entry := range v.Entries() {
			kept := true
			if keys[entry.Key.Pos()] {
				entry.Value, kept = change(entry.Value)
			}
			if kept {
				entries = append(entries, value.Entry{Key: entry.Key, Value: apply(entry.Value, keys, change)})
			}
		}
		return value.NewMap(entries...)
	}
	return v
}
