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
	Rotated   bool // Value is generated, and is meant to replace the one that a store may hold
}

// A Record is the content of a ref file or an embedded tag, apart from its type.
type Record struct {
	Data     string
	Base64   bool        // the file says "encoding: base64"
	Fields   value.Value // a mapping of the other keys, such as recipients or key; may be null
	Embedded bool        // it comes from a tag, so whoever wrote the manifest chose its content
	Settings value.Value // parameters.kapitan.secrets.TYPE of the target that asks, if one does; for Open alone
	Location []string    // as in a Draft, if a tag has one; for Mismatch and Rewrap alone
}

// A Getter reads secrets by path from a store, so its refs have no file and compile leaves their tags.
// It is asked once a run for each path. The rules for a Backend's methods apply.
type Getter interface {
	// Get returns an error that wraps ErrNotFound if there is no such secret.
	// A tag's @a.b picks a field from the result, which is then a JSON or YAML mapping.
	Get(ctx context.Context, path string) ([]byte, error)
}

// A Keeper is a Getter that can also store, so its refs can be written and generated.
type Keeper interface {
	Getter
	Put(ctx context.Context, path string, secret []byte) error
}

// ErrNotFound means that a ref does not exist.
var ErrNotFound = errors.New("no such ref")
