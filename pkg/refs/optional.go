package refs

import (
	"context"

	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A Describer is a Backend or Getter whose Traits are not the zero value.
type Describer interface {
	Traits() Traits
}

// Traits are all that the rest of purser knows of a type. The zero value suits one that encrypts.
type Traits struct {
	Secrecy Secrecy
	Source  Source
	// Variables are those of the environment that can change what Embed returns. A change makes targets compile again.
	Variables []string
	// FreePaths lets a Getter's path be absolute, climb with .. and hold : ! and +. The Getter checks it.
	FreePaths bool
	// PathIsFile says that a Getter's path names a file, from the project's folder. A change to it affects the targets that use it.
	PathIsFile bool
	// Local says that a Backend's Open makes no connection and asks nobody, so a diff may try it.
	Local bool
}

// Secrecy says what a ref's file gives away.
type Secrecy uint8

const (
	// Encrypted is a secret whose file holds ciphertext, or only says where the value is.
	Encrypted Secrecy = iota
	// Unencrypted is a secret that anyone with its file can read.
	Unencrypted
	// Public is no secret: every compile writes the value in place of the tag.
	Public
)

// Source says where a type's values come from.
type Source uint8

const (
	// Stored values come from the Backend or Getter.
	Stored Source = iota
	// Environment values come from KAPITAN_VAR_ variables, and the Backend stores their defaults.
	Environment
	// Mounted values are the files under --file-refs-path.
	Mounted
)

// A Forgetter is a Backend or Getter that keeps logins or failures.
type Forgetter interface {
	// Forget is called when a run begins.
	Forget()
}

// An Embedder is a Backend that chooses what an embedded tag carries. Otherwise that is all of a record's Fields.
type Embedder interface {
	// Embed returns the Fields for the tag; nested mappings keep their order. It decrypts nothing and makes no connection.
	Embed(ctx context.Context, record Record) (value.Value, error)
}

// A Rekeyer is a Backend whose records can be encrypted again, by Open and then Seal.
type Rekeyer interface {
	// Mismatch says how the record's keys and other settings differ from those in settings, or returns "" if they agree.
	Mismatch(ctx context.Context, record Record, settings value.Value) (string, error)
}

// A Rewrapper is a Rekeyer that has a better way than Open and then Seal.
type Rewrapper interface {
	// Rewrap returns a record of the same value under settings. After errors.ErrUnsupported, Open and Seal are used.
	Rewrap(ctx context.Context, record Record, settings value.Value) (Record, error)
}

// An Adopter is a Backend whose records point into a store that may already hold the value.
type Adopter interface {
	// Adopt returns the record for the place that draft names, and changes nothing. It ignores draft.Value.
	// If no value is there, the error wraps ErrNotFound.
	Adopt(ctx context.Context, draft Draft) (Record, error)
}

// An Auditor is a Backend that can say who may open a record.
type Auditor interface {
	// Readers returns recipients, a key or a place in a store. It decrypts nothing and makes no connection.
	Readers(record Record) []string
}

// Keys are the flags of `purser refs` that add to a target's settings.
type Keys struct {
	Recipients []string
	Key        string

	VaultAuth, VaultMount, VaultPath, VaultKey string
}

// A KeyTaker is a Backend that chooses what Keys mean. For any other, Keys.Key becomes the setting "key".
type KeyTaker interface {
	// TakeKeys changes the draft's Settings and Location. It returns a warning about a flag that it ignores, or nil.
	TakeKeys(draft *Draft, keys Keys) *diag.Diagnostic
}
