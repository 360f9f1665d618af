package reveal

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/proc/worktree"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// An output is a file of a revealed folder.
type output struct {
	path   string // below the folder, with slashes
	access reffile.Access
	data   []byte
}

// toFolder writes nothing unless every file could be revealed.
func (r *run) toFolder(ctx context.Context, o refs.RevealOptions) (*refs.Revealed, error) {
	outputs, err := r.outputs(ctx, o)
	result, err := r.finish(ctx, nil, err)
	if err != nil {
		return result, err
	}
	folder := reffile.NewFolder(r.options.Dir, o.OutputPath)
	folder.Secret = true
	for _, out := range outputs {
		result.Files = append(result.Files, out.path)
	}
	if err := refuseTracked(ctx, folder, result.Files); err != nil {
		return result, err
	}
	return result, writeFolder(ctx, folder, outputs, result.Files)
}

// refuseTracked stops at files that no .gitignore can keep out of git.
func refuseTracked(ctx context.Context, folder reffile.Folder, paths []string) error {
	dir, inGit := worktree.Find(files.Resolve(folder.Abs(".")))
	if !inGit {
		return nil
	}
	tracked, _ := dir.Tracked(ctx) // where git does not run, as in a deploy image, nothing is committed either
	var faults []error
	for _, path := range paths {
		if tracked[path] {
			faults = append(faults, diag.Newf("git tracks %s, which a revealed file would replace", folder.Display(path)).
				WithHint("untrack it with `git rm --cached`, or give --output-path another folder"))
		}
	}
	return errors.Join(faults...)
}

func (r *run) outputs(ctx context.Context, o refs.RevealOptions) ([]output, error) {
	source := o.Input.Path
	if !r.isFolder(source) {
		source = filepath.Dir(source)
	}
	if err := r.checkFolders(o, source); err != nil {
		return nil, err
	}
	names, err := r.namesIn(o.Input.Path)
	if err != nil {
		return nil, err
	}
	outputs, all, failures := make([]output, len(names)), make([]file, len(names)), make([]error, len(names))
	for i, name := range names {
		path, _ := files.Below(r.tree.Abs(source), r.tree.Abs(name))
		outputs[i] = output{path: filepath.ToSlash(path), access: reffile.Private}
		if info, err := os.Stat(r.tree.Abs(name)); err == nil && info.Mode()&0o100 != 0 {
			outputs[i].access = reffile.PrivateProgram
		}
		all[i], failures[i] = r.loadWhole(ctx, name)
	}
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	r.prefetch(ctx, all)
	for i, f := range all {
		outputs[i].data, failures[i] = r.render(ctx, f)
	}
	return outputs, errors.Join(failures...)
}

// loadWhole takes a file that can hold no tag as text, which keeps its bytes.
func (r *run) loadWhole(ctx context.Context, name string) (file, error) {
	data, err := reffile.ReadInput(ctx, r.options.Dir, refs.Input{Path: name})
	if err != nil {
		return file{}, err
	}
	as := formatOf(name)
	if !bytes.ContainsRune(data, '?') && !bytes.Contains(data, []byte("Secret")) {
		as = textFormat
	}
	return r.parse(name, data, as)
}

func (r *run) checkFolders(o refs.RevealOptions, source string) error {
	switch {
	case o.Input.Reader != nil:
		return diag.Newf("--output-path needs a file or folder to reveal, not %s", o.Input).WithHint("redirect the output instead")
	case o.ApplyOrder:
		return diag.Newf("--apply-order orders one stream, so it cannot be combined with --output-path")
	}
	from, to := reffile.Follow(r.tree.Abs(source)), reffile.Follow(r.tree.Abs(o.OutputPath))
	if _, inside := files.Below(from, to); from == to || inside && r.isFolder(o.Input.Path) {
		return diag.Newf("--output-path %s lies in %s, whose files would be replaced or revealed twice", o.OutputPath, source).
			WithHint("name a folder outside it")
	}
	return nil
}

// The folder's .gitignore keeps the revealed files out of git, and tells the next run which files are purser's to remove.
const (
	ignoreFile  = ".gitignore"
	ignoreStart = "# Revealed by purser, which rewrites the lines below.\n"
	ignoreEnd   = "# End of the revealed files.\n"
)

func writeFolder(ctx context.Context, folder reffile.Folder, outputs []output, paths []string) error {
	ignored, _ := os.ReadFile(folder.Abs(ignoreFile)) // there is none at first
	before, rest, _ := strings.Cut(strings.ReplaceAll(string(ignored), "\r\n", "\n"), ignoreStart)
	listed, after, _ := strings.Cut(rest, ignoreEnd)
	if before != "" && !strings.HasSuffix(before, "\n") {
		before += "\n"
	}
	list := func(paths []string) error {
		return folder.Write(ctx, ignoreFile, reffile.Shared, []byte(before+ignoreStart+patterns(paths)+ignoreEnd+after))
	}
	current := slices.Sorted(slices.Values(paths))
	stale := slices.DeleteFunc(pathsOf(listed), func(path string) bool {
		_, kept := slices.BinarySearch(current, path)
		return kept || !folder.Has(path)
	})
	// A file is listed before it is written, and until it is removed.
	if err := list(slices.Concat(current, stale)); err != nil {
		return err
	}
	for _, path := range stale {
		if err := folder.Remove(path); err != nil {
			return err
		}
	}
	for _, out := range outputs {
		if err := folder.Write(ctx, out.path, out.access, out.data); err != nil {
			return err
		}
	}
	return list(current)
}

func patterns(paths []string) string {
	var text strings.Builder
	for _, path := range paths {
		text.WriteString(worktree.Pattern(path))
	}
	return text.String()
}

func pathsOf(patterns string) (paths []string) {
	for line := range strings.Lines(patterns) {
		if path, ok := worktree.PathOf(line); ok {
			paths = append(paths, path)
		}
	}
	return paths
}
