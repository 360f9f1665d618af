package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/purser-dev/purser/internal/refs/backend/kms"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/inventory"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// Files from before Kapitan wrote a type are gpg's.
const oldestType = "gpg"

// Update encrypts the ref that token names again, with keys.
func (a Admin) Update(ctx context.Context, token string, keys Keys) error {
	typ, path, err := parseToken(token)
	if err != nil {
		return err
	}
	backend, _ := a.backend(typ)
	if _, ok := backend.(refs.Rekeyer); !ok || typ == "vaulttransit" {
		return diag.Newf("cannot update %s: --update is for gpg, age, awskms, gkms and azkms refs", token).
			WithHint("--write replaces a ref, and --update-targets also covers vaulttransit")
	}
	folder := a.folder()
	if _, err := folder.Resolve(path); err != nil {
		return err
	}
	if !folder.Has(path) {
		paths, _ := folder.Paths(".")
		return diag.Newf("cannot update %s: there is no file %s", token, folder.Display(path)).WithHint(reffile.Hint(path, paths))
	}
	settings, err := a.settings(typ, keys)
	if err != nil {
		return err
	}
	return about("cannot update "+token, a.rekey(ctx, typ, path, backend, settings))
}

// rekey reads the file under the folder's lock, so that it cannot bring back a value that was replaced meanwhile.
func (a Admin) rekey(ctx context.Context, typ, path string, backend refs.Backend, settings value.Value) error {
	return a.folder().Update(ctx, path, reffile.Shared, func() ([]byte, error) {
		file, err := a.read(path)
		if err != nil {
			return nil, err
		}
		if kms.IsMock(settings) && !kms.IsMock(file.Fields) {
			return nil, diag.Newf("the key mock encrypts nothing, so the secret would be lost").
				WithHint("name a real key; to replace the ref by a stand-in, use --write")
		}
		secret, err := backend.Open(ctx, recordOf(file))
		if err != nil {
			return nil, err
		}
		record, err := backend.Seal(ctx, refs.Draft{Path: path, Value: secret, Base64: file.Base64, Settings: settings})
		if err != nil {
			return nil, err
		}
		return reffile.File{Type: typ, Data: record.Data, Base64: record.Base64, Fields: record.Fields}.Bytes()
	})
}

// CheckTargets compares the keys of the refs in each target's folder with that target's settings.
// A mismatch is an error, or with fix is encrypted again. One file's failure does not stop the others.
func (a Admin) CheckTargets(ctx context.Context, fix bool) error {
	inv, err := a.Inventory()
	if err != nil {
		return err
	}
	var (
		names    []string
		paths    [][]string
		failures []error
	)
	for _, name := range inv.Names() {
		found, err := a.folder().Paths(name)
		if failures = append(failures, err); len(found) > 0 {
			names, paths = append(names, name), append(paths, found)
		}
	}
	secrets := make([]*value.Value, len(names))
	failures = append(failures, eachTarget(inv, names, func(i int, target *inventory.Target) { secrets[i] = new(target.Settings.Secrets) }))
	for i, name := range names {
		switch {
		case secrets[i] == nil:
		case secrets[i].IsNull():
			failures = append(failures, diag.Newf("the target %s has refs in %s but no parameters.kapitan.secrets", name, a.folder().Display(name)).
				WithHint("add the keys that its refs should be encrypted with"))
		default:
			for _, path := range paths[i] {
				if ctx.Err() != nil {
					return ctx.Err()
				}
				failures = append(failures, inTarget(name, a.checkFile(ctx, path, *secrets[i], fix)))
			}
		}
	}
	return errors.Join(failures...)
}

func (a Admin) checkFile(ctx context.Context, path string, secrets value.Value, fix bool) error {
	file, err := a.read(path)
	if err != nil {
		return err
	}
	typ := cmp.Or(file.Type, oldestType)
	backend, _ := a.backend(typ)
	rekeyer, ok := backend.(refs.Rekeyer)
	settings, token := secrets.Get(typ), typ+":"+path
	if !ok || settings.IsNull() {
		return nil
	}
	mismatch, err := rekeyer.Mismatch(ctx, recordOf(file), settings)
	pos := diag.Pos{File: a.folder().Display(path)}
	switch {
	case err != nil || mismatch == "":
		return about("cannot check "+token, err)
	case !fix:
		return &diag.Diagnostic{
			Pos: pos, Private: true, Message: fmt.Sprintf("%s does not match its target's keys: %s", token, mismatch),
			Hint: "purser refs --update-targets encrypts it again",
		}
	}
	if err := a.rekey(ctx, typ, path, backend, settings); err != nil {
		return about("cannot update "+token, err)
	}
	a.Report(&diag.Diagnostic{Severity: diag.Note, Pos: pos, Private: true, Message: "encrypted again: " + mismatch})
	return nil
}
