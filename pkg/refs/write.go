package refs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/purser-dev/purser/internal/files/dirlock"
	"github.com/purser-dev/purser/internal/refs/redact"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/pkg/diag"
)

// Write stores a ref of that type, replacing any that is there. A failure leaves the old one whole.
func (s *Store) Write(ctx context.Context, typ string, draft Draft) error {
	p, err := s.provider(ctx, typ)
	if err != nil {
		return err
	}
	if err := checkWritable(draft.Path); err != nil {
		return err
	}
	switch {
	case p.backend != nil:
		// Sealing comes first so that its failure leaves no folder, but not before the path is known to be good.
		if _, err := s.refs.Resolve(draft.Path); err != nil {
			return err
		}
		data, err := seal(ctx, typ, p.backend, draft)
		if err != nil {
			return err
		}
		return s.refs.Update(ctx, draft.Path, func() ([]byte, error) { return data, nil })
	case p.keeper != nil:
		return s.put(ctx, p.keeper, keyOf(typ, p, draft.Path), draft.Value)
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
			return diag.Errorf(diag.Pos{}, "the ref path %q holds %q, so no tag could name it", path, r).WithHint(pathRule)
		}
	}
	return nil
}

func seal(ctx context.Context, typ string, b Backend, draft Draft) ([]byte, error) {
	record, err := b.Seal(ctx, draft)
	if err != nil {
		return nil, without(draft.Value, err)
	}
	return reffile.File{Type: typ, Data: record.Data, Base64: record.Base64, Fields: record.Fields}.Bytes()
}

func (s *Store) put(ctx context.Context, k Keeper, key refKey, secret []byte) error {
	if err := k.Put(ctx, key.path, secret); err != nil {
		return without(secret, err)
	}
	s.kept.set(key, secret)
	return nil
}

// create stores a new ref unless another process was first. Sealing may write to a service, so it happens under the lock.
func (s *Store) create(ctx context.Context, typ string, p provider, draft Draft) error {
	s.storing.Lock()
	defer s.storing.Unlock()
	if p.backend != nil {
		return s.refs.Update(ctx, draft.Path, func() ([]byte, error) {
			if s.refs.Has(draft.Path) {
				return nil, nil
			}
			return seal(ctx, typ, p.backend, draft)
		})
	}
	// A project that only uses keepers has no refs folder to lock.
	unlock, err := dirlock.Lock(ctx, s.options.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	key := keyOf(typ, p, draft.Path)
	secret, err := s.call(ctx, func() ([]byte, error) { return p.keeper.Get(ctx, key.path) })
	if errors.Is(err, ErrNotFound) {
		return s.put(ctx, p.keeper, key, draft.Value)
	}
	if err == nil {
		s.kept.set(key, secret)
	}
	return err
}

// without hides secret in an error from a program or service that was given it.
func without(secret []byte, err error) error {
	var hidden redact.Secrets
	hidden.Add(string(secret))
	return rewrite(err, func(d *diag.Diagnostic) {
		d.Message, d.Detail, d.Hint = hidden.Hide(d.Message), hidden.Hide(d.Detail), hidden.Hide(d.Hint)
	})
}

// rewrite returns err with change applied to a copy of each diagnostic.
func rewrite(err error, change func(*diag.Diagnostic)) error {
	var all []error
	for _, d := range diag.All(err) {
		change(d)
		all = append(all, d)
	}
	if len(all) == 1 {
		return all[0]
	}
	return errors.Join(all...)
}

// writeCommand returns the command line that stores a ref.
func (s *Store) writeCommand(typ, path string) string {
	command := fmt.Sprintf("purser refs --write %s:%s -f FILE", typ, path)
	flag, folder, usual := "--refs-path", s.refs.Name, reffile.DefaultRefsPath
	if typ == fileType {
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
