package session

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/purser-dev/purser/internal/files/dirlock"
	"github.com/purser-dev/purser/internal/refs/envref"
	"github.com/purser-dev/purser/internal/refs/redact"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// Sources returns the folders and files that the values of refs come from.
func (s *Store) Sources() []string {
	return append([]string{s.refs.Abs("."), s.secrets.Abs(".")}, s.env.FileNames()...)
}

// Folder returns the folder in which a type has its files. That of a Getter has none of them.
func (s *Store) Folder(t reftypes.Type) reffile.Folder {
	if t.Source == refs.Mounted {
		return s.secrets
	}
	return s.refs
}

// CheckWritable refuses a read-only type, and a path that no tag could name or that leaves its folder.
func (s *Store) CheckWritable(t reftypes.Type, path string) error {
	if _, stores := t.Getter.(refs.Keeper); t.Getter != nil && !stores {
		return diag.Newf("purser only reads the %s store", t.Name).WithHint("write the secret with the store's own tools")
	}
	if err := reffile.CheckPath(path); err != nil && !t.FreePaths {
		return err
	}
	for _, r := range path {
		if r == '@' || r == ':' && !t.FreePaths || !isPathRune(r) {
			return diag.Newf("the ref path %q holds %q, so no tag could name it", path, r).WithHint(pathRule)
		}
	}
	if t.Getter != nil {
		return nil
	}
	_, err := s.Folder(t).Resolve(path)
	return err
}

// Write stores a ref, replacing any that is there. A failure leaves the old one whole.
func (s *Store) Write(ctx context.Context, typ string, draft refs.Draft) error {
	t, err := s.typeNamed(ctx, typ)
	if err == nil {
		err = s.CheckWritable(t, draft.Path)
	}
	if err != nil {
		return err
	}
	if keeper, ok := t.Getter.(refs.Keeper); ok {
		return s.put(ctx, keeper, t.ID(draft.Path), draft.Value)
	}
	if t.Source == refs.Mounted {
		return s.secrets.Write(ctx, draft.Path, reffile.Private, draft.Value)
	}
	// Sealing comes first so that its failure leaves no folder.
	file, err := s.SealNewValue(ctx, t, draft)
	if err != nil {
		return err
	}
	return s.refs.Save(ctx, draft.Path, AccessOf(t, draft), file)
}

// SealNewValue is Seal, but the file differs from the one that it replaces even if both point at the same place.
func (s *Store) SealNewValue(ctx context.Context, t reftypes.Type, draft refs.Draft) (reffile.File, error) {
	file, err := Seal(ctx, t, draft)
	if t.Points() && s.refs.Has(draft.Path) {
		file.Revision = rand.Text()[:8]
	}
	return file, err
}

// Seal returns the ref file for a draft.
func Seal(ctx context.Context, t reftypes.Type, draft refs.Draft) (reffile.File, error) {
	record, err := t.Backend.Seal(ctx, draft)
	return FileOf(t, record), without(draft.Value, err)
}

// FileOf returns the ref file that holds record.
func FileOf(t reftypes.Type, record refs.Record) reffile.File {
	return reffile.File{Type: t.Name, Data: record.Data, Base64: record.Base64, Fields: record.Fields}
}

// AccessOf keeps a file that gives a secret away from other users.
func AccessOf(t reftypes.Type, draft refs.Draft) reffile.Access {
	if t.Secrecy != refs.Unencrypted || t.Source == refs.Environment && !envref.NamesSecret(draft.Path) && !envref.LooksSecret(string(draft.Value)) {
		return reffile.Shared
	}
	return reffile.Private
}

func (s *Store) put(ctx context.Context, k refs.Keeper, key reftypes.ID, secret []byte) error {
	if err := k.Put(ctx, key.Path, secret); err != nil {
		return without(secret, err)
	}
	s.kept.Set(key, secret)
	return nil
}

