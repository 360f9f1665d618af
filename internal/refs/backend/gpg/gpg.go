// Package gpg encrypts refs with the user's gpg program, key store and agent.
package gpg

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	// A person may be typing a passphrase.
	timeout = 2 * time.Minute
	// gpg-agent serves all of them from one small pool of locked memory.
	concurrentRuns = 4
)

// Backend stores gpg refs.
type Backend struct {
	service *backend.Service
	runs    proc.Gate
	names   once.Map[string, string] // fingerprints
}

// New returns the gpg backend.
func New(env backend.Env) *Backend {
	return &Backend{
		service: &backend.Service{Env: env, Name: "gpg", Check: "check whether gpg-agent is waiting for a passphrase", Timeout: timeout},
		runs:    make(proc.Gate, concurrentRuns),
	}
}

// Seal signs a draft with the default key, and encrypts it to the recipients in its settings.
func (b *Backend) Seal(ctx context.Context, draft refs.Draft) (refs.Record, error) {
	fingerprints, err := b.configuredFingerprints(ctx, draft.Settings)
	if err != nil {
		return refs.Record{}, err
	}
	args := []string{"--encrypt", "--sign", "--no-armor", "--no-textmode", "--no-encrypt-to", "--no-groups"}
	for _, fingerprint := range fingerprints {
		args = append(args, "--recipient", fingerprint)
	}
	result, err := b.run(ctx, draft.Value, args...)
	if err != nil {
		return refs.Record{}, err
	}
	if result.failed {
		hint := "check that each recipient's public key is imported, trusted and not expired"
		if !result.reported("INV_RECP") {
			hint = "gpg also signs the ref: check that you have a secret key, and that it can be unlocked (export GPG_TTY=$(tty))"
		}
		return refs.Record{}, diag.Newf("gpg cannot encrypt to %s", strings.Join(fingerprints, ", ")).WithDetail(result.said).WithHint(hint)
	}
	if err := b.checkReaders(ctx, result.output, len(fingerprints)); err != nil {
		return refs.Record{}, err
	}
	return backend.NewRecord(draft, result.output, "recipients", recipientList(fingerprints)), nil
}

// checkReaders counts the keys that open a message, since no option undoes a recipient line in gpg.conf.
func (b *Backend) checkReaders(ctx context.Context, message []byte, named int) error {
	result, err := b.run(ctx, message, "--decrypt", "--list-only")
	readers := slices.DeleteFunc(result.statuses, func(keyword string) bool { return keyword != "ENC_TO" })
	if err == nil && len(readers) > named {
		return diag.Newf("gpg encrypted to %d keys, and the ref names %d", len(readers), named).
			WithHint("remove the recipient and hidden-recipient lines from gpg.conf")
	}
	return err
}

// TakeKeys takes --recipients as names.
func (*Backend) TakeKeys(draft *refs.Draft, keys refs.Keys) *diag.Diagnostic {
	return backend.TakeRecipients(draft, keys, func(name value.Value) value.Value { return value.NewMap(value.Field("name", name)) })
}

// Open decrypts a record. As in Kapitan, the writer's signature need not be verifiable.
func (b *Backend) Open(ctx context.Context, record refs.Record) ([]byte, error) {
	message, err := backend.Decode(record.Data)
	if err != nil {
		return nil, err
	}
	result, err := b.run(ctx, message, "--decrypt", "--skip-verify")
	if err != nil {
		return nil, err
	}
	// The exit status does not tell: it is 0 for a message that was never
	// encrypted, and 2 if one of the user's keys failed before another worked.
	if result.reported("DECRYPTION_OKAY") && !result.reported("DECRYPTION_FAILED") {
		return result.output, nil
	}
	hint := "check that GNUPGHOME has the secret key of one of the ref's recipients, and that it can be unlocked (export GPG_TTY=$(tty))"
	if !result.reported("ENC_TO") || result.reported("DECRYPTION_KEY") {
		hint = backend.DamagedHint
	}
	return nil, diag.Newf("gpg cannot decrypt it").WithDetail(result.said).WithHint(hint)
}

// Forget makes the next run look names up again.
func (b *Backend) Forget() {
	b.service.Forget()
	b.names.Forget()
}

// An outcome is one run of gpg that came to its end.
type outcome struct {
	output   []byte
	failed   bool
	statuses []string // the keywords of its status lines, which no locale changes
	said     string
}

func (o outcome) reported(keyword string) bool { return slices.Contains(o.statuses, keyword) }

func (b *Backend) run(ctx context.Context, input []byte, args ...string) (outcome, error) {
	if err := b.runs.Enter(ctx); err != nil {
		return outcome{}, err
	}
	defer b.runs.Leave()
	command := proc.Command{
		Program:     "gpg",
		Args:        []string{"--batch", "--no-tty", "--status-fd", "2", "--output", "-"},
		InstallHint: "gpg refs need GnuPG on PATH",
	}
	if home := b.service.Env.Get("GNUPGHOME"); home != "" {
		command.Args = append(command.Args, "--homedir", home)
	}
	command.Dir, command.Args = b.service.Env.Dir, append(command.Args, args...)
	var stdout, stderr bytes.Buffer
	var result outcome
	_, err := b.service.Call(ctx, func(ctx context.Context) ([]byte, error) {
		cmd := command.Prepare(ctx)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &stdout, &stderr
		if err := cmd.Run(); cmd.ProcessState == nil || !cmd.ProcessState.Exited() || ctx.Err() != nil {
			return nil, command.Failure(err, "")
		}
		result.failed = !cmd.ProcessState.Success()
		return nil, nil
	})
	result.output = stdout.Bytes()
	result.statuses, result.said = splitStatus(stderr.String())
	return result, err
}

func splitStatus(stderr string) (keywords []string, said string) {
	var rest strings.Builder
	for line := range strings.Lines(stderr) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "[GNUPG:]" {
			keywords = append(keywords, fields[1])
		} else {
			rest.WriteString(line)
		}
	}
	return keywords, strings.TrimSpace(rest.String())
}
