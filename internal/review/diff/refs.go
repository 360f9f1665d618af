package diff

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/refs"
)

// A refComparer compares texts by what their tags stand for. The same tag may stand for another value,
// since one in base64 or in a copied file carries no hash.
type refComparer struct {
	old, now *side
	verdicts once.Map[[2]string, verdict] // by type and path
}

// A verdict is what became of a ref. It is zero if its file is the same.
type verdict struct {
	kind compile.DifferenceKind
	says string // the end of a sentence about its tag
}

func (s *side) tagsIn(text string) []session.Tag { return session.TagsOf(s.Engine.Refs.Registry, text) }

func (s *side) named(text string) string { return session.Named(text, s.tagsIn(text)) }

// compareTexts leaves the path and the values of the change to its caller.
func (r *refComparer) compareTexts(ctx context.Context, old, now string) (c change, differs bool) {
	old = r.old.local(old)
	var notes, rotated []string
	oldTags := map[string]bool{}
	for _, tag := range r.old.tagsIn(old) {
		oldTags[tag.String()] = true
	}
	for _, tag := range r.now.tagsIn(now) {
		if !oldTags[tag.String()] {
			continue
		}
		delete(oldTags, tag.String())
		v := r.verdictOf(ctx, tag)
		if v.kind != "" {
			notes = append(notes, tag.String()+" "+v.says)
		}
		if v.kind == compile.Changed {
			rotated = append(rotated, tag.String())
		}
	}
	if old == now && notes == nil {
		return c, false
	}
	c = change{kind: compile.Changed, note: strings.Join(notes, "; "), rotated: rotated, noteOnly: r.old.named(old) == r.now.named(now)}
	switch {
	case !c.noteOnly || rotated != nil:
	case notes == nil || r.old.payloads(old) != r.now.payloads(now):
		c.note = "a tag has another hash, payload or generator"
	default:
		c.kind = compile.Reencrypted
	}
	return c, true
}

func (r *refComparer) verdictOf(ctx context.Context, tag session.Tag) verdict {
	if tag.Path == "" || r.old == r.now {
		return verdict{}
	}
	return r.verdicts.Value([2]string{tag.Type, tag.Path}, func() verdict { return r.judge(ctx, tag) })
}

// compareAsked reports a new value that code asked for on both sides and that no tag shows, as when only its hash is written.
func (o *outputComparer) compareAsked(ctx context.Context, old, now []session.Tag) {
	for _, tag := range now {
		v, name := o.refs.verdictOf(ctx, tag), tag.String()
		if v.kind == compile.Changed && slices.ContainsFunc(old, func(t session.Tag) bool { return t.String() == name }) &&
			!slices.ContainsFunc(o.findings, func(f finding) bool { return slices.Contains(f.rotated, name) }) {
			c := change{kind: v.kind, note: name + " " + v.says, rotated: []string{name}}
			o.findings = append(o.findings, finding{change: c, object: "what is computed from a ref", whole: true})
		}
	}
}

// payloads returns the embedded tags of a text, which no file speaks for.
func (s *side) payloads(text string) (all string) {
	for _, tag := range s.tagsIn(text) {
		if tag.Path == "" {
			all += text[tag.Start:tag.End]
		}
	}
	return all
}

// fileOf returns what the project holds of a ref, or nil.
func (s *side) fileOf(t reftypes.Type, path string) (content []byte) {
	switch {
	case t.PathIsFile:
		content, _ = os.ReadFile(s.Abs(path))
	case t.Getter == nil && reffile.CheckPath(path) == nil:
		content, _ = os.ReadFile(s.store.Folder(t).Abs(path))
	}
	return content
}

func (r *refComparer) judge(ctx context.Context, tag session.Tag) verdict {
	t, known := r.now.Engine.Refs.Registry.Lookup(tag.Type)
	if !known {
		return verdict{}
	}
	switch old, now := r.old.fileOf(t, tag.Path), r.now.fileOf(t, tag.Path); {
	case bytes.Equal(old, now):
		return verdict{}
	case t.Backend != nil && r.isSameRecord(old, now):
		return verdict{}
	case tag.IsEnv():
		return verdict{compile.Changed, "has another default"}
	case old == nil:
		return verdict{compile.Changed, "has its first value"}
	case now == nil:
		return verdict{compile.Changed, "has lost its file"}
	case t.Backend == nil:
		return verdict{compile.Changed, "has another file"}
	default:
		return r.judgeRecords(ctx, tag.Path, t, old, now)
	}
}

func (r *refComparer) isSameRecord(old, now []byte) bool {
	payload := func(content []byte) string {
		file, err := reffile.Parse("", content)
		if text, payloadErr := file.Payload(""); err == nil && payloadErr == nil {
			return text + file.Revision
		}
		return string(content)
	}
	return payload(old) == payload(now)
}

// judgeRecords tells a new value from new ciphertext, if the file says so or a key on this machine does.
func (r *refComparer) judgeRecords(ctx context.Context, path string, t reftypes.Type, oldContent, content []byte) verdict {
	old, oldErr := reffile.Parse(path, oldContent)
	now, err := reffile.Parse(path, content)
	if oldErr != nil || err != nil {
		return verdict{compile.Changed, "has another file"}
	}
	if now.Revision != old.Revision && now.Data == old.Data {
		return verdict{compile.Changed, "was rotated or written again"}
	}
	sameValue := verdict{compile.Reencrypted, "was encrypted again, and has the same value"}
	if now.HasValueOf(old, path) && now.Revision == old.Revision {
		return sameValue
	}
	if before, opened := r.open(ctx, t, old); opened {
		if after, opened := r.open(ctx, t, now); opened && bytes.Equal(before, after) && old.Base64 == now.Base64 {
			return sameValue
		} else if opened {
			return verdict{compile.Changed, "was rotated"}
		}
	}
	if auditor, ok := t.Backend.(refs.Auditor); ok && !slices.Equal(auditor.Readers(old.Record()), auditor.Readers(now.Record())) {
		return verdict{compile.Changed, "has other readers, and may have a new value"}
	}
	return verdict{compile.Changed, "was rotated or written again"}
}

func (r *refComparer) open(ctx context.Context, t reftypes.Type, file reffile.File) (secret []byte, ok bool) {
	if own, known := r.now.Engine.Refs.Registry.Lookup(file.Type); known {
		t = own
	}
	if t.Backend == nil || t.Secrecy == refs.Encrypted && !t.Local {
		return nil, false
	}
	secret, err := t.Backend.Open(ctx, file.Record())
	return secret, err == nil
}
