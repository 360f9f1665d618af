package session

import (
	"context"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/refs/envref"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// A Session compiles the tags of one target. It is safe for concurrent use.
type Session struct {
	store      *Store
	secrets    value.Value
	parameters value.Value
	reader     *files.Reader
	holders    func() map[string]value.Value // see findHolders
	env        func() (*envref.Environment, error)

	mu       sync.Mutex
	compiled map[occurrence]Replacement
	loaded   map[string]*stored
	pending  []*unresolved
	isOpen   map[string]bool // the texts of the pending tags
	absent   []reftypes.ID
	usage    Usage
	noted    map[noteKey]bool

	envPaths      map[string]bool
	envValues     map[EnvValue]bool
	wouldGenerate map[string]bool
	surveyed      map[string]bool
}

// Usage is what a Session has done so far.
type Usage struct {
	Generated     bool               // some ref was absent when the run began
	Kept          bool               // some tag belongs to a Keeper, so more than files decided its fate
	EnvPaths      []string           // the env refs that were looked up, sorted
	Env           []EnvValue         // those that gave a value, by path
	Notes         []*diag.Diagnostic // env refs that are empty or use their default, and warnings
	WouldGenerate []string           // under ReadOnly, each absent ref with a generator, as TYPE:PATH, sorted
	Tags          []Tag              // in a Survey, each one that was compiled or depended on, in order and once
}

// NewSession returns a Session. secrets is the target's parameters.kapitan.secrets, and may be null.
// Every ref file and env file that the Session relies on is read through reader. If that is nil, nothing is recorded.
func (s *Store) NewSession(secrets value.Value, reader *files.Reader) *Session {
	if reader == nil {
		reader = files.NewTree(s.options.Dir).NewReader("")
	}
	session := &Session{
		store: s, secrets: secrets, reader: reader,
		compiled: map[occurrence]Replacement{}, loaded: map[string]*stored{}, isOpen: map[string]bool{}, noted: map[noteKey]bool{},
		envPaths: map[string]bool{}, envValues: map[EnvValue]bool{}, wouldGenerate: map[string]bool{}, surveyed: map[string]bool{},
	}
	session.holders = sync.OnceValue(session.findHolders)
	session.env = sync.OnceValues(func() (*envref.Environment, error) {
		env, err := s.env.Load(reader.ReadFile)
		if err == nil {
			session.note(env.Warnings...)
		}
		return env, err
	})
	return session
}

// LocateIn gives the Session the target's parameters, in which it looks for the position of a tag that has none.
// Call it before any other method.
func (s *Session) LocateIn(parameters value.Value) { s.parameters = parameters }

// Reveals reports whether this run reveals tag.
func (s *Session) Reveals(tag Tag) bool {
	o := &s.store.options
	return s.RevealsAll() || o.Reveal == RevealEnv && tag.IsEnv() && !o.SecretEnv.Match(path.Clean(tag.Path))
}

// Environment returns the variables and env files that env refs are looked up in.
func (s *Session) Environment() (*envref.Environment, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.env()
}

// RevealsAll reports whether this run reveals every tag.
func (s *Session) RevealsAll() bool { return s.store.options.Reveal == RevealAll }

// Usage returns what the Session has done so far.
func (s *Session) Usage() Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	usage := s.usage
	usage.EnvPaths, usage.WouldGenerate = slices.Sorted(maps.Keys(s.envPaths)), slices.Sorted(maps.Keys(s.wouldGenerate))
	usage.Env = slices.SortedFunc(maps.Keys(s.envValues), EnvValue.compare)
	usage.Notes = slices.Clip(usage.Notes)
	return usage
}

func (s *Session) survey(tag Tag) {
	if s.store.options.Mode == Survey && !s.surveyed[tag.text] {
		s.surveyed[tag.text], s.usage.Tags = true, append(s.usage.Tags, tag.parts(s.store.options.Registry)...)
	}
}

type noteKey struct {
	pos     diag.Pos
	message string
}

func (s *Session) note(notes ...*diag.Diagnostic) {
	for _, note := range notes {
		if note != nil && !s.noted[noteKey{note.Pos, note.Message}] {
			s.noted[noteKey{note.Pos, note.Message}] = true
			s.usage.Notes = append(s.usage.Notes, note)
		}
	}
}

// load returns the ref file at path, or nil if there is none.
func (s *Session) load(ctx context.Context, refPath string) (*stored, error) {
	if ref, ok := s.loaded[refPath]; ok {
		return ref, nil
	}
	folder := s.store.refs
	if _, err := s.store.confined.Get(ctx, refPath, func() (string, error) { return folder.Resolve(refPath) }); err != nil {
		return nil, err
	}
	data, found, err := s.read(folder, refPath)
	if content, ok := s.store.appeared.Load(path.Clean(refPath)); ok && !found && err == nil {
		// The reader's "missing" is older than the file. It looks again only to record that.
		s.reader.Forget()
		s.reader.Depend(folder.Abs(refPath))
		data, found, s.usage.Generated = content.([]byte), true, true
	}
	if !found {
		return nil, err
	}
	text := string(data)
	ref, err := s.store.parsed.Get(ctx, fileText{refPath, text}, func() (*stored, error) {
		file, err := reffile.Parse(folder.Display(refPath), data)
		return &stored{File: file, content: text}, err
	})
	if err != nil {
		return nil, err
	}
	s.loaded[refPath] = ref
	return ref, nil
}

func (s *Session) read(folder reffile.Folder, path string) (data []byte, found bool, err error) {
	data, err = s.reader.ReadFile(folder.Abs(path))
	if err != nil && !folder.IsAbsent(path, err) {
		return nil, false, reffile.CannotRead(folder.Display(path), err)
	}
	return data, err == nil, nil
}
