package admin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/rewrite"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A format is how a file is read and printed. A folder gives its files of the first format that it has.
type format uint8

const (
	yamlFormat format = iota
	jsonFormat
	textFormat
)

func formatOf(name string) format {
	switch filepath.Ext(name) {
	case ".yml", ".yaml":
		return yamlFormat
	case ".json":
		return jsonFormat
	}
	return textFormat
}

// RevealText returns text with its tags revealed.
func (a Admin) RevealText(ctx context.Context, text string) ([]byte, error) {
	return a.revealing(ctx, codec.Safe, func(r *rewrite.Rewriter) ([]byte, error) {
		revealed, err := r.String(ctx, text, rewrite.AllTags)
		return []byte(revealed), err
	})
}

// Reveal returns a file, a folder's files or standard input with the tags revealed. It returns nothing if any of them fails.
func (a Admin) Reveal(ctx context.Context, input Input, quoting codec.Quoting) ([]byte, error) {
	return a.revealing(ctx, quoting, func(r *rewrite.Rewriter) ([]byte, error) {
		if input.Name == "-" {
			data, err := input.read(ctx)
			if err != nil {
				return nil, err
			}
			revealed, err := r.Manifests(ctx, string(data))
			return []byte(revealed), err
		}
		names, err := a.filesToReveal(input.Name)
		if err != nil {
			return nil, err
		}
		return revealFiles(ctx, r, names)
	})
}

// revealing runs work with a Rewriter, and keeps what it revealed and read out of all messages.
func (a Admin) revealing(ctx context.Context, quoting codec.Quoting, work func(*rewrite.Rewriter) ([]byte, error)) ([]byte, error) {
	options := a.Refs
	options.Reveal, options.Mode = session.RevealAll, session.NoGenerate
	store := session.NewStore(options)
	s := store.NewSession(value.Value{}, nil)
	var notes []*diag.Diagnostic
	out, err := work(&rewrite.Rewriter{Session: s, Quoting: quoting, Warn: func(d *diag.Diagnostic) { notes = append(notes, d) }})
	err = diag.Map(err, func(d *diag.Diagnostic) { d.Message, d.Detail = store.Redact(d.Message), store.Redact(d.Detail) })
	err = errors.Join(err, s.Settle(ctx)) // these only name refs

	for _, note := range slices.Concat(notes, s.Usage().Notes) {
		private := *note
		private.Private = true
		a.Report(&private)
	}
	if err != nil {
		return nil, diag.Map(err, func(d *diag.Diagnostic) { d.Private = true })
	}
	return out, nil
}

func (a Admin) filesToReveal(name string) ([]string, error) {
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return []string{name}, nil
	}
	all, err := filesBelow(name)
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		a.Report(diag.Warningf(diag.Pos{}, "the folder %s has no files", name))
		return nil, nil
	}
	chosen := textFormat
	for _, file := range all {
		chosen = min(chosen, formatOf(file))
	}
	var names, others []string
	for _, file := range all {
		if formatOf(file) == chosen {
			names = append(names, file)
		} else {
			others = append(others, file)
		}
	}
	if others != nil {
		kind := [...]string{yamlFormat: "YAML", jsonFormat: "JSON"}[chosen]
		a.Report(diag.Notef(diag.Pos{}, "only the %s files of %s are printed; these are left out:", kind, name).WithDetail(strings.Join(others, "\n")))
	}
	return names, nil
}

// filesBelow lists a folder's files by name, then those of its folders. Links to folders are not followed.
func filesBelow(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, cannotRead(dir, err)
	}
	var files, nested []string
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		switch info, err := os.Stat(name); {
		case reffile.IsLeftover(entry.Name()):
		case entry.IsDir():
			below, err := filesBelow(name)
			if err != nil {
				return nil, err
			}
			nested = append(nested, below...)
		case err != nil || info.Mode().IsRegular():
			files = append(files, name)
		}
	}
	return append(files, nested...), nil
}

func revealFiles(ctx context.Context, r *rewrite.Rewriter, names []string) ([]byte, error) {
	contents, failures := make([]value.Value, len(names)), make([]error, len(names))
	for i, name := range names {
		contents[i], failures[i] = load(ctx, name, r)
	}
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	r.Prefetch(ctx, value.NewList(contents...))
	var out []byte
	for i, name := range names {
		if i > 0 && formatOf(name) == jsonFormat {
			out = append(out, '\n')
		}
		var revealed []byte
		revealed, failures[i] = revealFile(ctx, r, name, contents[i])
		out = append(out, revealed...)
	}
	return out, errors.Join(failures...)
}

// load returns a YAML file's documents as a list, a JSON file's value, or any other file as a string.
func load(ctx context.Context, name string, r *rewrite.Rewriter) (value.Value, error) {
	data, err := Input{Name: name}.read(ctx)
	if err != nil {
		return value.Value{}, err
	}
	options := codec.ReadOptions{File: name, Private: true, Dialect: r.Quoting.Dialect(), Warn: r.Warn}
	switch formatOf(name) {
	case yamlFormat:
		documents, err := codec.ReadYAMLStream(data, options)
		return value.NewList(documents...), err
	case jsonFormat:
		return codec.ReadJSON(data, options)
	}
	return value.NewString(string(data)), nil
}

func revealFile(ctx context.Context, r *rewrite.Rewriter, name string, content value.Value) ([]byte, error) {
	if formatOf(name) == textFormat {
		text, err := r.Text(ctx, name, content.Text(), rewrite.AllTags)
		return []byte(text), err
	}
	revealed, err := r.Tree(ctx, name, content, rewrite.AllTags)
	if err != nil {
		return nil, err
	}
	if formatOf(name) == jsonFormat {
		return codec.AppendJSON(nil, codec.JSONStyle{Indent: 4}, revealed)
	}
	return codec.AppendYAML(nil, codec.YAMLStyle{ExplicitStart: true, Quoting: r.Quoting, KeepBare: true}, revealed.Items()...), nil
}

// RevealRefFile returns the value of a ref file, wherever it is, by its own type.
func (a Admin) RevealRefFile(ctx context.Context, input Input) ([]byte, error) {
	data, err := input.read(ctx)
	if err != nil {
		return nil, err
	}
	file, err := reffile.Parse(input.String(), data)
	if err != nil {
		return nil, err
	}
	backend, ok := a.backend(file.Type)
	switch {
	case !ok:
		return nil, diag.Newf("cannot reveal %s: its type is missing or not known", input).
			WithHint("name the type in a tag instead: purser refs --reveal --tag '?{TYPE:PATH}'")
	case file.Type == "env":
		return a.revealEnvFile(input, file)
	}
	secret, err := backend.Open(ctx, recordOf(file))
	if err != nil {
		return nil, about("cannot reveal "+input.String(), err)
	}
	return []byte(reffile.Text(secret)), nil
}

func (a Admin) revealEnvFile(input Input, file reffile.File) ([]byte, error) {
	if input.Name == "-" {
		if a.Refs.StrictEnv {
			return nil, fmt.Errorf("an env ref on %s has no name and so only its default, which --strict-env ignores", input)
		}
		return []byte(file.Data), nil
	}
	env, err := a.environment()
	if err != nil {
		return nil, err
	}
	answer := env.Lookup(filepath.Base(input.Name), &file.Data)
	if !answer.Found() {
		return nil, answer.Missing(input.Name, "")
	}
	if note := answer.Note(); note != nil {
		a.Report(note)
	}
	return []byte(answer.Value), nil
}
