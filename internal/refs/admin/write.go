package admin

import (
	"context"
	"encoding/base64"
	"io"
	"os"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/refs/session"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// Keys say what a ref is encrypted with: a target's settings, and the flags that add to them.
type Keys struct {
	Target     string
	Recipients []string
	Key        string

	VaultAuth, VaultMount, VaultPath, VaultKey string
}

// An Input is a file, or Stdin if its name is "-".
type Input struct {
	Name  string
	Stdin io.Reader
}

func (in Input) String() string {
	if in.Name == "-" {
		return "standard input"
	}
	return in.Name
}

// read gives up when ctx ends, since a terminal or a pipe may never end.
func (in Input) read(ctx context.Context) ([]byte, error) {
	var (
		data []byte
		err  error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if in.Name == "-" {
			data, err = io.ReadAll(in.Stdin)
		} else {
			data, err = os.ReadFile(in.Name)
		}
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-done:
	}
	if err != nil {
		return nil, cannotRead(in.String(), err)
	}
	return data, nil
}

// A Secret is what to store.
type Secret struct {
	Input
	Base64 bool // store its base64 text
	Binary bool // it need not be UTF-8
}

// Write stores secret as the ref that token, TYPE:PATH, names.
func (a Admin) Write(ctx context.Context, token string, secret Secret, keys Keys) error {
	typ, path, err := parseToken(token)
	if err != nil {
		return err
	}
	draft := refs.Draft{Path: path, Base64: secret.Base64}
	if draft.Settings, err = a.settings(typ, keys); err != nil {
		return err
	}
	if typ == "vaultkv" {
		draft.Location = []string{keys.VaultMount, keys.VaultPath, keys.VaultKey}
	}
	if draft.Value, err = secret.read(ctx); err != nil {
		return err
	}
	if !secret.Binary && !utf8.Valid(draft.Value) {
		return diag.Newf("%s is not UTF-8 text", secret.Input).WithHint("pass --binary to store its bytes")
	}
	if secret.Base64 {
		draft.Value = base64.StdEncoding.AppendEncode(nil, draft.Value)
	}
	return about("cannot store "+token, session.NewStore(a.Refs).Write(ctx, typ, draft))
}

// settings returns what the backend of typ is given.
func (a Admin) settings(typ string, keys Keys) (settings value.Value, err error) {
	if keys.Target != "" {
		inv, err := a.Inventory()
		if err != nil {
			return settings, err
		}
		target, err := inv.Load(context.TODO(), keys.Target)
		if err != nil {
			return settings, inTarget(keys.Target, err)
		}
		settings = target.Settings.Secrets.Get(typ)
	}
	switch typ {
	case "gpg", "age":
		return a.withRecipients(settings, typ, keys), nil
	case "vaultkv", "vaulttransit":
		return withText(settings, "auth", keys.VaultAuth), nil
	}
	return withText(settings, "key", keys.Key), nil
}

func (a Admin) withRecipients(settings value.Value, typ string, keys Keys) value.Value {
	if len(keys.Recipients) == 0 {
		return settings
	}
	if settings.Get("recipients").Len() > 0 {
		a.Report(diag.Warningf(diag.Pos{}, "--recipients is ignored, because the target %s has %s recipients", keys.Target, typ).
			WithHint("leave out -t to use the flag"))
		return settings
	}
	var recipients []value.Value
	for _, name := range keys.Recipients {
		recipient := value.NewString(name)
		if typ == "gpg" {
			recipient = value.NewMap(value.Field("name", recipient))
		}
		recipients = append(recipients, recipient)
	}
	return settings.With("recipients", value.NewList(recipients...))
}

func withText(settings value.Value, key, text string) value.Value {
	if text == "" {
		return settings
	}
	return settings.With(key, value.NewString(text))
}
