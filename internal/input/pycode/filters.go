package pycode

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const defaultFilterFile = "lib/jinja2_filters.py"

// Filters are the functions of the project's Python filter file, for one step.
type Filters struct {
	session  *Session
	bindings *bindings       // nil until the file is read
	names    map[string]bool // nil until the file has run
}

// Filters returns those of the host's filter file. It reads nothing and starts nothing.
func (r *Runtime) Filters(host input.Host) *Filters {
	return &Filters{session: &Session{runtime: r, host: host, purpose: "a Python filter file"}}
}

// Has reports whether the file defines that filter. It starts Python only if the file's text might.
// A missing file is an error whatever the name, unless it is the default one.
func (f *Filters) Has(ctx context.Context, name string) (bool, error) {
	if f.bindings == nil {
		if err := f.scan(); err != nil {
			return false, err
		}
	}
	if !f.bindings.mayInclude(name) {
		return false, nil
	}
	err := f.load(ctx)
	return f.names[name], err
}

// Call applies a filter for which Has is true. keywords is a mapping, or null.
func (f *Filters) Call(ctx context.Context, name string, args []value.Value, keywords value.Value) (value.Value, error) {
	if err := f.load(ctx); err != nil {
		return value.Value{}, err
	}
	f.session.host.Depend(f.session.opened...) // a secret that it read for one file may reach the next
	return f.session.bridge.Call(ctx, "apply_filter", value.NewString(name), value.NewList(args...), keywords)
}

// Close ends the child, if there is one.
func (f *Filters) Close() error { return f.session.Close() }

func (f *Filters) scan() error {
	host := f.session.host
	path, isDefault := filterPath(host.Settings())
	text, err := host.ReadFile(path)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && !isDefault:
		return diag.Newf("the filter file %s does not exist", host.Display(path)).About(host.Display(path)).
			WithHint("--jinja2-filters is relative to the project folder")
	case err != nil && !missing:
		return err
	}
	f.bindings = scanBindings(string(text))
	return nil
}

// load runs the file, unless the current child already has.
func (f *Filters) load(ctx context.Context) error {
	if f.names != nil && f.session.bridge.IsRunning() {
		return nil
	}
	path, _ := filterPath(f.session.host.Settings())
	f.names = nil
	names, err := f.session.load(ctx, "load_filters", path)
	if err != nil {
		return err
	}
	f.names = map[string]bool{}
	for _, name := range names.Items() {
		f.names[name.Text()] = true
	}
	return nil
}

// filterPath returns the absolute path of the filter file.
func filterPath(settings input.Settings) (path string, isDefault bool) {
	path = filepath.Clean(cmp.Or(settings.FilterFile, defaultFilterFile))
	if !filepath.IsAbs(path) {
		path = filepath.Join(settings.Dir, path)
	}
	return path, path == filepath.Join(settings.Dir, defaultFilterFile)
}
