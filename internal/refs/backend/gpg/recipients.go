package gpg

import (
	"context"
	"strconv"
	"strings"
	"time"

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

func (b *Backend) configuredFingerprints(ctx context.Context, settings value.Value) ([]string, error) {
	if len(settings.Get("recipients").Items()) == 0 {
		return nil, backend.Errorf("no gpg recipients are set").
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
		}
		fingerprints = append(fingerprints, fingerprint)
	}
	return backend.Set(fingerprints), nil
}

func (b *Backend) lookUp(ctx context.Context, name string) (string, error) {
	result, err := b.run(ctx, nil, "--list-keys", "--with-colons", "--with-fingerprint", "--", name)
	if err != nil {
		return "", err
	}
	if fingerprint := firstUsableKey(string(result.output), time.Now()); fingerprint != "" {
		return fingerprint, nil
	}
	return "", backend.Errorf("gpg has no key for %q that has not expired", name).WithDetail(result.said).
		WithHint("import the recipient's public key with gpg --import, and check GNUPGHOME")
}

// firstUsableKey reads a listing in the format of GnuPG's doc/DETAILS: a key's pub line
// has its validity and expiry, and the next fpr line has its fingerprint.
func firstUsableKey(listing string, now time.Time) string {
	const kind, validity, expiry, fingerprint = 0, 1, 6, 9
	usable := false
	for line := range strings.Lines(listing) {
		fields := strings.Split(line, ":")
		switch {
		case len(fields) <= fingerprint:
		case fields[kind] == "pub":
			expires, err := strconv.ParseInt(fields[expiry], 10, 64)
			usable = fields[validity] != "r" && (err != nil || now.Unix() < expires)
		case fields[kind] == "fpr" && usable:
			return fields[fingerprint]
		}
	}
	return ""
}
