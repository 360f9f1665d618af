package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/refs/rewrite"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// An Outcome is what compiling one target gave.
type Outcome struct {
	Files    []stage.File
	Warnings []*diag.Diagnostic
	Err      error

	Reads       map[files.Read]files.Digest
	Facts       []Fact
	Untracked   string   // what it depends on that cannot be recorded, if anything
	Unrepeated  string   // why the next run must not skip it although its reads are known, if so
	Forgiven    bool     // a step failed under continue_on_compile_error
	MissingRefs []string // those that a run in Check mode did not generate

	// Retry is set if the target lacked refs. It reports whether one has been generated since.
	Retry func() bool
}

type host struct {
	world    *World
	target   *inventory.Target
	folder   string // the target's own, below compiled/
	settings input.Settings
	staging  *stage.Folder
	reader   *files.Reader
	session  *session.Session
	rewriter *rewrite.Rewriter
	yaml     codec.YAMLStyle
	inputs   map[string]input.Input
	facts    map[Fact]bool
	writers  map[string]writer
	step     step
	computed bool // some step was given a revealed value
	outcome  Outcome

	unwritten []string // in a survey, the output folders of programs that did not run
}

var _ input.Host = (*host)(nil)

// Folder returns the target's folder below compiled/.
func Folder(target *inventory.Target) (string, error) {
	name := target.Settings.Target
	text := name.Text()
	if name.IsNull() {
		text = target.Name
	}
	if text == "" || strings.Contains(text, "..") || strings.ContainsAny(text[:1], `./`) || strings.Contains(text, `\`) {
		return "", diag.Errorf(name.Pos(), "kapitan.vars.target is %q, which does not name a folder inside compiled/", text).
			WithHint("use a name such as web or eu.web")
	}
	return path.Clean(strings.ReplaceAll(text, ".", "/")), nil
}

// Compile runs a target's steps in order.
func (w *World) Compile(ctx context.Context, target *inventory.Target) Outcome {
	h, err := w.newHost(target)
	if err != nil {
		return Outcome{Err: err}
	}
	if err = errors.Join(h.runSteps(ctx), h.closeInputs()); err == nil {
		usage := h.session.Usage()
		h.outcome.Files, err = h.staging.Collect(stage.Secrecy{Revealed: usage.Revealed > 0, Secret: usage.Secrets > 0})
	}
	return h.finish(err)
}

// Lend calls use with a host that belongs to no target, and returns its warnings.
func (w *World) Lend(use func(input.Host) error) ([]*diag.Diagnostic, error) {
	h, err := w.newHost(&inventory.Target{})
	if err != nil {
		return nil, err
	}
	err = use(h)
	outcome := h.finish(errors.Join(err, h.closeInputs()))
	return outcome.Warnings, outcome.Err
}

func (w *World) newHost(target *inventory.Target) (h *host, err error) {
	h = &host{world: w, target: target, yaml: w.YAML,
		inputs: map[string]input.Input{}, facts: map[Fact]bool{}, writers: map[string]writer{}}
	if target.Name != "" {
		if h.folder, err = Folder(target); err != nil {
			return nil, err
		}
	}
	parameters := target.Document.Get("parameters")
	if style := parameters.Get("multiline_string_style"); !style.IsNull() && (style.Kind() != value.String || style.Text() != "") {
		var known bool
		if h.yaml.Multiline, known = codec.ParseMultiline(style.Text()); !known {
			return nil, diag.Errorf(style.Pos(), "multiline_string_style must be literal, folded or double-quotes")
		}
	}
	if h.staging, err = w.Area.NewFolder(); err != nil {
		return nil, fmt.Errorf("cannot make a staging folder: %w", err)
	}
	h.reader = w.Tree.NewReader(h.staging.Dir)
	h.session = w.Refs.NewSession(target.Settings.Secrets, h.reader)
	h.session.LocateIn(parameters)
	h.rewriter = &rewrite.Rewriter{Session: h.session, Quoting: w.YAML.Quoting, Parameters: parameters, Warn: h.Warn}
	h.settings = input.Settings{
		Target: target.Name, Dir: w.Tree.Dir(), StagingDir: h.staging.Dir,
		SearchFlag: w.SearchFlag, FilterFile: w.FilterFile, Quoting: w.YAML.Quoting,
	}
	for _, dir := range w.SearchFlag {
		h.settings.SearchPaths = append(h.settings.SearchPaths, w.Tree.Abs(dir))
	}
	h.settings.SearchPaths = append(h.settings.SearchPaths, h.staging.Dir)
	return h, nil
}

func (h *host) closeInputs() error {
	var failures []error
	for _, in := range h.inputs {
		if closer, ok := in.(io.Closer); ok {
			failures = append(failures, closer.Close())
		}
	}
	return errors.Join(failures...)
}

func (h *host) finish(err error) Outcome {
	o, usage := h.outcome, h.session.Usage()
	var failures []error
	for _, d := range diag.All(errors.Join(err, h.staging.Close())) {
		failures = append(failures, h.presentable(d))
	}
	o.Err = errors.Join(failures...)
	o.Warnings = append(o.Warnings, usage.Notes...)
	o.MissingRefs = usage.WouldGenerate
	o.Reads = h.reader.Reads()
	for _, path := range usage.EnvPaths {
		h.facts[Fact{FactEnv, path}] = true
	}
	o.Facts = slices.Collect(maps.Keys(h.facts))
	switch {
	case usage.Secrets > 0:
		o.Unrepeated = "it reveals secrets"
	case usage.Kept:
		o.Unrepeated = "it uses a ref plugin"
	case h.computed && h.readsByRevealedName(o.Reads):
		o.Unrepeated = "it reads a file whose name holds a revealed value"
	case usage.Generated || len(usage.WouldGenerate) > 0:
		o.Unrepeated = "it generated a ref"
	}
	return o
}

func (h *host) Settings() input.Settings { return h.settings }

func (h *host) Warn(d *diag.Diagnostic) {
	h.outcome.Warnings = append(h.outcome.Warnings, h.presentable(d))
}

// presentable returns a copy of d without revealed values, and without the staging folder's passing name.
func (h *host) presentable(d *diag.Diagnostic) *diag.Diagnostic {
	clean := *d
	for _, text := range []*string{&clean.Message, &clean.Detail, &clean.Hint} {
		*text = strings.ReplaceAll(*text, h.staging.Dir+"/", "")
		// The path of a missing ref stays readable when an env value, such as prod, is part of it.
		if !errors.Is(d, refs.ErrNotFound) {
			*text = h.world.Refs.Redact(*text)
		}
	}
	// The published file of that name is an older one, and may hold revealed values.
	if stage.Within(clean.Pos.File, stage.Compiled) {
		clean.Private = true
	}
	return &clean
}

func (h *host) input(name string) (input.Input, error) {
	if h.inputs[name] == nil {
		i := slices.IndexFunc(h.world.Inputs, func(t input.Type) bool { return t.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("the input type %s is not available", name)
		}
		h.inputs[name] = h.world.Inputs[i].Start(h)
	}
	return h.inputs[name], nil
}

func (h *host) Render(ctx context.Context, path string, vars value.Value, folders ...string) (string, error) {
	templates, err := h.input("jinja2")
	if err != nil {
		return "", err
	}
	return templates.(input.Renderer).Render(ctx, path, vars, folders...)
}
