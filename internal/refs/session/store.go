package session

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/purser-dev/purser/internal/proc"
	"github.com/purser-dev/purser/internal/proc/once"
	"github.com/purser-dev/purser/internal/refs/envref"
	"github.com/purser-dev/purser/internal/refs/redact"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/pkg/refs"
)

// So many backend calls run at once, over all targets.
const maxOpening = 16

// A Store holds the refs of one run. It is safe for concurrent use.
//
// Parsed files and opened secrets are cached under their content, so those answers cannot go stale.
// A Keeper's answers and the targets of links are taken to hold for the run.
type Store struct {
	options       Options
	refs, secrets reffile.Folder
	env           *envref.Sources
	hidden        redact.Secrets

	types    once.Map[string, reftypes.Type]
	confined once.Map[string, string]
	parsed   once.Map[fileText, *stored]
	opened   once.Map[sealed, []byte]
	embedded once.Map[sealed, reffile.File]
	kept     once.Map[reftypes.ID, []byte]
	existing once.Map[string, []string] // the paths in a folder, for hints
	stale    once.Map[[3]string, bool]  // by functions, source and derived ref
	slots    proc.Gate

	generating sync.Map   // reftypes.ID to *sync.Mutex
	storing    sync.Mutex // guards created, and spares goroutines from polling for the folder's lock
	created    []refs.Change
	orphans    sync.Map // a derivedPair that is stale or lacks its source, to whether it has been reported
	appeared   sync.Map // path to the content of a ref file that was absent when the run looked for it
	planned    sync.Map // the IDs that ReadOnly kept from being generated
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

func (r *stored) record() refs.Record {
	record := r.Record()
	record.Embedded = r.embedded
	return record
}

// NewStore returns a Store. It reads nothing yet.
func NewStore(o Options) *Store {
	if o.Registry == nil {
		o.Registry = reftypes.New()
	}
	o.Registry.Forget() // a long-lived registry, as under --watch, must not serve this run with an earlier one's login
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
		slots:   make(proc.Gate, maxOpening),
	}
	s.secrets.Secret = true
	return s
}

// Redact hides in text every value that this run revealed or generated: see redact.Secrets.Hide.
func (s *Store) Redact(text string) string { return s.hidden.Hide(text) }

// EnvDigest stands for what the process's environment, and any env file that is a pipe, says about the env ref at path. It is not salted.
func (s *Store) EnvDigest(path string) [32]byte { return s.env.Digest(path) }

func (s *Store) typeNamed(ctx context.Context, name string) (reftypes.Type, error) {
	return s.types.Get(ctx, name, func() (reftypes.Type, error) { return s.options.Registry.Find(name) })
}

// get returns a keeper's secret, which it is asked for once.
func (s *Store) get(ctx context.Context, k refs.Getter, key reftypes.ID) ([]byte, error) {
	return s.kept.Get(ctx, key, func() ([]byte, error) {
		return s.call(ctx, func() ([]byte, error) { return k.Get(ctx, key.Path) })
	})
}

func (s *Store) call(ctx context.Context, fetch func() ([]byte, error)) ([]byte, error) {
	if err := s.slots.Enter(ctx); err != nil {
		return nil, err
	}
	defer s.slots.Leave()
	secret, err := fetch()
	if err == nil {
		s.hidden.Add(string(secret))
	}
	return secret, err
}

// payload returns what an embedded tag carries for ref.
func (s *Store) payload(ctx context.Context, tag Tag, b refs.Backend, ref *stored) (string, error) {
	file, err := s.embedded.Get(ctx, ref.key(tag.Type), func() (file reffile.File, err error) {
		file = ref.File
		file.Type = tag.Type
		if embedder, ok := b.(refs.Embedder); ok {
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
func (s *Store) exists(key reftypes.ID) bool {
	switch {
	case key.Path == "":
		return false
	case s.isPlanned(key):
		return true
	case key.Store != "":
		return s.kept.Succeeded(key)
	}
	_, ok := s.appeared.Load(key.Path)
	return ok
}

func (s *Store) isPlanned(key reftypes.ID) bool {
	_, ok := s.planned.Load(key)
	return ok
}
