package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/purser-dev/purser/internal/files/dirlock"
	"github.com/purser-dev/purser/internal/refs/redact"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

// Write stores a ref of that type, replacing any that is there. A failure leaves the old one whole.
func (s *Store) Write(ctx context.Context, typ string, draft refs.Draft) error {
	t, err := s.typeNamed(ctx, typ)
	if err != nil {
		return err
	}
	if err := checkWritable(draft.Path); err != nil {
		return err
	}
	switch {
	case t.Backend != nil:
		// Sealing comes first so that its failure leaves no folder, but not before the path is known to be good.
		if _, err := s.refs.Resolve(draft.Path); err != nil {
			return err
		}
		data, err := seal(ctx, t, draft)
		if err != nil {
			return err
		}
		return s.refs.Update(ctx, draft.Path, func() ([]byte, error) { return data, nil })
	case t.Getter != nil:
		return s.put(ctx, t, keyOf(t, draft.Path), draft.Value)
	}
	return s.secrets.Update(ctx, draft.Path, func() ([]byte, error) { return append([]byte{}, draft.Value...), nil })
}

// checkWritable refuses a path that no tag could name.
func checkWritable(path string) error {
	if err := reffile.CheckPath(path); err != nil {
		return err
	}
	for _, r := range path {
		if r == '@' || r == ':' || !isPathRune(r) {
			return diag.Newf("the ref path %q holds %q, so no tag could name it", path, r).WithHint(pathRule)
		}
	}
	return nil
}

func seal(ctx context.Context, t refs.Type, draft refs.Draft) ([]byte, error) {
	record, err := t.Backend.Seal(ctx, draft)
	if err != nil {
		return nil, without(draft.Value, err)
	}
	return reffile.File{Type: t.Name, Data: record.Data, Base64: record.Base64, Fields: record.Fields}.Bytes()
}

func (s *Store) put(ctx context.Context, t refs.Type, key refKey, secret []byte) error {
	k, ok := t.Getter.(refs.Keeper)
	if !ok {
		return diag.Newf("purser only reads the %s store", t.Name).WithHint("write the secret with the store's own tools")
	}
	if err := k.Put(ctx, key.path, secret); err != nil {
		return without(secret, err)
	}
	s.kept.Set(key, secret)
	return nil
}

// create stores a new ref unless another process was first. Sealing may write to a service, so it happens under the lock.
func (s *Store) create(ctx context.Context, t refs.Type, draft refs.Draft) error {
	s.storing.Lock()
	defer s.storing.Unlock()
	if t.Backend != nil {
		var content []byte
		err := s.refs.Update(ctx, draft.Path, func() (_ []byte, err error) {
			if s.refs.Has(draft.Path) {
				content, err = os.ReadFile(s.refs.Abs(draft.Path))
				return nil, err
			}
			content, err = seal(ctx, t, draft)
			return content, err
		})
		if err == nil {
			s.appeared.Store(keyOf(t, draft.Path).path, content)
		}
		return err
	}
	// A project that only uses keepers has no refs folder to lock.
	unlock, err := dirlock.Lock(ctx, s.options.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	key := keyOf(t, draft.Path)
	secret, err := s.call(ctx, func() ([]byte, error) { return t.Getter.Get(ctx, key.path) })
	if errors.Is(err, refs.ErrNotFound) {
		return s.put(ctx, t, key, draft.Value)
	}
	if err == nil {
		s.kept.Set(key, secret)
	}
	return err
}

// without hides secret in an error from a program or service that was given it.
func without(secret []byte, err error) error {
	var hidden redact.Secrets
	hidden.Add(string(secret))
	return diag.Map(err, func(d *diag.Diagnostic) {
		d.Message, d.Detail, d.Hint = hidden.Hide(d.Message), hidden.Hide(d.Detail), hidden.Hide(d.Hint)
	})
}

// writeCommand returns the command line that stores a ref.
func (s *Store) writeCommand(t refs.Type, path string) string {
	command := fmt.Sprintf("purser refs --write %s:%s -f FILE", t.Name, path)
	flag, folder, usual := "--refs-path", s.refs.Name, reffile.DefaultRefsPath
	if t.Source == refs.Mounted {
		flag, folder, usual = "--file-refs-path", s.secrets.Name, reffile.DefaultFileRefsPath
	}
	if folder == usual {
		return command
	}
	if strings.ContainsFunc(folder, func(r rune) bool { return !isPathRune(r) }) {
		folder = "'" + strings.ReplaceAll(folder, "'", `'\''`) + "'"
	}
	return command + " " + flag + " " + folder
}
