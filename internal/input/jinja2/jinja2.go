// Package jinja2 is the input type that renders templates, with Kapitan's variables and filters.
package jinja2

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/pycode"
	"github.com/purser-dev/purser/internal/lang/jinja"
	"github.com/purser-dev/purser/internal/lang/jinja/py"
	"github.com/purser-dev/purser/internal/python/pyre"
	"github.com/purser-dev/purser/pkg/diag"
)

// New returns the jinja2 input type. Its Input is also an input.Renderer.
func New(python *pycode.Runtime) input.Type {
	engine, patterns := jinja.NewEngine(), &pyre.Cache{}
	return input.Type{
		Name:   "jinja2",
		Traits: input.RunsCode | input.Renders | input.FileByFile,
		Fields: fields(),
		Start: func(host input.Host) input.Input {
			return &renderer{host: host, engine: engine, patterns: patterns, python: python.Filters(host)}
		},
	}
}

type renderer struct {
	host     input.Host
	engine   *jinja.Engine
	patterns *pyre.Cache
	python   *pycode.Filters
}

// A file is a template, and the name and mode of its output.
type file struct {
	path, name string
	mode       fs.FileMode
}

func (r *renderer) Compile(ctx context.Context, step input.Step) error {
	suffix := removedSuffix(step.Step)
	return step.EachMatch(func(match string) error {
		// All are listed first, since the output may go into the folder that is being read.
		files, err := r.list(match, "")
		for i := 0; err == nil && i < len(files); i++ {
			err = r.compileFile(ctx, step, files[i], suffix)
		}
		return err
	})
}

func (r *renderer) compileFile(ctx context.Context, step input.Step, f file, suffix string) error {
	vars, err := r.variables(step)
	if err != nil {
		return err
	}
	text, err := r.render(ctx, f.path, vars, nil)
	if err != nil {
		return err
	}
	if path.Base(f.name) != suffix {
		f.name = strings.TrimSuffix(f.name, suffix)
	}
	return step.WriteText(ctx, f.name, text, input.TextOptions{Mode: f.mode})
}

// list returns the templates at or below a path. Its name in the output is empty for a match itself.
func (r *renderer) list(location, name string) ([]file, error) {
	info, err := r.host.Stat(location)
	base := filepath.Base(location)
	switch {
	case (err != nil || !info.IsDir()) && strings.HasPrefix(base, "."):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return r.listFolder(location, name)
	case !info.Mode().IsRegular():
		return nil, diag.Newf("the template %s is not a regular file", r.host.Display(location))
	case name == "":
		name = base
	}
	return []file{{location, name, info.Mode().Perm()}}, nil
}

func (r *renderer) listFolder(folder, name string) ([]file, error) {
	entries, err := r.host.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var files []file
	for _, entry := range entries {
		location := below(folder, entry.Name())
		if entry.Type()&fs.ModeSymlink != 0 {
			if info, err := r.host.Stat(location); err == nil && info.IsDir() {
				continue
			}
		}
		found, err := r.list(location, path.Join(name, entry.Name()))
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

// below joins without cleaning, which would change the meaning of link/../x.
func below(folder, name string) string {
	const separator = string(filepath.Separator)
	return strings.TrimSuffix(folder, separator) + separator + name
}

// Render implements input.Renderer.
func (r *renderer) Render(ctx context.Context, t input.Template) (string, error) {
	dict, ok := py.From(t.Vars).(*py.Dict)
	if !ok {
		return "", diag.Newf("the context of the template %s must be a mapping, found: %s", r.host.Display(t.Path), t.Vars.Kind())
	}
	for _, name := range t.AllTargets {
		dict.Set(py.Str(name), py.Lazy(func() py.Value { return r.allTargets() }))
	}
	return r.render(ctx, t.Path, dict, t.Folders)
}

func (r *renderer) render(ctx context.Context, path string, vars *py.Dict, folders []string) (string, error) {
	// A filter file that was named must exist, even if no filter is used.
	if _, err := r.python.Has(ctx, ""); err != nil {
		return "", err
	}
	text, err := r.host.ReadFile(path)
	if err != nil {
		return "", err
	}
	if len(folders) == 0 {
		folders = r.defaultFolders(path)
	}
	return r.engine.Render(ctx, jinja.Source{Name: r.host.Display(path), Text: text}, vars, newEnvironment(ctx, r, folders))
}

func (r *renderer) defaultFolders(template string) []string {
	folder, _ := filepath.Split(template)
	if !filepath.IsAbs(folder) {
		folder = below(r.host.Settings().Dir, folder)
	}
	return append([]string{folder}, r.host.Settings().SearchPaths...)
}

func (r *renderer) Close() error { return r.python.Close() }
