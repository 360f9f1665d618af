package refs

import (
	"context"
	"errors"

	"github.com/purser-dev/purser/pkg/value"
)

// A Backend turns a secret into the record that a ref file holds, and back.
// Tags, files, hashes, generators and caching are not its concern.
//
// Its methods are called concurrently and must return when ctx ends. An error says
// which service failed and what to check, and never holds a secret or a token.
//
// One that keeps logins or failures should also have the method Forget(), which is called when a run begins.
type Backend interface {
	Seal(ctx context.Context, draft Draft) (Record, error)
	Open(ctx context.Context, record Record) ([]byte, error)
}

// A Draft is a secret that is about to be stored.
type Draft struct {
	Path     string
	Value    []byte
	Base64   bool        // Value is the base64 text of what the user gave
	Settings value.Value // parameters.kapitan.secrets.TYPE, with the command line's flags applied; may be null
	Location []string    // a tag's fields after the path: for vaultkv the mount, the path and the key

	Generated bool // a tag's functions made Value, and no user gave it
}

// A Record is the content of a ref file or an embedded tag, apart from its type.
type Record struct {
	Data     string
	Base64   bool        // the file says "encoding: base64"
	Fields   value.Value // a mapping of the other keys, such as recipients or key; may be null
	Embedded bool        // it comes from a tag, so whoever wrote the manifest chose its content
}

// An Embedder is a Backend that chooses what an embedded tag carries. Otherwise that is all of a record's Fields.
type Embedder interface {
	// Embed returns the Fields for the tag; nested mappings keep their order. It decrypts nothing and makes no connection.
	Embed(ctx context.Context, record Record) (value.Value, error)
}

// A Rekeyer is a Backend whose records can be encrypted again, by Open and then Seal.
type Rekeyer interface {
	// Mismatch says how the record's keys differ from those in settings, or returns "" if they agree.
	Mismatch(ctx context.Context, record Record, settings value.Value) (string, error)
}

// A Keeper holds secrets by path itself, so its refs have no file and compile leaves their tags.
// The rules for a Backend's methods apply.
type Keeper interface {
	// Get returns an error that wraps ErrNotFound if there is no such secret.
	Get(ctx context.Context, path string) ([]byte, error)
	Put(ctx context.Context, path string, secret []byte) error
}

// ErrNotFound means that a ref does not exist.
var ErrNotFound = errors.New("no such ref")
