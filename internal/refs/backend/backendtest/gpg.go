package backendtest

import (
	"context"
	"testing"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/proc/proctest"
)

// The fingerprints of the gpg test keys for ops@, dev@ and stranger@example.com.
const (
	GPGOps      = "E55C9B4CD949A2F86C7D756F149DD2D097443DF3"
	GPGDev      = "79E9D617A2E7810FD7555AB6AD9998CFA39D0D86"
	GPGStranger = "5FB55B319B05AF7BD348D6C2D9C3583454D71A6B"
)

// GPG returns the variables for the key store of one user.
//
// The user "ops" has its secret key and every public key: an expired one for dev, then
// ops and dev, which it trusts, and stranger. "nobody" has none, and any other user has the key of dev alone.
func (s *Servers) GPG(t testing.TB, user string) Vars {
	t.Helper()
	program := proctest.Need(t, "gpg")
	return s.once(t, "gpg for "+user, func(home string) (Vars, error) {
		run := func(program string, input []byte, args ...string) error {
			_, err := proc.Run(context.Background(), proc.Command{Program: program, Args: append([]string{"--homedir", home}, args...), Stdin: input})
			return err
		}
		s.onClose(func() { _ = run("gpgconf", nil, "--kill", "gpg-agent") })
		var imported []byte
		var trust string
		switch user {
		case "nobody":
			return Vars{"GNUPGHOME": home}, nil
		case "ops":
			imported, trust = append(Key("gpg-public.asc"), Key("gpg-ops.asc")...), GPGOps+":6:\n"+GPGDev+":6:\n"
		default:
			imported, trust = Key("gpg-dev.asc"), GPGDev+":6:\n"
		}
		if err := run(program, imported, "--batch", "--import"); err != nil {
			return nil, err
		}
		return Vars{"GNUPGHOME": home}, run(program, []byte(trust), "--batch", "--import-ownertrust")
	})
}
