// Package session finds tags such as ?{env:region} in text and says what they compile to.
//
// A Store serves one run and opens each ref once. A Session serves one target: it scans, hashes,
// embeds, reveals and generates. Neither knows a type by its name, only by its traits.
package session

import (
	"fmt"

	"github.com/purser-dev/purser/internal/refs/envref"
	"github.com/purser-dev/purser/internal/refs/reftypes"
)

// Options configure a Store. The zero value hashes tags from ./refs and reveals nothing.
type Options struct {
	Registry     *reftypes.Registry          // reftypes.New() if nil
	Dir          string                      // where relative paths start; the working folder if empty
	RefsPath     string                      // ./refs if empty
	FileRefsPath string                      // ./secrets if empty
	LookupEnv    func(string) (string, bool) // os.LookupEnv if nil

	EnvFiles  []string        // a later one wins; if empty, .env where it exists
	StrictEnv bool            // a stored default and an empty variable count as no value, also where the tag stays
	PublicEnv envref.Patterns // env refs that are not secret, whatever they look like
	SecretEnv envref.Patterns // env refs that are secret, and stay tags under RevealEnv

	Reveal Revealing
	Form   Form
	Mode   Mode
	// KeepStale uses a derived ref whose source has changed, with a warning.
	KeepStale bool
}

// Revealing says which tags a run replaces by their values. That of a public ref always is.
type Revealing uint8

// The choices of Revealing.
const (
	RevealNone Revealing = iota
	RevealEnv
	RevealAll
)

// Form says how a tag that stays is written.
type Form uint8

// The forms.
const (
	Hashed   Form = iota // with the hash of its ref file
	Embedded             // with the content of its ref file
)

// Mode says what a run does about an absent ref whose tag has a generator.
type Mode uint8

// The modes, each of which does less than the one before.
const (
	Generate   Mode = iota
	NoGenerate      // it is an error
	ReadOnly        // it is noted in Usage.WouldGenerate, and its tag stays
	Offline         // as ReadOnly, and a Keeper is taken to have each secret whose tag stays
	Survey          // as Offline, and only reads and tags matter: no backend is called, and nothing is absent
)

// Key returns all that can change a target's output, apart from the Mode, files and env refs' variables.
// It may hold the values of variables, so only its digest may be stored.
func (s *Store) Key() []byte {
	o := s.options
	key := fmt.Appendln(nil, o.Reveal, o.Form, o.StrictEnv, o.KeepStale)
	key = fmt.Appendf(key, "%q %q %q %q %q\n", o.RefsPath, o.FileRefsPath, o.EnvFiles, o.PublicEnv, o.SecretEnv)
	for _, t := range o.Registry.Types() {
		key = fmt.Appendln(key, t.Name, t.Secrecy)
		if o.Form != Embedded {
			continue
		}
		for _, name := range t.Variables {
			text, set := o.LookupEnv(name)
			key = fmt.Appendf(key, "%q %t\n", text, set)
		}
	}
	return key
}