// A newRef is what a tag asks for when its ref is absent. Its draft is not Generated if the tag only points into a store.
type newRef struct {
	typ          reftypes.Type
	draft        refs.Draft
	origin       reffile.Origin
	copiesSecret bool
}

// create stores a new ref unless another process was first. Sealing may write to a service, so it happens under the lock.
func (s *Store) create(ctx context.Context, fresh newRef) error {
	s.storing.Lock()
	defer s.storing.Unlock()
	create := s.createFile
	if fresh.typ.Backend == nil {
		create = s.createKept
	}
	action, err := create(ctx, fresh)
	if err == nil && action != "" {
		s.created = append(s.created, refs.Change{Action: action, Type: fresh.typ.Name, Path: fresh.typ.ID(fresh.draft.Path).Path})
	}
	return err
}

func (s *Store) createFile(ctx context.Context, fresh newRef) (action refs.Action, err error) {
	path, access := fresh.draft.Path, AccessOf(fresh.typ, fresh.draft)
	if fresh.copiesSecret && fresh.typ.Secrecy != refs.Encrypted {
		access = reffile.Private
	}
	var content []byte
	err = s.refs.Update(ctx, path, access, func() (_ []byte, err error) {
		if s.refs.Has(path) {
			content, err = os.ReadFile(s.refs.Abs(path))
			return nil, err
		}
		var file reffile.File
		if file, action, err = fresh.file(ctx); err == nil {
			content, err = file.Bytes()
		}
		return content, err
	})
	if err == nil {
		s.appeared.Store(fresh.typ.ID(path).Path, content)
	}
	return action, err
}

// file prefers a value that the store already holds: it may be in use.
func (n newRef) file(ctx context.Context) (reffile.File, refs.Action, error) {
	if adopter, ok := n.typ.Backend.(refs.Adopter); ok {
		record, err := adopter.Adopt(ctx, n.draft)
		if !errors.Is(err, refs.ErrNotFound) || !n.draft.Generated {
			return FileOf(n.typ, record), refs.Adopted, err
		}
	}
	file, err := Seal(ctx, n.typ, n.draft)
	file.Origin = n.origin
	return file, refs.Generated, err
}

func (s *Store) createKept(ctx context.Context, fresh newRef) (refs.Action, error) {
	// A project that only uses keepers has no refs folder to lock.
	unlock, err := dirlock.Lock(ctx, s.options.Dir)
	if err != nil {
		return "", err
	}
	defer unlock()
	keeper, key := fresh.typ.Getter.(refs.Keeper), fresh.typ.ID(fresh.draft.Path)
	secret, err := s.call(ctx, func() ([]byte, error) { return keeper.Get(ctx, key.Path) })
	if errors.Is(err, refs.ErrNotFound) {
		return refs.Generated, s.put(ctx, keeper, key, fresh.draft.Value)
	}
	if err == nil {
		s.kept.Set(key, secret)
	}
	return "", err
}

// without hides secret in an error from a program or service that was given it.
func without(secret []byte, err error) error {
	var hidden redact.Secrets
	hidden.Add(string(secret))
	return diag.Map(err, func(d *diag.Diagnostic) {
		d.Message, d.Detail, d.Hint = hidden.Hide(d.Message), hidden.Hide(d.Detail), hidden.Hide(d.Hint)
	})
}

// WriteCommand returns the command line that stores a ref.
func (s *Store) WriteCommand(t reftypes.Type, path string) string {
	command := fmt.Sprintf("purser refs --write %s:%s -f FILE", t.Name, path)
	flag, folder, usual := "--refs-path", s.Folder(t).Name, reffile.DefaultRefsPath
	if t.Source == refs.Mounted {
		flag, usual = "--file-refs-path", reffile.DefaultFileRefsPath
	}
	if folder == usual {
		return command
	}
	if strings.ContainsFunc(folder, func(r rune) bool { return !isPathRune(r) }) {
		folder = "'" + strings.ReplaceAll(folder, "'", `'\''`) + "'"
	}
	return command + " " + flag + " " + folder
}
