package host

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/refs/redact"
	"github.com/purser-dev/purser/internal/refs/rewrite"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/value"
)

// replacing returns the rewriter, set to add the secrecy of each value that it puts in.
func (h *host) replacing(secrecy *stage.Secrecy) *rewrite.Rewriter {
	h.rewriter.Replaced = func(r session.Replacement) {
		if !r.Revealed {
			return
		}
		own := stage.Secrecy{Revealed: true, Secret: r.Secret}
		if r.Secret && r.Env != nil {
			own.Variables = []string{r.Env.Variable}
		} else if r.Secret {
			h.step.runsAlways("it reveals secrets")
		}
		if *secrecy = secrecy.Join(own); secrecy == &h.step.taint {
			h.noteComputed(r.Text)
		}
	}
	return h.rewriter
}

func (h *host) Reveal(ctx context.Context, v value.Value, scope input.Scope) (value.Value, error) {
	s := h.step
	if scope == input.EnvRefs {
		return h.replacing(&s.taint).Env(ctx, v)
	}
	tags := s.session.Tags(v.Text())
	h.noteAsked(ctx, tags)
	// Another value could lead to other reads, and a survey must hold for every value.
	if s.has(input.RunsCode) && len(tags) > 0 {
		s.record.Computes = true
		if slices.ContainsFunc(tags, s.session.Reveals) {
			h.outcome.unsure("it computes with the value of a ref")
		}
	}
	text, err := h.replacing(&s.taint).Reveal(ctx, v.Text())
	return value.NewString(text), err
}

func (h *host) Resolve(ctx context.Context, text value.Value, scope input.Scope) ([]input.Ref, error) {
	scopes := [...]rewrite.Scope{input.AnyRef: rewrite.RevealedTags, input.EnvRefs: rewrite.RevealedEnvTags, input.EveryTag: rewrite.AllTags}
	// Any other tag that stays has a hash, which follows its value.
	h.noteAsked(ctx, slices.DeleteFunc(h.step.session.Tags(text.Text()), func(tag session.Tag) bool { return !tag.IsEnv() }))
	resolved, err := h.rewriter.Resolve(ctx, text, scopes[scope])
	refs := make([]input.Ref, len(resolved))
	for i, r := range resolved {
		refs[i] = input.Ref{
			Start: r.Tag.Start, End: r.Tag.End, Name: r.Tag.String(), Text: r.Text,
			Env: r.Tag.IsEnv(), Secret: r.Secret, Hidden: r.Stays, Changes: r.Changes,
		}
		if r.Secret && r.Env == nil {
			h.step.runsAlways("it reveals secrets")
		}
		if r.Revealed {
			h.step.spent.Revealed = true
			h.noteComputed(r.Text)
		}
	}
	return refs, err
}

// noteAsked makes the step depend on those refs even while their tags stay, since a compile with --reveal does.
func (h *host) noteAsked(ctx context.Context, tags []session.Tag) {
	for _, tag := range tags {
		h.step.session.Depend(ctx, tag)
	}
	h.outcome.Asked = append(h.outcome.Asked, tags...)
}

func (h *host) noteComputed(text string) {
	h.step.computed = append(h.step.computed, text)
	// The rewriter must learn of a tag in such a value, or later steps would replace it.
	h.step.rewrites = h.step.rewrites || strings.Contains(text, "?{")
}

func (h *host) Computed(ctx context.Context, sources []input.Source) error {
	return uses(ctx, h.replacing(&h.step.taint), sources)
}

func uses(ctx context.Context, r *rewrite.Rewriter, sources []input.Source) error {
	for _, source := range sources {
		if err := r.Uses(ctx, source.Tag, source.InSecret); err != nil {
			return err
		}
	}
	return nil
}

func (h *host) DumpYAML(ctx context.Context, documents ...value.Value) string {
	return h.rewriter.Dump(ctx, documents...)
}

func (h *host) Checksum(digest string, tags []string) string {
	return h.step.session.ChecksumTag(digest, tags)
}

// noteContent passes the secrecy of an output file on to the step that reads it.
func (h *host) noteContent(path string) {
	s := h.step
	if name, staged := files.Below(h.staging.Dir, path); staged {
		s.taint = s.taint.Join(h.staging.SecrecyOf(filepath.ToSlash(name)))
	} else if len(h.outcome.Project)+len(h.shared.project) > 0 {
		s.taint = s.taint.Join(h.projectSecrecy(path))
	}
	if name, published := h.publishedName(path); published {
		s.taint = s.taint.Join(h.publishedSecrecy(strings.TrimPrefix(name, stage.Compiled+"/"), path))
	}
}

// publishedSecrecy is that of another target's file. Of one that an earlier run wrote, only the mode tells.
func (h *host) publishedSecrecy(name, path string) stage.Secrecy {
	secrecy := h.shared.upcoming[name].Secrecy
	info, err := h.step.reader.Stat(path)
	if err == nil && info.Mode().IsRegular() && info.Mode()&stage.OthersRead == 0 && h.shared.Area.Allowed&stage.OthersRead != 0 {
		secrecy.Revealed, secrecy.Secret = true, true
	}
	if secrecy.Secret && err == nil && info.Size() <= keptBytes {
		data, _ := h.tree.FS().ReadFile(path) // the step's own read reports a failure
		for line := range strings.Lines(string(data)) {
			_, entry, _ := strings.Cut(line, ": ")
			h.hidden.Add(strings.Trim(entry, " \r\n\"',"))
		}
		h.hidden.Add(string(data))
	}
	return secrecy
}

// withoutValues writes a value that the step computed with, in a name that it made, as a tag.
func (s *step) withoutValues(name string) string {
	if len(s.computed) == 0 {
		return name
	}
	return strings.ReplaceAll(redact.Hide(name, s.computed...), "[redacted]", "?{…}")
}

// checkStayingEnv holds the env tags to --strict-env in those files that no rewriter has compiled.
func (h *host) checkStayingEnv(ctx context.Context) error {
	s := h.step
	if !s.record.Verbatim || !s.session.IsStrict() {
		return nil
	}
	for _, name := range s.written {
		for _, text := range TextsIn(filepath.Join(h.staging.Dir, name)) {
			for _, tag := range s.session.Tags(text) {
				if tag.Pos.File = h.labelled(name); !tag.IsEnv() {
					continue
				}
				if _, err := s.session.Hidden(ctx, tag); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
