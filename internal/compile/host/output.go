package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/refs/rewrite"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A writer is the input that wrote a file.
type writer struct {
	step  int
	match string
}

// An encoder appends the bytes of the file of that name.
type encoder func(dst []byte, name string, r *rewrite.Rewriter) ([]byte, error)

var outputBuffers = sync.Pool{New: func() any { return new([]byte) }}

// output is the input.Output of the running step.
type output struct{ *host }

func (h output) WriteTree(ctx context.Context, key string, v value.Value, options input.TreeOptions) error {
	if options.Exported {
		h.step.record.Verbatim = true
		return h.write(ctx, key, 0, func(dst []byte, name string, r *rewrite.Rewriter) ([]byte, error) {
			v, err := r.Tree(ctx, name, v, rewrite.RevealedTags)
			style := codec.YAMLStyle{FlatLists: true, KeepBare: options.KeepBare, Quoting: h.yaml.Quoting}
			return codec.AppendYAML(dst, style, v), cmp.Or(err, uses(ctx, r, options.Sources))
		})
	}
	if h.step.Prune {
		v = rewrite.Prune(v)
	}
	written, format := input.OutputName(key, h.step.OutputType)
	if format == "plain" && v.Kind() == value.String {
		return h.WriteText(ctx, written, v.Text(), input.TextOptions{})
	}
	style := h.yaml
	style.KeepBare = options.KeepBare
	return h.write(ctx, written, 0, func(dst []byte, name string, r *rewrite.Rewriter) ([]byte, error) {
		v, err := r.Tree(ctx, name, v, rewrite.AllTags)
		if err = cmp.Or(err, uses(ctx, r, options.Sources)); err != nil || isEmpty(v) {
			return dst, err
		}
		h.trace(name, format, v, options.KeepBare)
		if dst, err = h.encode(dst, format, v, style); err != nil {
			return dst, fmt.Errorf("cannot write %s: %w", written, err)
		}
		return dst, nil
	})
}

func (h *host) trace(name, format string, v value.Value, keepsBare bool) {
	if h.shared.Trace == nil {
		return
	}
	documents := []value.Value{v}
	if v.Kind() == value.List && format != "json" {
		documents = v.Items()
	}
	h.shared.Trace(h.target.Name, strings.TrimPrefix(name, stage.Compiled+"/"), documents, keepsBare)
}

func (h output) WriteText(ctx context.Context, name, text string, options input.TextOptions) error {
	return h.write(ctx, name, options.Mode, func(dst []byte, name string, r *rewrite.Rewriter) (_ []byte, err error) {
		if options.Exported {
			h.step.record.Verbatim = true
			text, err = r.Exported(ctx, name, text)
		} else {
			text, err = r.Text(ctx, name, text, rewrite.AllTags)
		}
		return append(dst, text...), err
	})
}

func (h output) Copy(name, path string) error {
	path, h.step.record.Verbatim = h.current(path), true
	info, err := h.step.reader.Stat(path)
	if err != nil {
		return err
	}
	to, err := h.placeOf(h.ctx, name, name)
	if err != nil {
		return err
	}
	if info.IsDir() {
		h.step.written = append(h.step.written, to.name)
		return h.staging.Mkdir(to.name)
	}
	return h.step.reader.Stream(path, func(content io.Reader) (files.Digest, error) {
		err := h.staging.Copy(to.name, content, h.admit(to, stage.Mode{Exact: info.Mode().Perm()}))
		file, _ := h.staging.File(to.name)
		return file.Digest, err
	})
}

func isEmpty(v value.Value) bool {
	switch v.Kind() {
	case value.Null, value.String, value.List, value.Map:
		return v.Len() == 0 && v.Text() == ""
	default:
		return false
	}
}

func (h *host) encode(dst []byte, format string, v value.Value, style codec.YAMLStyle) ([]byte, error) {
	switch {
	case format == "json":
		layout := h.shared.JSON
		layout.KeepBare = style.KeepBare && style.Quoting == codec.Safe
		return codec.AppendJSON(dst, layout, v)
	case format == "toml":
		return codec.AppendTOML(dst, v, false)
	case format == "plain":
		return dst, diag.Newf("output_type plain takes a string, not this %s", v.Kind()).
			WithHint("return text, or set output_type to yaml or json")
	case v.Kind() == value.List:
		return codec.AppendYAML(dst, style, v.Items()...), nil
	}
	return codec.AppendYAML(dst, style, v), nil
}

func (h *host) write(ctx context.Context, written string, perm fs.FileMode, encode encoder) error {
	var inName, inFile stage.Secrecy
	name, err := h.replacing(&inName).Name(ctx, written)
	if err != nil {
		return err
	}
	to, err := h.placeOf(ctx, name, h.step.withoutValues(written))
	if err != nil {
		return err
	}
	buffer := outputBuffers.Get().(*[]byte)
	defer outputBuffers.Put(buffer)
	if *buffer, err = encode((*buffer)[:0], to.name, h.replacing(&inFile)); err != nil {
		return err
	}
	if err := h.replacing(&inFile).FindGiven(ctx, *buffer); err != nil {
		return err
	}
	// Such a step's files are published, so none may keep an unresolved tag.
	if h.step.ContinueOnError {
		if err := h.step.session.Settle(ctx); err != nil {
			return err
		}
	}
	h.checkForStagingPath(*buffer)
	return h.staging.Write(to.name, *buffer, h.admit(to, stage.Mode{Exact: perm, Secrecy: inFile}))
}

// placeOf returns where an output goes. written is its name without any revealed value.
func (h *host) placeOf(ctx context.Context, name, written string) (place, error) {
	dir := h.step.dir
	to, inside := dir.join(name, written)
	if !inside {
		return to, diag.Newf("the output name %q leads out of the output folder", written).
			WithHint("names are relative to the step's output_path")
	}
	if strings.ContainsRune(name, 0) {
		return to, errors.New("an output name holds a NUL character")
	}
	if stage.Within(dir.name, stage.Compiled) && !stage.Within(to.name, stage.Compiled) {
		h.Warn(diag.Warningf(h.step.Entry.Pos(), "the output name %q leads out of compiled/, so the file is not published", written))
	}
	if name == written && stage.Within(to.name, dir.name) {
		return to, nil
	}
	return to, h.claim(ctx, to, dir.name, written)
}

// admit notes that the running step is about to write a file, and returns its mode with all that it may hold.
func (h *host) admit(to place, mode stage.Mode) stage.Mode {
	s := h.step
	now := writer{s.number, s.match}
	if earlier := h.writers[to.name]; h.staging.Has(to.name) {
		s.rewrites = s.rewrites || earlier.step != now.step
		// A step that rewrites its own input means to.
		if earlier != now && earlier.match != "" && !stage.Within(to.name, h.Display(now.match)) {
			h.Warn(diag.Warningf(s.Entry.Pos(), "%s is written by %s and again by %s, which wins",
				to.label, h.Display(earlier.match), h.Display(now.match)))
		}
	}
	h.writers[to.name] = now
	s.written = append(s.written, to.name)
	mode.Secrecy = mode.Join(s.taint)
	h.secrecy = h.secrecy.Join(mode.Secrecy)
	if s.has(input.FileByFile) && !s.foreign {
		s.spent, s.taint = s.spent.Join(s.taint), stage.Secrecy{}
	}
	return mode
}
