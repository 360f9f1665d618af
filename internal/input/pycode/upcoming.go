package pycode

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/pkg/value"
)

// upcomingPath returns what Python should look at in place of a path in compiled/, or in a project with pending files.
func (s server) upcomingPath(path string, forContent bool) string {
	asked := path
	path = s.known(asked)
	info, err := s.host.Stat(path)
	_, notOnDisk := os.Stat(path)
	staging := s.host.Settings().StagingDir
	switch {
	case err != nil && notOnDisk == nil && !s.isOwn(path):
		return filepath.Join(staging, ".gone", filepath.Base(path))
	case err != nil, notOnDisk == nil && (!forContent || info.IsDir()):
		return asked
	case info.IsDir():
		return staging // any folder gives the same answers
	}
	data, _ := s.host.ReadFile(path) // Python meets a failure itself
	if onDisk, err := os.ReadFile(path); err == nil && bytes.Equal(data, onDisk) {
		return asked
	}
	return s.host.Locate(path)
}

// upcomingNames lists such a folder.
func (s server) upcomingNames(path string) value.Value {
	path = s.known(path)
	entries, _ := s.host.ReadDir(path) // Python has seen that it is a folder
	if s.isOwn(path) {
		earlier, _ := os.ReadDir(path)
		entries = append(earlier, entries...)
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return stringList(names)
}

// isOwn reports whether path is in the target's own folder. There, as under Kapitan, Python also sees what later steps wrote last time.
func (s server) isOwn(path string) bool {
	_, own := files.Below(s.host.Settings().OwnOutput, path)
	return own
}

// spellings returns a path as purser knows it, and as Python finds it from its working folder, which has no links.
func (s *Session) spellings(path string) []string {
	if below, inProject := files.Below(s.host.Settings().Dir, path); inProject {
		return []string{path, filepath.Join(s.realDir(), below)}
	}
	return []string{path}
}

// known turns the second of those into the first.
func (s *Session) known(path string) string {
	settings := s.host.Settings()
	if s.realDir() == settings.Dir || strings.HasPrefix(path, settings.StagingDir) {
		return path
	}
	if _, inProject := files.Below(s.realDir(), filepath.Clean(path)); !inProject {
		return path
	}
	return settings.Dir + strings.TrimPrefix(path, s.realDir())
}

func (s *Session) realDir() string {
	if s.resolvedDir == "" {
		s.resolvedDir = files.Resolve(s.host.Settings().Dir)
	}
	return s.resolvedDir
}
