package gpg

import (
	"cmp"
	"context"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// Mismatch compares the sets of recipients, as fingerprints.
func (b *Backend) Mismatch(ctx context.Context, record refs.Record, settings value.Value) (string, error) {
	want, err := b.configuredFingerprints(ctx, settings)
	if err != nil {
		return "", err
	}
	have, err := b.fingerprints(ctx, record.Fields)
	if err != nil {
		return "", err
	}
	return backend.RecipientMismatch(canonical(have), canonical(want)), nil
}

// Embed keeps the recipients alone, sorted and without repeats. A list that has
// names stays as it is, since embedding must not need gpg.
func (b *Backend) Embed(_ context.Context, record refs.Record) (value.Value, error) {
	recipients := record.Fields.Get("recipients")
	var fingerprints []string
	for _, recipient := range recipients.Items() {
		if fingerprint := backend.Text(recipient.Get("fingerprint")); fingerprint != "" {
			fingerprints = append(fingerprints, fingerprint)
		}
	}
	if len(fingerprints) == recipients.Len() {
		recipients = recipientList(backend.Set(fingerprints))
	}
	return value.NewMap(value.Field("recipients", recipients)), nil
}

// Readers returns the recipients as the record lists them.
func (*Backend) Readers(record refs.Record) (readers []string) {
	for _, recipient := range record.Fields.Get("recipients").Items() {
		readers = append(readers, cmp.Or(backend.Text(recipient.Get("fingerprint")), backend.Text(recipient.Get("name"))))
	}
	return readers
}

func recipientList(fingerprints []string) value.Value {
	items := make([]value.Value, len(fingerprints))
	for i, fingerprint := range fingerprints {
		items[i] = value.NewMap(value.Field("fingerprint", value.NewString(fingerprint)))
	}
	return value.NewList(items...)
}

// canonical undoes the spellings of a fingerprint that gpg accepts.
func canonical(fingerprints []string) []string {
	for i, fingerprint := range fingerprints {
		fingerprints[i] = strings.TrimPrefix(strings.ToUpper(strings.ReplaceAll(fingerprint, " ", "")), "0X")
	}
	return fingerprints
}

// isFingerprint also accepts a key ID, and the mark that picks a subkey.
func isFingerprint(text string) bool {
	digits, err := hex.DecodeString(strings.TrimSuffix(canonical([]string{text})[0], "!"))
	return err == nil && slices.Contains([]int{4, 8, 16, 20, 32}, len(digits))
}

func (b *Backend) configuredFingerprints(ctx context.Context, settings value.Value) ([]string, error) {
	if len(settings.Get("recipients").Items()) == 0 {
		return nil, diag.Newf("no gpg recipients are set").
			WithHint("set parameters.kapitan.secrets.gpg.recipients in the target, or pass --recipients to purser refs")
	}
	return b.fingerprints(ctx, settings)
}

func (b *Backend) fingerprints(ctx context.Context, fields value.Value) ([]string, error) {
	var fingerprints []string
	for _, recipient := range fields.Get("recipients").Items() {
		fingerprint, name := backend.Text(recipient.Get("fingerprint")), backend.Text(recipient.Get("name"))
		if fingerprint == "" {
			if name == "" {
				return nil, diag.Errorf(recipient.Pos(), "a gpg recipient has neither a fingerprint nor a name").
					WithHint("write {fingerprint: FINGERPRINT} or {name: ops@example.com}")
			}
			var err error
			fingerprint, err = b.names.Get(ctx, name, func() (string, error) { return b.lookUp(ctx, name) })
			if err != nil {
				return nil, err
			}
		} else if !isFingerprint(fingerprint) { // gpg would take it for a part of a name
			return nil, diag.Errorf(recipient.Pos(), "%q is not a gpg fingerprint", fingerprint).WithHint("write an address or a name as {name: …}")
		}
		fingerprints = append(fingerprints, fingerprint)
	}
	return backend.Set(fingerprints), nil
}
