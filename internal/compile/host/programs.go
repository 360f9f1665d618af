package host

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/proc/once"
)

const (
	// Results past this total are not kept for other targets, so that memory does not grow with the output.
	sharedBytes = 64 << 20
	// A smaller program is taken for a script or a shim that starts the real one.
	smallestProgram = 1 << 20
	versionTimeout  = 30 * time.Second
)

// programs are the results of a run's programs, by all that decided them.
type programs struct {
	results once.Map[files.Digest, *input.Result] // nil if it failed or is too large
	bytes   atomic.Int64
}

func (h *host) Run(ctx context.Context, p input.Program) (input.Result, error) {
	p.Dir = cmp.Or(p.Dir, h.settings.Dir)
	h.step.record.Costly = true
	reads := h.newReader()
	unknown := h.depend(reads, p.Reads)
	h.dependOnProgram(reads, p)
	if unknown != "" && h.shared.ProjectWriters > 0 {
		h.dependOnNamed(reads, p)
	}
	if err := h.dependThroughLinks(reads); err != nil {
		return input.Result{}, err
	}
	reads.CopyTo(h.step.direct)
	if len(p.Reads) == 0 {
		unknown = filepath.Base(p.Program)
	}
	switch {
	case unknown != "":
		if err := input.Untracked(h, unknown); err != nil {
			return input.Result{}, h.notRun(p)
		}
		defer h.untrack(unknown)
	case h.shared.Mode == input.Survey && (h.step.has(input.ChangesProject) || h.job.Frugal && !h.step.has(input.RunsCode)):
		return input.Result{}, h.notRun(p)
	case h.step.has(input.ChangesProject):
		defer h.forgetFiles()
		var err error
		if p.Dir, err = h.workingFolder(p.Dir, reads); err != nil {
			return input.Result{}, err
		}
	case slices.ContainsFunc(p.Reads, func(read input.Read) bool { return read.Kind == input.Volatile }):
		// Two targets must not get one random password.
	default:
		return h.runShared(ctx, p, h.keyOf(p, reads))
	}
	return h.run(ctx, p)
}

// runShared shares no failure, whose message belongs to its target.
func (h *host) runShared(ctx context.Context, p input.Program, key files.Digest) (own input.Result, err error) {
	all, ran := &h.shared.programs, false
	shared, cancelled := all.results.Get(ctx, key, func() (*input.Result, error) {
		own, err = h.run(ctx, p)
		size := len(own.Stdout)
		for _, file := range own.Files {
			size += len(file.Data)
		}
		if ran = true; err != nil || all.bytes.Add(int64(size)) > sharedBytes {
			return nil, nil //nolint:nilnil // each target then runs it
		}
		return &own, nil
	})
	switch {
	case ran || cancelled != nil:
		return own, cmp.Or(err, cancelled)
	case shared != nil:
		return *shared, nil
	}
	return h.run(ctx, p)
}

func (h *host) keyOf(p input.Program, reads *files.Reader) files.Digest {
	hash := sha256.New()
	for _, text := range slices.Concat([]string{p.Program, p.Dir, p.Collect, fmt.Sprint(len(p.Args), p.Env == nil)}, p.Args, p.Env) {
		fmt.Fprintf(hash, "%q", strings.ReplaceAll(text, h.staging.Dir, "\x00"))
	}
	for _, file := range append(slices.Clip(p.Given), input.File{Data: p.Stdin}) {
		fmt.Fprintf(hash, "%q%q%t%x", file.Name, file.Link, file.Executable, sha256.Sum256(file.Data))
	}
	for _, read := range slices.Concat(cache.Sorted(reads.Reads()), cache.Sorted(reads.ScratchReads())) {
		fmt.Fprintf(hash, "%d%q%x", read.Op, read.Path, read.Digest)
	}
	return files.Digest(hash.Sum(nil))
}

