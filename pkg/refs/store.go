package refs

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/purser-dev/purser/internal/refs/envref"
	"github.com/purser-dev/purser/internal/refs/redact"
	"github.com/purser-dev/purser/internal/refs/reffile"
)

// So many backend calls run at once, over all targets.
const maxOpening = 16

// Options configure a Store. The zero value hashes tags from ./refs and reveals nothing.
type Options struct {
	Registry     *Registry                   // NewRegistry() if nil
	Dir          string                      // where relative paths start; the working folder if empty
	RefsPath     string                      // ./refs if empty
	FileRefsPath string                      // ./secrets if empty
	EnvFiles     []string                    // a later one wins; if empty, .env where it exists
	LookupEnv    func(string) (string, bool) // os.LookupEnv if nil

	Reveal    bool // reveal every tag
	RevealEnv bool // reveal env tags
	StrictEnv bool // a stored default and an empty variable count as no value
	Embed     bool // a tag that stays carries its ref

	NoGenerate bool // generator functions are ignored, so an absent ref is an error
	ReadOnly   bool // an absent ref is not generated but noted in Usage.WouldGenerate, and its tag stays
	Survey     bool // only the reads matter: no backend is called, and a tag that lacks its value stays
}

// A Store holds the refs of one run. It is safe for concurrent use.
//
// Parsed files and opened secrets are cached under their content, so those answers cannot go stale.
// A Keeper's answers and the targets of links are taken to hold for the run.
type Store struct {
	options       Options
	refs, secrets reffile.Folder
	env           *envref.Sources
	hidden        redact.Secrets

	providers memo[string, provider]
	confined  memo[string, string]
	parsed    memo[fileText, *stored]
	opened    memo[sealed, []byte]
	embedded  memo[sealed, reffile.File]
	kept      memo[refKey, []byte]
	existing  memo[string, []string] // the paths in a folder, for hints
	slots     chan struct{}

	generating sync.Map   // refKey to *sync.Mutex
	storing    sync.Mutex // spares goroutines from polling for the folder's lock
	planned    sync.Map   // the refKeys that ReadOnly kept from being generated
}

// A refKey identifies a ref. All types with files share the refs folder, so only a keeper's has a type.
type refKey struct{ keeper, path string }

func keyOf(typ string, p provider, refPath string) refKey {
	if p.backend != nil {
		typ = ""
	}
	return refKey{typ, path.Clean(refPath)}
}

type fileText struct{ path, text string }

// A stored ref is a parsed file or payload.
type stored struct {
	reffile.File
	content  string // equal for equal refs
	embedded bool
}

type sealed struct {
	typ, content string
	embedded     bool
}

func (r *stored) key(typ string) sealed { return sealed{typ, r.content, r.embedded} }

func (r *stored) record() Record {
	return Record{Data: r.Data, Base64: r.Base64, Fields: r.Fields, Embedded: r.embedded}
}

// NewStore returns a Store. It reads nothing yet.
func NewStore(o Options) *Store {
	if o.Registry == nil {
		o.Registry = NewRegistry()
	}
	o.Registry.forget()
	if o.LookupEnv == nil {
		o.LookupEnv = os.LookupEnv
	}
	if dir, err := filepath.Abs(o.Dir); err == nil {
		o.Dir = dir
	}
	s := &Store{
		options: o,
		refs:    reffile.NewFolder(o.Dir, cmp.Or(o.RefsPath, reffile.DefaultRefsPath)),
		secrets: reffile.NewFolder(o.Dir, cmp.Or(o.FileRefsPath, reffile.DefaultFileRefsPath)),
		env:     &envref.Sources{Dir: o.Dir, Files: o.EnvFiles, LookupEnv: o.LookupEnv, Strict: o.StrictEnv},
		slots:   make(chan struct{}, maxOpening),
	}
	s.secrets.Secret = true
	return s
}

// Redact hides in text every value that this run revealed or generated: whole or line by line,
// as it is, escaped or in base64. Values under four bytes are left.
func (s *Store) Redact(text string) string { return s.hidden.Hide(text) }

// EnvDigest stands for what the process's environment, and any env file that is a pipe, says about the env ref at path. It is not salted.
func (s *Store) EnvDigest(path string) [32]byte { return s.env.Digest(path) }

func (s *Store) provider(ctx context.Context, typ string) (provider, error) {
	return s.providers.get(ctx, typ, func() (provider, error) { return s.options.Registry.find(typ) })
}

// open returns a ref's secret, which its backend is asked for once.
func (s *Store) open(ctx context.Context, typ string, b Backend, ref *stored) ([]byte, error) {
	return s.opened.get(ctx, ref.key(typ), func() ([]byte, error) {
		return s.call(ctx, func() ([]byte, error) { return b.Open(ctx, ref.record()) })
	})
}

// get returns a keeper's secret, which it is asked for once.
func (s *Store) get(ctx context.Context, k Keeper, key refKey) ([]byte, error) {
	return s.kept.get(ctx, key, func() ([]byte, error) {
		return s.call(ctx, func() ([]byte, error) { return k.Get(ctx, key.path) })
	})
}

func (s *Store) call(ctx context.Context, fetch func() ([]byte, error)) ([]byte, error) {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	secret, err := fetch()
	if err == nil {
		s.hidden.Add(string(secret))
	}
	return secret, err
}

// payload returns what an embedded tag carries for ref.
func (s *Store) payload(ctx context.Context, tag Tag, b Backend, ref *stored) (string, error) {
	file, err := s.embedded.get(ctx, ref.key(tag.Type), func() (file reffile.File, err error) {
		file = ref.File
		file.Type = tag.Type
		if embedder, ok := b.(Embedder); ok {
			file.Fields, err = embedder.Embed(ctx, ref.record())
		}
		return file, err
	})
	if err != nil {
		return "", err
	}
	return file.Payload(tag.subvariable())
}

// exists reports whether a ref that was absent has since been generated, or would have been.
func (s *Store) exists(key refKey) bool {
	switch {
	case key.path == "" || key.keeper == fileType:
		return false
	case s.isPlanned(key):
		return true
	case key.keeper != "":
		return s.kept.succeeded(key)
	}
	return s.refs.Has(key.path)
}

func (s *Store) isPlanned(key refKey) bool {
	_, ok := s.planned.Load(key)
	return ok
}
