package host

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/inventory/loader"
	"github.com/purser-dev/purser/internal/refs/redact"
	"github.com/purser-dev/purser/internal/refs/rewrite"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A Job is one target to compile.
type Job struct {
	Name string
	// Load gives the target, which is often not needed to tell that nothing changed.
	Load func() (*loader.Target, error)
	// Digest is that of its document.
	Digest files.Digest
	// Past is its record from an earlier run with the same options, or nil.
	Past *cache.Record
	// Frugal, in a survey, spares the programs whose reads are declared.
	Frugal bool
}

// An Outcome is what compiling one target gave.
type Outcome struct {
	Files    []stage.File
	Project  ProjectFiles
	Steps    []cache.Step // what each step read; their Published count in Files
	Warnings []*diag.Diagnostic
	Err      error

	Reads       map[files.Read]files.Digest
	Env         []session.EnvValue
	Unmatched   []stage.Unmatched
	MissingRefs []string // those that a run in Check mode did not generate
	Replayed    int      // steps that were skipped
	Behind      bool     // a program read a file on the disk that is not as this run sees it
	Findings             // of a survey

	// Retry is set if the target lacked refs. It reports whether one has been generated since.
	Retry func() bool
}

type host struct {
	ctx      context.Context //nolint:containedctx // a host lives for one call, and inputs read without a context
	shared   *Compilation
	job      Job
	target   *loader.Target
	folder   string // the target's own, below compiled/
	settings input.Settings
	yaml     codec.YAMLStyle
	tree     *files.Tree
	staging  *stage.Folder
	rewriter *rewrite.Rewriter
	inputs   map[string]input.Input

	step         *step
	steps        []*step         // those that have ended
	rerun        map[string]bool // the types that keep state, and whose steps must all run
	writers      map[string]writer
	labels       []place
	secrecy      stage.Secrecy     // of all its files together
	hidden       redact.Secrets    // what it read of other targets' secret files
	projectFiles map[string]string // the staged form of each file that it wrote into the project, while that is current
	project      *files.Overlay    // what it wrote for the project's folder and is not there
	holder       *holder           // nil until it writes into the project
	copies       int               // that Locate has made
	outcome      Outcome
}

var _ input.Host = (*host)(nil)

// Compile runs a target's steps in order, but for those that its record can stand in for.
func (c *Compilation) Compile(ctx context.Context, job Job) Outcome {
	target, err := job.Load()
	if err != nil {
		return Outcome{Err: err}
	}
	for rerun := map[string]bool{}; ; {
		h, err := c.newHost(ctx, target)
		if err != nil {
			return Outcome{Err: err}
		}
		h.job, h.rerun = job, rerun
		if err = h.runSteps(ctx); err == nil {
			h.outcome.Files, err = h.staging.Collect(h.secrecy)
		}
		if outcome := h.finish(err); !errors.Is(err, errStartOver) {
			return outcome
		}
	}
}

// Lend calls use with a host that belongs to no target, and returns its warnings.
func (c *Compilation) Lend(ctx context.Context, use func(input.Host) error) ([]*diag.Diagnostic, error) {
	outcome := c.lend(ctx, func(h *host) error { return use(h) })
	return outcome.Warnings, outcome.Err
}

func (c *Compilation) lend(ctx context.Context, use func(*host) error) Outcome {
	h, err := c.newHost(ctx, &loader.Target{})
	if err != nil {
		return Outcome{Err: err}
	}
	h.begin(&step{})
	return h.finish(h.end(use(h)))
}

func (c *Compilation) newHost(ctx context.Context, target *loader.Target) (h *host, err error) {
	h = &host{ctx: ctx, shared: c, target: target, tree: c.view, inputs: map[string]input.Input{}, writers: map[string]writer{}, projectFiles: map[string]string{}}
	h.outcome.Reads = map[files.Read]files.Digest{}
	if target.Name != "" {
		if h.folder, err = Folder(target); err != nil {
			return nil, err
		}
	}
	if h.yaml, err = c.yamlStyle(target); err != nil {
		return nil, err
	}
	if h.staging, err = c.Area.NewFolder(); err != nil {
		return nil, fmt.Errorf("cannot make a staging folder: %w", err)
	}
	h.rewriter = &rewrite.Rewriter{Quoting: c.YAML.Quoting, Parameters: target.Document.Get("parameters"), Warn: h.Warn}
	h.settings = input.Settings{
		Target: target.Name, Alias: alias(target), Dir: c.Tree.Dir(), InventoryDir: c.InventoryDir, CacheDir: c.CacheDir,
		Published: c.Published, OwnOutput: filepath.Join(c.Published, h.folder),
		StagingDir: h.staging.Dir, ScratchDir: filepath.Join(h.staging.Dir, ".scratch"),
		SearchFlag: c.SearchFlag, FilterFile: c.FilterFile, PythonRequirements: c.PythonRequirements,
		Quoting: c.YAML.Quoting, JsonnetAsCPP: c.JsonnetAsCPP, Mode: c.Mode,
	}
	for _, dir := range c.SearchFlag {
		h.settings.SearchPaths = append(h.settings.SearchPaths, c.Tree.Abs(dir))
	}
	h.settings.SearchPaths = append(h.settings.SearchPaths, h.staging.Dir)
	return h, nil
}

func multilineStyle(target *loader.Target) value.Value {
	return target.Document.Get("parameters").Get("multiline_string_style")
}

func (c *Compilation) yamlStyle(target *loader.Target) (codec.YAMLStyle, error) {
	yaml, known := c.YAML, true
	style := multilineStyle(target)
	if !style.IsNull() && (style.Kind() != value.String || style.Text() != "") {
		yaml.Multiline, known = codec.ParseMultiline(style.Text())
	}
	if !known {
		return yaml, diag.Errorf(style.Pos(), "multiline_string_style must be literal, folded or double-quotes")
	}
	return yaml, nil
}

func (h *host) finish(err error) Outcome {
	err = errors.Join(err, h.closeInputs(func(string) bool { return true }), h.staging.Close())
	if h.holder != nil {
		h.shared.reserved.release(h.holder)
	}
	o := h.outcome
	o.Err = diag.Map(err, h.makePresentable)
	for _, s := range h.steps {
		o.Warnings, o.Env = append(o.Warnings, s.record.Warnings...), append(o.Env, s.record.Env...)
		o.Unmatched = append(o.Unmatched, s.record.Unmatched...)
	}
	if err == nil {
		o.Steps = h.records()
	}
	return o
}

func (h *host) Settings() input.Settings { return h.settings }
