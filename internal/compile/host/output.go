package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/python/pyfmt"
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
type encoder func(dst []byte, name string) ([]byte, error)

var outputBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (h *host) WriteValues(ctx context.Context, files value.Value) error {
	if files.Get("apiVersion").Kind() == value.String && files.Get("kind").Kind() == value.String {
		h.Warn(diag.Warningf(diag.Pos{File: h.Display(h.step.match)}, "the result is itself a Kubernetes object, so apiVersion, kind and its other keys each become a file").
			WithHint("put it under a file's name: { deployment: { apiVersion: ... } }"))
	}
	if h.world.Reveal {
		h.rewriter.Prefetch(ctx, files)
	}
	style := h.yaml
	style.KeepBare = h.step.Type == "kadet" // it passes on what a HelmChart rendered
	for _, file := range files.Entries() {
		name, format := outputName(pyfmt.Str(file.Key), h.step.OutputType)
		if err := h.writeValue(ctx, name, format, file.Value, style); err != nil {
			return err
		}
	}
	return nil
}

func (h *host) WriteHelm(ctx context.Context, name string, documents []value.Value) error {
	style := h.yaml
	style.KeepBare = true
	name, format := outputName(name, "auto")
	return h.writeValue(ctx, name, format, value.NewList(documents...), style)
}

func (h *host) WriteKustomize(ctx context.Context, name string, object value.Value) error {
	return h.write(ctx, name, 0, func(dst []byte, name string) ([]byte, error) {
		object, err := h.rewriter.Tree(ctx, name, object, rewrite.RevealedTags)
		return codec.AppendYAML(dst, codec.YAMLStyle{FlatLists: true, KeepBare: true, Quoting: h.yaml.Quoting}, object), err
	})
}

func (h *host) WriteText(ctx context.Context, name, text string, mode fs.FileMode) error {
	return h.write(ctx, name, mode, func(dst []byte, name string) ([]byte, error) {
		text, err := h.rewriter.Text(ctx, name, text, rewrite.AllTags)
		return append(dst, text...), err
	})
}

func (h *host) WriteRevealed(ctx context.Context, name, text string) error {
	return h.write(ctx, name, 0, func(dst []byte, name string) ([]byte, error) {
		text, err := h.rewriter.Exported(ctx, name, text)
		return append(dst, text...), err
	})
}

func (h *host) WriteBytes(name string, data []byte, mode fs.FileMode) error {
	staged, err := h.stagedName(name, name)
	if err != nil {
		return err
	}
	return h.store(staged, data, stage.Mode{Exact: mode})
}

func (h *host) Mkdir(name string) error {
	staged, err := h.stagedName(name, name)
	if err != nil {
		return err
	}
	return h.staging.Mkdir(staged)
}

// outputName applies an output_type to a key.
func outputName(key, outputType string) (name, format string) {
	switch outputType {
	case "plain":
		return key, outputType
	case "auto":
		// As in Python, leading dots do not start an extension.
		switch ext := path.Ext(strings.TrimLeft(path.Base(key), ".")); ext {
		case ".json", ".yaml", ".yml", ".toml":
			return key, ext[1:]
		}
		outputType = "yaml"
	}
	return key + "." + outputType, outputType
}

func (h *host) writeValue(ctx context.Context, name, format string, v value.Value, style codec.YAMLStyle) error {
	if h.step.Prune {
		v = rewrite.Prune(v)
	}
	if format == "plain" && v.Kind() == value.String {
		return h.WriteText(ctx, name, v.Text(), 0)
	}
	return h.write(ctx, name, 0, func(dst []byte, staged string) ([]byte, error) {
		v, err := h.rewriter.Tree(ctx, staged, v, rewrite.AllTags)
		if err != nil || isEmpty(v) {
			return dst, err
		}
		if dst, err = h.encode(dst, format, v, style); err != nil {
			return dst, fmt.Errorf("cannot write %s: %w", name, err)
		}
		return dst, nil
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
		return codec.AppendJSON(dst, h.world.JSON, v)
	case format == "toml":
		return codec.AppendTOML(dst, v, false)
	case format == "plain":
		return dst, diag.Errorf(diag.Pos{}, "output_type plain takes a string, not this %s", v.Kind()).
			WithHint("return text, or set output_type to yaml or json")
	case v.Kind() == value.List:
		return codec.AppendYAML(dst, style, v.Items()...), nil
	}
	return codec.AppendYAML(dst, style, v), nil
}

func (h *host) write(ctx context.Context, written string, perm fs.FileMode, encode encoder) error {
	name, err := h.rewriter.Name(ctx, written)
	if err != nil {
		return err
	}
	if name, err = h.stagedName(name, written); err != nil {
		return err
	}
	buffer := outputBuffers.Get().(*[]byte)
	defer outputBuffers.Put(buffer)
	secrets := h.session.Usage().Secrets
	if *buffer, err = encode((*buffer)[:0], name); err != nil {
		return err
	}
	// Such a step's files are published, so none may keep an unresolved tag.
	if h.step.ContinueOnError {
		if err := h.session.Settle(ctx); err != nil {
			return err
		}
	}
	return h.store(name, *buffer, stage.Mode{Exact: perm, Secrecy: stage.Secrecy{Secret: h.session.Usage().Secrets > secrets}})
}

// stagedName returns an output's name in the staging folder. Messages use the name as written, before any tag was revealed.
func (h *host) stagedName(name, written string) (string, error) {
	staged, inside := confine(h.step.dir, name)
	if !inside {
		return "", diag.Errorf(diag.Pos{}, "the output name %q leads out of the output folder", written).
			WithHint("names are relative to the step's output_path")
	}
	if strings.ContainsRune(name, 0) {
		return "", errors.New("an output name holds a NUL character")
	}
	if stage.Within(h.step.dir, stage.Compiled) && !stage.Within(staged, stage.Compiled) {
		h.Warn(diag.Warningf(h.step.Entry.Pos(), "the output name %q leads out of compiled/, so the file is not published", written))
	}
	return staged, nil
}

func (h *host) store(name string, data []byte, mode stage.Mode) error {
	now := writer{h.step.number, h.step.match}
	// A step that rewrites its own input means to.
	if earlier := h.writers[name]; h.staging.Has(name) && earlier != now && !stage.Within(name, h.Display(now.match)) {
		h.Warn(diag.Warningf(h.step.Entry.Pos(), "%s is written by %s and again by %s, which wins",
			name, h.Display(earlier.match), h.Display(now.match)))
	}
	h.writers[name] = now
	h.step.written = append(h.step.written, name)
	mode.Secret = mode.Secret || h.step.sawSecret
	return h.staging.Write(name, data, mode)
}
