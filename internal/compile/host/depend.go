package host

import (
	"os"
	"path/filepath"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
)

func (h *host) Depend(reads ...input.Read) {
	if unknown := h.depend(h.step.direct, reads); unknown != "" {
		h.untrack(unknown)
	}
}

// depend records reads, and returns what among them cannot be recorded, if anything.
func (h *host) depend(reader *files.Reader, reads []input.Read) (unknown string) {
	look := func(op files.Op, path string) {
		path = reader.Abs(path)
		h.noteLook(path)
		reader.Look(files.Read{Op: op, Path: path})
	}
	for _, read := range reads {
		switch read.Kind {
		case input.Content:
			look(files.OpContent, read.Name)
		case input.Existence:
			look(files.OpStat, read.Name)
		case input.Size:
			look(files.OpSize, read.Name)
		case input.Link:
			look(files.OpLink, read.Name)
		case input.Listing:
			look(files.OpList, read.Name)
		case input.Matches:
			reader.Look(files.Matching(h.settings.Dir, read.Name))
		case input.Below:
			h.noteLook(reader.Abs(read.Name))
			reader.Depend(read.Name)
		case input.Installed:
			h.step.installed = append(h.step.installed, reader.Abs(read.Name))
		case input.Variable:
			h.step.questions[cache.Question{Kind: cache.Variable, Name: read.Name}] = true
		case input.Volatile:
			h.step.runsAlways("it depends on " + read.Name)
		case input.Unknown:
			unknown = read.Name
		}
	}
	return unknown
}

// settleDirectReads adds what programs read to the step's reads. The host looked at another moment than the
// program did, so an answer counts only if the file has not changed meanwhile, and is the one on the disk.
func (h *host) settleDirectReads(s *step) {
	for read, answer := range s.direct.Reads() {
		behind := h.isBehind(read, answer) && !h.isPending(read) // publishing would not help, and checkShown has passed it
		changing := (read.Op == files.OpContent || read.Op == files.OpList) && files.ChangedSince(read.Path, s.since)
		if behind || changing {
			s.direct.Record(read, files.Unsettled())
		}
		h.outcome.Behind = h.outcome.Behind || behind
	}
	s.direct.CopyTo(s.reader)
}

// isBehind reports whether a program, which reads the disk, would get another answer.
func (h *host) isBehind(read files.Read, answer files.Digest) bool {
	return h.tree != h.shared.disk && h.shared.disk.Current(read) != answer
}

// Locate copies what this run has changed but not yet put on the disk.
func (h *host) Locate(path string) string {
	path = h.current(path)
	if _, holdsProject := files.Below(path, h.settings.Dir); holdsProject || h.IsOnDisk(path) {
		return path
	}
	copied := filepath.Join(h.newCopyFolder(), filepath.Base(path))
	info, err := h.Stat(path)
	if err == nil {
		err = h.copyOut(files.Entry{Path: path, Info: info}, copied)
	}
	if err == nil && info.IsDir() {
		err = files.Walk(h, path, func(entry files.Entry) error { return h.copyOut(entry, filepath.Join(copied, entry.Name)) })
	}
	if err != nil {
		return path // the program reports what is wrong with it
	}
	return copied
}

func (h *host) copyOut(entry files.Entry, to string) error {
	if entry.Info.IsDir() {
		return os.MkdirAll(to, 0o700)
	}
	data, err := h.ReadFile(entry.Path)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(to), 0o700)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, entry.Info.Mode().Perm())
}
