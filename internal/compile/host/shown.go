package host

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/pkg/diag"
)

// Programs read the disk. Where this run has another version of a file, an input shows them a copy, or the step fails.

func (h *host) IsOnDisk(path string) bool {
	path = h.tree.Abs(path)
	if staged, outdated := h.stagedInstead(path); outdated {
		// What a program did not write could lead this one to other files.
		h.outcome.Blind = h.outcome.Blind || slices.ContainsFunc(h.outcome.unwritten, files.Read{Path: staged}.Covers)
		return false
	}
	if _, holdsProject := files.Below(path, h.settings.Dir); holdsProject {
		return !h.HasPending()
	}
	return !files.Overlaid(h.tree.FS(), path)
}

func (h *host) HasPending() bool { return h.project != nil || h.shared.pending != nil }

// isPending reports whether a read looks at a file for the project that is not written, or at a folder above one.
func (h *host) isPending(read files.Read) bool {
	return h.project.Differs(read.Path) || h.shared.pending.Differs(read.Path)
}

// checkShown fails if one of the step's programs reads the disk's version of a pending file.
func (h *host) checkShown() error {
	if !h.HasPending() {
		return nil
	}
	for _, read := range cache.Sorted(h.step.direct.Reads()) {
		if read.Op != files.OpContent || !h.isPending(read.Read) || !h.isBehind(read.Read, read.Digest) || h.isPatchedInPlace(read.Path) {
			continue
		}
		why, hint := "this command writes nothing into the project", "run purser compile first"
		if h.projectSecrecy(read.Path).Secret {
			why, hint = "it holds a secret, and is not written into the project", "write it to a relative output_path, and read it from there"
		}
		return diag.Newf("this step's program cannot be shown the new %s: %s", h.Display(read.Path), why).WithHint(hint)
	}
	return nil
}

// isPatchedInPlace reports whether a program of the project meets its target's file as the last compile left it:
// that wrote the same bytes, and the program went on to change them.
func (h *host) isPatchedInPlace(path string) bool {
	file, own := h.outcome.Project[files.Follow(path, nil)]
	if _, missing := h.shared.disk.Lstat(path); !own || missing != nil || file.Secret || h.job.Past == nil || !h.step.has(input.ChangesProject) {
		return false
	}
	return slices.ContainsFunc(h.job.Past.Steps, func(past cache.Step) bool {
		return slices.ContainsFunc(past.Project, func(was cache.Output) bool { return was.Name == file.Name && was.Digest == file.Digest })
	})
}

// dependOnNamed takes a program with unknown reads to read the project's files that its arguments name.
func (h *host) dependOnNamed(reads *files.Reader, p input.Program) {
	for _, word := range strings.FieldsFunc(strings.Join(p.Args, " "), func(c rune) bool { return strings.ContainsRune(` =,'"`, c) }) {
		read := files.Read{Op: files.OpContent, Path: files.Abs(p.Dir, filepath.FromSlash(word))}
		if !read.Within(h.settings.Dir) || read.Within(h.shared.Published) {
			continue
		}
		if info, err := reads.Stat(read.Path); err != nil || info.Mode().IsRegular() {
			reads.Look(read)
		}
	}
}

// dependThroughLinks makes a program a reader of the output that a link among its reads leads to.
// Another target's is on the disk for the compile after publishing. Its own target's would never be.
func (h *host) dependThroughLinks(reads *files.Reader) error {
	all := reads.Reads()
	for link := range all {
		if link.Op == files.OpList || !h.shared.disk.IsLink(link.Path) || link.Within(h.shared.Published) {
			continue
		}
		name, inOutput := files.Below(files.Resolve(h.shared.Published), files.Follow(link.Path, nil))
		if !inOutput {
			continue
		}
		output := filepath.Join(h.shared.Published, name)
		if _, own := h.stagedInstead(output); !own {
			reads.Depend(output)
			continue
		}
		for read, answer := range all {
			below, behindLink := files.Below(link.Path, read.Path)
			file, written := h.staging.File(filepath.ToSlash(filepath.Join(stage.Compiled, name, below)))
			if behindLink && read.Op == files.OpContent && written && !file.Mode.IsDir() && file.Digest != answer {
				return diag.Newf("this step's program cannot be shown the new %s through the link %s", h.Display(output), h.Display(link.Path)).
					WithHint("write it to an absolute output_path inside the project, and link to that")
			}
		}
	}
	return nil
}
