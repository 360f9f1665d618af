package host

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

func (h *host) Warn(d *diag.Diagnostic) {
	own := *d
	h.makePresentable(&own)
	h.step.record.Warnings = append(h.step.record.Warnings, &own)
}

// makePresentable takes the revealed values out of d, and then the staging folder's passing name.
func (h *host) makePresentable(d *diag.Diagnostic) {
	for _, text := range []*string{&d.Message, &d.Detail, &d.Hint} {
		// The path of a missing ref stays readable when an env value, such as prod, is part of it.
		if !errors.Is(d, refs.ErrNotFound) {
			*text = h.hide(*text)
		}
		*text = strings.ReplaceAll(h.labelled(*text), h.staging.Dir+"/", "")
	}
	// The published file of that name is an older one, and may hold revealed values.
	if stage.Within(d.Pos.File, stage.Compiled) {
		d.Pos.File, d.Private = h.labelled(d.Pos.File), true
	}
}

func (h *host) hide(text string) string {
	if text == "" {
		return ""
	}
	return h.hidden.Hide(h.shared.Refs.Redact(text))
}

// labelled puts names back as they were written, for the values that are too short to be recognised.
func (h *host) labelled(text string) string {
	for _, p := range slices.Backward(h.labels) {
		text = strings.ReplaceAll(text, p.name, p.label)
	}
	return text
}

// located gives the step's position to the errors that have none.
func (h *host) located(err error) error {
	return diag.Map(err, func(d *diag.Diagnostic) {
		if d.Pos.File == "" {
			d.Pos, d.Private = h.step.Entry.Pos(), false
			d.Detail = lines(h.describeStep(), d.Detail)
		}
	})
}

// lines joins two texts of which one may be empty. It changes neither, so a secret in them can still be found.
func lines(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n" + second
}

func (h *host) describeStep() string {
	text := fmt.Sprintf("in the %s step", h.step.Type)
	if h.step.Name != "" {
		text += fmt.Sprintf(" %q", h.step.Name)
	}
	if h.step.match != "" {
		text += ", compiling " + h.Display(h.step.match)
	}
	return text
}

func (h *host) forgive(err error) {
	h.step.runsAlways("a step failed")
	h.outcome.unsure("a step failed")
	for _, d := range diag.All(h.located(err)) {
		d.Severity, d.Urgent = diag.Warning, true
		d.Detail = lines(d.Detail, "the rest of the step is skipped, because it sets continue_on_compile_error")
		h.Warn(d)
	}
}
