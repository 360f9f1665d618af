package host

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/inventory/settings"
	"github.com/purser-dev/purser/internal/python/fnmatch"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// eachMatch goes on past a program that a survey does not run, for the reads of the other matches.
func (h *host) eachMatch(visit func(path string) error) error {
	s := h.step
	for _, pattern := range s.InputPaths {
		matches, err := h.matches(pattern.Text())
		if err != nil {
			return diag.Errorf(pattern.Pos(), "cannot tell what the input path %q matches: %w", pattern.Text(), err)
		}
		if len(matches) == 0 {
			if err := h.allowNoMatch(pattern); err != nil {
				return err
			}
		}
		for _, s.match = range matches {
			if err := visit(s.match); err != nil && !errors.Is(err, input.ErrNotRun) {
				return err
			}
		}
		s.match = ""
	}
	return nil
}

// matches is in the order of the search paths, then by name.
func (h *host) matches(pattern string) ([]string, error) {
	if staged, outdated := h.stagedInstead(filepath.Clean(pattern)); outdated && filepath.IsAbs(pattern) {
		pattern, _ = files.Below(h.staging.Dir, staged)
	}
	var all []string
	seen := map[string]bool{}
	for _, dir := range h.settings.SearchPaths {
		// What an earlier run left in the target's own folder is no read.
		if _, outdated := h.stagedInstead(filepath.Join(dir, pattern)); outdated {
			continue
		}
		matches, err := h.step.reader.Glob(dir, pattern)
		if err != nil {
			return nil, err
		}
		h.noteLook(filepath.Join(dir, pattern))
		for _, match := range matches {
			match = filepath.Clean(match)
			_, published := h.publishedName(match)
			_, outdated := h.stagedInstead(match)
			if !seen[match] && !outdated && (!published || !h.step.has(input.Deletes)) {
				seen[match], all = true, append(all, match)
			}
		}
	}
	return all, nil
}

func (h *host) allowNoMatch(pattern value.Value) error {
	s := h.step
	if s.OnMissing == settings.FailMissing {
		return h.noMatch(pattern)
	}
	if s.OnMissing != settings.WarnMissing {
		return nil
	}
	// The default must not let a renamed input take its output away.
	s.record.Unmatched = append(s.record.Unmatched, stage.Unmatched{Path: pattern.Text(), Pos: pattern.Pos(), Folder: s.dir.name, Label: s.dir.label})
	if s.dir.name != s.dir.label {
		s.runsAlways("the name of its output folder holds the value of a ref")
	}
	if !fnmatch.IsPattern(pattern.Text()) {
		warning := h.noMatch(pattern)
		warning.Severity, warning.Urgent = diag.Warning, true
		h.Warn(warning)
	}
	return nil
}

func (h *host) noMatch(pattern value.Value) *diag.Diagnostic {
	hint := h.nearestPath(pattern.Text())
	if hint == "" {
		hint = "add its folder with --search-paths, or set `ignore_missing: true` on the step"
	}
	return diag.Errorf(pattern.Pos(), "the input path %q matches nothing under the search paths (%s)",
		pattern.Text(), strings.Join(h.settings.SearchFlag, ", ")).WithHint(hint).About(pattern.Text())
}

// nearestPath looks for a path that differs from a missing one in a single part.
func (h *host) nearestPath(missing string) string {
	if fnmatch.IsPattern(missing) || filepath.IsAbs(missing) {
		return ""
	}
	var candidates []string
	parts := strings.Split(missing, "/")
	for i := range parts {
		varied := slices.Clone(parts)
		varied[i] = "*"
		for _, dir := range h.settings.SearchPaths {
			matches, _ := h.step.reader.Glob(dir, strings.Join(varied, "/")) // it is only for a hint
			for _, match := range matches {
				candidates = append(candidates, filepath.ToSlash(strings.TrimPrefix(match, dir+string(os.PathSeparator))))
			}
		}
	}
	return suggest.Hint(missing, candidates)
}