func (h *host) run(ctx context.Context, p input.Program) (result input.Result, err error) {
	if err := h.checkShown(); err != nil {
		return result, err
	}
	if scratch := h.settings.ScratchDir; len(p.Given) > 0 || p.Collect != "" {
		defer os.RemoveAll(scratch)
		if err := give(scratch, append(slices.Clip(p.Given), input.File{Name: p.Collect + "/"})); err != nil {
			return result, err
		}
	}
	if result.Stdout, err = proc.Run(ctx, p.Command); err != nil || p.Collect == "" {
		return result, err
	}
	filled := os.DirFS(filepath.Join(h.settings.ScratchDir, p.Collect))
	err = fs.WalkDir(filled, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = fs.ReadFile(filled, name)
			result.Files = append(result.Files, input.File{Name: name, Data: data})
		}
		return err
	})
	return result, err
}

// give writes private files below dir.
func give(dir string, given []input.File) error {
	for _, file := range given {
		folder, name := filepath.Split(filepath.FromSlash(file.Name))
		err := os.MkdirAll(filepath.Join(dir, folder), 0o700)
		switch path := filepath.Join(dir, folder, name); {
		case err != nil || name == "":
		case file.Link != "":
			err = os.Symlink(filepath.Join(dir, file.Link), path)
		case file.Executable:
			err = os.WriteFile(path, file.Data, 0o700) //nolint:gosec // it is a copy of a program
		default:
			err = os.WriteFile(path, file.Data, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// dependOnProgram also counts the program's file as a read if it is the project's, so that a change to it affects the target.
func (h *host) dependOnProgram(reads *files.Reader, p input.Program) {
	name := p.Program
	if filepath.Base(name) != name && !filepath.IsAbs(name) {
		name = filepath.Join(p.Dir, name)
	}
	h.step.questions[cache.Question{Kind: cache.Program, Name: name, Path: cache.Join(p.Version)}] = true
	path := name
	if found, err := exec.LookPath(name); err == nil {
		path = found
	}
	if _, inProject := files.Below(h.settings.Dir, path); !inProject && (name != path || !filepath.IsAbs(path)) {
		return
	}
	if info, err := reads.Stat(path); err == nil && info.Size() < smallestProgram {
		reads.Depend(path)
	}
}

// identify writes what tells one program from another. Only a wrapper is asked for its version, since that takes longer than the rest of a run.
func (c *Compilation) identify(ctx context.Context, w io.Writer, q cache.Question) {
	path, err := exec.LookPath(q.Name)
	if err != nil {
		return
	}
	resolved, _ := filepath.EvalSymlinks(path)
	stamp := c.stamp(path)
	fmt.Fprintln(w, resolved, stamp)
	if args := q.Parts(); len(args) > 0 && (stamp.Size < smallestProgram || filepath.Base(resolved) != filepath.Base(path)) {
		version, err := proc.Run(ctx, proc.Command{Program: path, Args: args, Dir: c.Tree.Dir(), Timeout: versionTimeout})
		fmt.Fprintln(w, string(version), err == nil)
	}
}

// untrack stops trusting what is known about files.
func (h *host) untrack(what string) {
	s := h.step
	s.runsAlways("it depends on " + what)
	h.outcome.unsure("it depends on " + what)
	s.taint = s.taint.Join(h.secrecy) // nobody knows that it does not read earlier files
	s.foreign = true
	h.staging.Share()
	h.forgetFiles()
}

func (h *host) forgetFiles() {
	for _, tree := range []*files.Tree{h.tree, h.shared.view, h.shared.output, h.shared.Tree, h.shared.disk} {
		tree.Forget()
	}
}

// adopt makes what a program wrote the step's own files.
func (h *host) adopt() error {
	s := h.step
	if !s.foreign && !s.has(input.WritesItself) {
		return nil
	}
	changed, plain, err := h.staging.Adopt(s.taint)
	s.record.Verbatim = s.record.Verbatim || len(changed) > 0
	if !plain {
		s.runsAlways("its program removed a file or made a link")
	}
	for _, name := range changed {
		if _, known := h.writers[name]; known {
			s.rewrites = true
		}
		if h.staging.Has(name) {
			h.writers[name] = writer{step: s.number}
		}
		s.written = append(s.written, name)
	}
	h.secrecy = h.secrecy.Join(s.taint)
	if s.foreign {
		h.markCopiedSecrets()
	}
	return err
}
