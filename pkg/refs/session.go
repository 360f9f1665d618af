package refs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/refs/envref"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Files reads the files that a Session relies on, by absolute path.
// One that caches should also have the method Forget(), which is called when a ref has appeared since it looked.
type Files interface {
	ReadFile(path string) ([]byte, error)
}

type osFiles struct{}

func (osFiles) ReadFile(path string) ([]byte, error) { return os.ReadFile(path) }

// A Session compiles the tags of one target. It is safe for concurrent use.
type Session struct {
	store      *Store
	secrets    value.Value
	parameters value.Value
	files      Files
	env        func() (*envref.Environment, error)

	mu       sync.Mutex
	compiled map[string]string // by the tag's text
	loaded   map[string]*stored
	pending  []*unresolved
	isOpen   map[string]bool // the texts of the pending tags
	absent   []refKey
	usage    Usage
}

// Usage is what a Session has done so far.
type Usage struct {
	Revealed      int                // tags that were revealed, env tags too
	Secrets       int                // of those, the ones that are neither env nor plain
	Generated     bool               // some ref was absent and was stored
	Kept          bool               // some tag belongs to a Keeper, so more than files decided its fate
	EnvPaths      []string           // the env refs that were looked up, sorted
	Notes         []*diag.Diagnostic // env refs that are empty or use their default, and warnings
	WouldGenerate []string           // under ReadOnly, each absent ref with a generator, as TYPE:PATH, sorted
}

// NewSession returns a Session. secrets is the target's parameters.kapitan.secrets, and may be null.
// Every ref file and env file that the Session relies on is read through files, or from the system if that is nil.
func (s *Store) NewSession(secrets value.Value, files Files) *Session {
	if files == nil {
		files = osFiles{}
	}
	session := &Session{
		store: s, secrets: secrets, files: files,
		compiled: map[string]string{}, loaded: map[string]*stored{}, isOpen: map[string]bool{},
	}
	session.env = sync.OnceValues(func() (*envref.Environment, error) {
		env, err := s.env.Load(files.ReadFile)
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
	return s.store.options.Reveal || s.store.options.RevealEnv && tag.Type == envType
}

// Usage returns what the Session has done so far.
func (s *Session) Usage() Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	usage := s.usage
	usage.EnvPaths, usage.WouldGenerate, usage.Notes = slices.Clone(usage.EnvPaths), slices.Clone(usage.WouldGenerate), slices.Clip(usage.Notes)
	return usage
}

func insertSorted(list []string, item string) []string {
	if i, found := slices.BinarySearch(list, item); !found {
		return slices.Insert(list, i, item)
	}
	return list
}

func (s *Session) note(notes ...*diag.Diagnostic) {
	for _, note := range notes {
		same := func(d *diag.Diagnostic) bool { return d.Message == note.Message && d.Pos == note.Pos }
		if note != nil && !slices.ContainsFunc(s.usage.Notes, same) {
			s.usage.Notes = append(s.usage.Notes, note)
		}
	}
}

// load returns the ref file at path, or nil if there is none.
func (s *Session) load(ctx context.Context, path string) (*stored, error) {
	if ref, ok := s.loaded[path]; ok {
		return ref, nil
	}
	folder := s.store.refs
	if _, err := s.store.confined.get(ctx, path, func() (string, error) { return folder.Resolve(path) }); err != nil {
		return nil, err
	}
	data, found, err := s.read(folder, path)
	if !found {
		return nil, err
	}
	text := string(data)
	ref, err := s.store.parsed.get(ctx, fileText{path, text}, func() (*stored, error) {
		file, err := reffile.Parse(folder.Display(path), data)
		return &stored{File: file, content: text}, err
	})
	if err != nil {
		return nil, err
	}
	s.loaded[path] = ref
	return ref, nil
}

func (s *Session) read(folder reffile.Folder, path string) (data []byte, found bool, err error) {
	name := folder.Abs(path)
	data, err = s.files.ReadFile(name)
	// The reader's "missing" may be older than the file. Another target can even cache it again after Forget.
	for tries := 0; errors.Is(err, os.ErrNotExist) && folder.Has(path); tries++ {
		cache, ok := s.files.(interface{ Forget() })
		if !ok || tries == 10 {
			data, err = os.ReadFile(name)
			break
		}
		cache.Forget()
		data, err = s.files.ReadFile(name)
	}
	if err != nil && !folder.IsAbsent(path, err) {
		return nil, false, fmt.Errorf("cannot read %s: %w", folder.Display(path), files.Cause(err))
	}
	return data, err == nil, nil
}

// blame puts tag's name and position into an error.
func (s *Session) blame(tag Tag, err error) error {
	if shared, ok := errors.AsType[envFileError](err); ok {
		return shared.error
	}
	return rewrite(err, func(d *diag.Diagnostic) {
		verb := "cannot compile "
		if s.Reveals(tag) {
			verb = "cannot reveal "
		}
		if _, ok := errors.AsType[generatorError](err); ok {
			verb = "cannot generate "
		}
		d.Message = verb + tag.String() + ": " + d.Message
		s.place(d, tag)
	})
}

// An envFileError is the same for every tag that meets it, so it names none.
type envFileError struct{ error }

type generatorError struct{ error }

func (e generatorError) Unwrap() error { return e.error }

// place gives d the position of tag, unless it has one.
func (s *Session) place(d *diag.Diagnostic, tag Tag) {
	if d.Pos.File != "" {
		return
	}
	d.Pos, d.Private = tag.Pos, d.Private || mayHoldSecret(tag.text)
	if holder, ok := holderOf(s.parameters, tag.text); ok {
		d.Private = d.Private || mayHoldSecret(holder.Text())
		if d.Pos.File == "" {
			d.Pos = holder.Pos()
		}
	}
}

// holderOf returns the first string in v that has a position and holds text.
func holderOf(v value.Value, text string) (value.Value, bool) {
	for _, item := range v.Items() {
		if holder, ok := holderOf(item, text); ok {
			return holder, true
		}
	}
	for _, entry := range v.Entries() {
		for _, part := range [...]value.Value{entry.Key, entry.Value} {
			if holder, ok := holderOf(part, text); ok {
				return holder, true
			}
		}
	}
	return v, v.Kind() == value.String && strings.Contains(v.Text(), text) && v.Pos().File != ""
}
