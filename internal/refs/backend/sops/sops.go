// Package sops reads secrets from files that sops encrypted, by running that program.
package sops

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

const (
	// sops may run gpg, so gpg's limits apply.
	timeout        = 2 * time.Minute
	concurrentRuns = 4

	// Exit statuses, from sops' cmd/sops/codes.
	exitUnreadable = 2
	exitNoFile     = 100
	exitNoKey      = 128
)

// Store serves sops refs, whose path is a file's.
type Store struct {
	*backend.Service
	runs proc.Gate
}

// New returns the sops store.
func New(env backend.Env) Store {
	service := &backend.Service{Env: env, Name: "sops", Check: "check the network, and whether it is waiting for a passphrase", Timeout: timeout}
	return Store{service, make(proc.Gate, concurrentRuns)}
}

// Traits lets the file lie outside the project.
func (Store) Traits() refs.Traits { return refs.Traits{FreePaths: true, PathIsFile: true} }

// Get returns the decrypted file. A dotenv or INI file comes as JSON, so that a tag can pick from it.
func (s Store) Get(ctx context.Context, path string) ([]byte, error) {
	args := []string{"--decrypt"}
	if extension := filepath.Ext(path); extension == ".env" || extension == ".ini" {
		args = append(args, "--output-type", "json")
	}
	file, err := filepath.Abs(s.Env.Path(path)) // so that it is taken for no flag or command
	if err != nil {
		return nil, err
	}
	if err := s.runs.Enter(ctx); err != nil {
		return nil, err
	}
	defer s.runs.Leave()
	return s.Call(ctx, func(ctx context.Context) ([]byte, error) {
		content, err := proc.Run(ctx, proc.Command{
			Program: "sops", Args: append(args, file), Dir: s.Env.Dir, InstallHint: "sops refs need the sops program on PATH",
		})
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			return nil, failure(path, exit.ExitCode(), diag.All(err)[0].Detail)
		}
		return content, err
	})
}

// sops has one status for a key that is refused and one that is out of reach. Its text has the words of Go's net package.
var (
	noAnswer = regexp.MustCompile(`(dial|read|write) (tcp|udp)|: EOF|TLS handshake timeout|deadline exceeded|server closed idle connection`)
	wrapping = regexp.MustCompile(`\s*\n[\s|]*`)
)

func failure(path string, status int, said string) error {
	switch {
	case status == exitNoFile:
		return backend.NotFound("there is no sops file %s", path).WithHint("the path starts at the project's folder")
	case status == exitUnreadable && strings.HasPrefix(said, "Error reading file"):
		return diag.Newf("sops cannot read %s", path).WithDetail(said)
	case status == exitNoKey && noAnswer.MatchString(wrapping.ReplaceAllString(said, " ")):
		return diag.Newf("sops cannot reach the service that holds a key of %s", path).WithDetail(said).
			WithHint("check the network, and the key's address in the file")
	case status == exitNoKey:
		return diag.Newf("sops could use none of the keys of %s", path).WithDetail(said).
			WithHint("check that you hold one of them, or are logged in to its service and may use it")
	}
	// For any other fault sops quotes the file, which may then hold a secret in the clear.
	return diag.Newf("sops cannot decrypt %s: it is not encrypted, or is damaged (exit status %d)", path, status).
		WithHint("to see why, run: sops --decrypt " + path)
}
