// Package reveal does `purser refs --reveal`: it fills the values into output that was compiled with tags.
package reveal

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/internal/refs/rewrite"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// A run is one call. It keeps what it revealed and read out of all messages.
type run struct {
	*rewrite.Rewriter
	options session.Options
	store   *session.Store
	tree    *files.Tree
	notes   []*diag.Diagnostic
}

func begin(options session.Options, quoting codec.Quoting) *run {
	options.Reveal, options.Mode = session.RevealAll, session.NoGenerate
	r := &run{options: options, store: session.NewStore(options), tree: files.NewTree(options.Dir)}
	r.Rewriter = &rewrite.Rewriter{
		Session: r.store.NewSession(value.Value{}, r.tree.NewReader("")), Quoting: quoting,
		Warn: func(d *diag.Diagnostic) { r.notes = append(r.notes, d) },
	}
	return r
}

// finish returns no data if any tag failed.
func (r *run) finish(ctx context.Context, data []byte, err error) (*refs.Revealed, error) {
	err = diag.Map(err, func(d *diag.Diagnostic) { d.Message, d.Detail = r.store.Redact(d.Message), r.store.Redact(d.Detail) })
	err = errors.Join(err, r.Session.Settle(ctx), session.CheckEnv(r.Session.Usage().Env)) // these only name refs

	result := &refs.Revealed{}
	for _, note := range slices.Concat(r.notes, r.Session.Usage().Notes) {
		private := *note
		private.Private = true
		result.Warnings = append(result.Warnings, &private)
	}
	if err != nil {
		return result, diag.Map(err, func(d *diag.Diagnostic) { d.Private = true })
	}
	result.Data = data
	return result, nil
}

// Text returns text with its tags revealed.
func Text(ctx context.Context, options session.Options, text string) (*refs.Revealed, error) {
	r := begin(options, codec.Safe)
	revealed, err := r.String(ctx, text, rewrite.AllTags)
	return r.finish(ctx, []byte(revealed), err)
}

// Files reveals a file, a folder's files or a stream.
func Files(ctx context.Context, options session.Options, o refs.RevealOptions) (*refs.Revealed, error) {
	quoting := codec.Safe
	if o.KapitanQuoting {
		quoting = codec.Kapitan
	}
	r := begin(options, quoting)
	if o.OutputPath != "" {
		return r.toFolder(ctx, o)
	}
	data, err := r.toStream(ctx, o)
	return r.finish(ctx, data, err)
}

// RefFile returns the value of a ref file, wherever it is, by its own type.
func RefFile(ctx context.Context, options session.Options, input refs.Input) (*refs.Revealed, error) {
	r := begin(options, codec.Safe)
	data, err := r.refFile(ctx, input)
	return r.finish(ctx, data, err)
}

func (r *run) refFile(ctx context.Context, input refs.Input) ([]byte, error) {
	data, err := reffile.ReadInput(ctx, r.options.Dir, input)
	if err != nil {
		return nil, err
	}
	file, err := reffile.Parse(input.String(), data)
	if err != nil {
		return nil, err
	}
	t, _ := r.options.Registry.Lookup(file.Type)
	switch {
	case t.Backend == nil:
		return nil, diag.Newf("cannot reveal %s: its type is missing or not known", input).
			WithHint("name the type in a tag instead: purser refs --reveal --tag '?{TYPE:PATH}'")
	case t.Source == refs.Environment:
		return r.envFile(input, t, file)
	}
	secret, err := t.Backend.Open(ctx, file.Record())
	return []byte(reffile.Text(secret)), diag.Map(err, func(d *diag.Diagnostic) { d.Message = "cannot reveal " + input.String() + ": " + d.Message })
}

// envFile takes the ref's path from the file's place in the refs folder, or else from its name.
func (r *run) envFile(input refs.Input, t reftypes.Type, file reffile.File) ([]byte, error) {
	if input.Path == "" {
		if r.options.StrictEnv {
			return nil, fmt.Errorf("an env ref on %s has no name and so only its default, which --strict-env ignores", input)
		}
		return []byte(file.Data), nil
	}
	env, err := r.Session.Environment()
	if err != nil {
		return nil, err
	}
	path, inside := files.Below(r.store.Folder(t).Abs("."), r.tree.Abs(input.Path))
	if !inside {
		path = filepath.Base(input.Path)
	}
	answer := env.Lookup(filepath.ToSlash(path), &file.Data)
	if !answer.Found() {
		return nil, answer.Missing(input.Path, "")
	}
	if note := answer.Note(); note != nil {
		r.Warn(note)
	}
	return []byte(answer.Value), nil
}
