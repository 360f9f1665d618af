package session

import (
	"context"
	"errors"
	"fmt"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// A Replacement is what a tag stands for in this run's output.
type Replacement struct {
	Text     string    // the value of a file or Getter ref need not be UTF-8
	Stays    bool      // Text is still a tag: bare, hashed or embedded
	Revealed bool      // Text is a value that this run reveals, so no message or diff may show it
	Secret   bool      // of those, one that must stay out of git and from other users
	Pending  bool      // the ref or its value is absent, so Text is the tag itself, and Settle will say why
	Env      *EnvValue // where the value comes from, if it is a revealed env ref's
}

// Compile returns what tag stands for in this run's output. It generates an absent ref that has functions.
//
// If the ref, the source of its reveal function or its env value is absent, the result is
// Pending and there is no error: a later tag may generate it. Settle must follow.
func (s *Session) Compile(ctx context.Context, tag Tag) (Replacement, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.survey(tag)
	key := occurrence{tag.text, tag.InSecret}
	r, ok := s.compiled[key]
	if !ok {
		var err error
		r, err = s.compile(ctx, tag)
		if missing, ok := errors.AsType[*absence](err); ok {
			return s.postpone(tag, missing), nil
		}
		if err != nil {
			return Replacement{}, s.blame(tag, err)
		}
		s.compiled[key] = r
	}
	return r, nil
}

// An occurrence is all that decides a tag's Replacement.
type occurrence struct {
	text     string
	inSecret bool
}

func staying(text string) Replacement { return Replacement{Text: text, Stays: true} }

func (s *Session) compile(ctx context.Context, tag Tag) (Replacement, error) {
	if tag.isChecksum() {
		return s.checksum(ctx, tag)
	}
	t, err := s.typeOf(ctx, tag)
	if err != nil {
		return Replacement{}, err
	}
	_, writable := t.Getter.(refs.Keeper) // the tag of a store that is only read stays as it is, whatever the store holds
	s.usage.Kept = s.usage.Kept || writable || t.Getter != nil && s.Reveals(tag)
	if t.PathIsFile {
		s.reader.Depend(tag.Path)
	}
	if creates(tag, t) {
		if err := s.ensure(ctx, tag, t); err != nil {
			return Replacement{}, err
		}
	}
	ref, subvariable, err := s.find(ctx, tag, t)
	if err != nil {
		return Replacement{}, err
	}
	derived := s.derivationOf(ctx, tag, t)
	if err := s.checkFresh(ctx, tag, t, ref, derived); err != nil {
		return Replacement{}, err
	}
	switch {
	case t.Source == refs.Environment:
		return s.compileEnv(ctx, tag, t, ref)
	case t.Secrecy == refs.Public || s.Reveals(tag) && s.store.options.Mode != Survey:
		return s.reveal(ctx, tag, t, ref, subvariable, derived)
	case t.Backend == nil:
		return staying(tag.bare()), nil
	case tag.embedded():
		return staying("?{" + tag.Type + ":" + tag.name + tag.fields + "}"), nil
	case ref == nil:
		return Replacement{}, absent(t, tag.Path)
	case s.store.options.Form == Embedded && s.store.options.Mode != Survey:
		payload, err := s.store.payload(ctx, tag, t.Backend, ref)
		return staying("?{" + tag.Type + ":" + payload + ":" + embeddedMark + "}"), err
	}
	return staying(tag.hashed(ref)), nil
}

// typeOf returns what serves a tag that makes sense for its type.
func (s *Session) typeOf(ctx context.Context, tag Tag) (reftypes.Type, error) {
	t, err := s.store.typeNamed(ctx, tag.Type)
	if err == nil {
		err = tag.check()
	}
	_, stores := t.Getter.(refs.Keeper)
	switch {
	case err != nil:
	case t.Backend == nil && tag.fields != "":
		err = fmt.Errorf("a %s ref has no ref file, so its tag has no hash or other field after the path", tag.Type)
	case t.Source == refs.Mounted && tag.functions != "":
		err = diag.Newf("a %s ref cannot have generator functions: a missing mount must not become a new secret", t.Name).
			WithHint("drop the functions, or use a type such as base64 or age")
	case t.Getter != nil && !stores && tag.functions != "":
		err = diag.Newf("a %s ref cannot have generator functions: purser only reads that store", t.Name).
			WithHint("drop the functions, and create the secret with the store's own tools")
	case t.Source == refs.Environment && tag.embedded():
		err = fmt.Errorf("an %s ref cannot be embedded", t.Name)
	case !tag.embedded() && !t.FreePaths:
		err = reffile.CheckPath(tag.Path)
	}
	return t, err
}

// find returns the ref file that tag names or carries, or nil, and the sub-variable to pick.
func (s *Session) find(ctx context.Context, tag Tag, t reftypes.Type) (ref *stored, subvariable string, err error) {
	if t.Backend == nil {
		return nil, tag.subvariable(), nil
	}
	if tag.embedded() {
		file, subvariable, err := reffile.ParsePayload(tag.name)
		if err != nil {
			return nil, "", err
		}
		content, err := file.Payload("")
		return &stored{File: file, content: content, embedded: true}, subvariable, err
	}
	if ref, err = s.load(ctx, tag.Path); ref == nil {
		return nil, tag.subvariable(), err
	}
	if err = s.checkFile(tag, t, ref); err != nil && s.store.options.Mode == Survey {
		return nil, tag.subvariable(), nil // the commands that mend this survey first
	}
	return ref, tag.subvariable(), err
}

// A typeMismatch is a tag and a file that disagree on encryption.
type typeMismatch struct{ error }

func (e typeMismatch) Unwrap() error { return e.error }

// checkFile refuses a ref file that is not what its tag takes it for.
func (s *Session) checkFile(tag Tag, t reftypes.Type, ref *stored) error {
	file := func() string { return s.store.refs.Display(tag.Path) }
	if hash, ok := tag.hash(); ok && hash != ref.Hash(tag.Path) {
		return diag.Newf("the tag's hash is %q, but %s now has the hash %q", withoutPayload(hash), file(), ref.Hash(tag.Path)).
			WithHint("the ref has changed since this tag was written: compile again, or remove the hash from the tag")
	}
	own, known := s.store.options.Registry.Lookup(ref.Type)
	switch {
	case !known || (own.Secrecy == refs.Encrypted) == (t.Secrecy == refs.Encrypted):
		return nil
	case t.Secrecy == refs.Encrypted:
		return typeMismatch{diag.Newf("the tag says %s, but %s is a %s ref, which is not encrypted", t.Name, file(), own.Name).
			WithHint("encrypt it with: purser refs --update " + t.Name + ":" + tag.Path)}
	}
	return typeMismatch{diag.Newf("the tag says %s, but %s is encrypted, as a ref of the type %s", t.Name, file(), own.Name).
		WithHint("write ?{" + own.Name + ":" + tag.name + "}")}
}

// Depend reads, for the record, every file that revealing tag would use.
func (s *Session) Depend(ctx context.Context, tag Tag) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.survey(tag)
	t, err := s.typeOf(ctx, tag)
	if t.PathIsFile {
		s.reader.Depend(tag.Path)
	}
	if err != nil || tag.embedded() || t.Getter != nil {
		return
	}
	s.reader.Depend(s.store.Folder(t).Abs(tag.Path))
	if t.Source == refs.Environment {
		_, _ = s.store.env.Load(s.reader.ReadFile) // a failure is recorded too
	}
}
