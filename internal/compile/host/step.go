package host

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/pkg/diag"
)

// step is the state of the running entry of kapitan.compile.
type step struct {
	settings.Step
	number  int
	dir     string // the output folder's name in the staging folder
	match   string // the input that is being compiled
	written []string

	// The step computed with a revealed value, or read output that may hold one, so any of its files may too.
	sawRevealed, sawSecret bool
}

func (s step) changesProject() bool { return s.Type == "external" || s.Type == "remove" }

// runSteps goes on after a step that lacks refs, so that one run names them all.
func (h *host) runSteps(ctx context.Context) error {
	var lacking []error
	incomplete := false // a step failed for lack of refs, so later ones may miss its output
	for i, entry := range h.target.Settings.Steps {
		h.step = step{Step: entry, number: i + 1}
		if incomplete && h.step.changesProject() {
			continue
		}
		failure := h.runStep(ctx)
		unresolved := h.session.Settle(ctx)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		err := failure
		if unresolved != nil {
			err = unresolved // the step's own failure probably follows from it
		}
		if err != nil {
			h.outcome.Retry = h.session.Retry
		}
		switch {
		case err == nil, incomplete && unresolved == nil:
		case h.step.ContinueOnError && !errors.Is(err, input.ErrNotRun):
			h.forgive(err)
		case unresolved != nil:
			lacking = append(lacking, h.located(err))
			incomplete = incomplete || failure != nil
		default:
			return errors.Join(append(lacking, h.located(err))...)
		}
	}
	return errors.Join(lacking...)
}

func (h *host) runStep(ctx context.Context) error {
	in, err := h.input(h.step.Type)
	if err != nil {
		return err
	}
	before := h.session.Usage().Revealed
	if err := h.makeOutputDir(ctx); err != nil {
		return err
	}
	err = in.Compile(ctx, input.Step{Step: h.step.Step, OutputDir: filepath.Join(h.staging.Dir, h.step.dir)})
	if h.step.sawRevealed || h.session.Usage().Revealed > before {
		for _, name := range h.step.written {
			h.staging.Mark(name, stage.Secrecy{Revealed: true})
		}
	}
	return err
}

func (h *host) makeOutputDir(ctx context.Context) error {
	written := h.step.OutputPath
	text, err := h.rewriter.Name(ctx, written.Text())
	if err != nil {
		return err
	}
	var inside bool
	if h.step.dir, inside = confine(path.Join(stage.Compiled, h.folder), text); !inside {
		return diag.Errorf(written.Pos(), "output_path %q leads out of the output folder", written.Text()).
			WithHint("write it relative to the target's folder, such as manifests; it may climb as far as ../../NAME")
	}
	return h.staging.Mkdir(h.step.dir)
}

// confine joins a user's path to a folder of the staging folder, and reports whether the result is still in there.
func confine(dir, name string) (string, bool) {
	name = filepath.ToSlash(name)
	joined := path.Join(dir, name)
	return joined, !path.IsAbs(name) && !filepath.IsAbs(name) && filepath.IsLocal(joined)
}

// located gives the step's position to the errors that have none.
func (h *host) located(err error) error {
	var all []error
	for _, d := range diag.All(err) {
		if d.Pos.File == "" {
			d.Pos, d.Private = h.step.Entry.Pos(), false
			d.Detail = strings.TrimSpace(h.describeStep() + "\n" + d.Detail)
		}
		all = append(all, d)
	}
	return errors.Join(all...)
}

func (h *host) describeStep() string {
	text := fmt.Sprintf("in the %s step", h.step.Type)
	if name := h.step.Name; name != "" {
		text += fmt.Sprintf(" %q", name)
	}
	if h.step.match != "" {
		text += ", compiling " + h.Display(h.step.match)
	}
	return text
}

func (h *host) forgive(err error) {
	h.outcome.Forgiven, h.outcome.Unrepeated = true, "a step failed"
	for _, d := range diag.All(h.located(err)) {
		d.Severity = diag.Warning
		d.Detail = strings.TrimSpace(d.Detail + "\nthe rest of the step is skipped, because it sets continue_on_compile_error")
		h.Warn(d)
	}
}
