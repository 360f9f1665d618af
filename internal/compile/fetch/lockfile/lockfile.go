// Package lockfile reads and writes purser.lock.
package lockfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/purser-dev/purser/pkg/diag"
)

// Name is the lock's name in the project folder.
const Name = "purser.lock"

const (
	format = 1
	header = "# Written by `purser compile --fetch`. Commit this file, and do not edit it.\n"
)

// A Key tells dependencies apart. Several may share an output path.
type Key struct {
	OutputPath string `yaml:"output_path"`
	Source     string `yaml:"source"`          // without its login and query
	Query      string `yaml:"query,omitempty"` // a digest of the query, less its credentials
}

// A Pin is all that the inventory says about which files a dependency has.
type Pin struct {
	Key        `yaml:",inline"`
	Type       string `yaml:"type"`
	Ref        string `yaml:"ref,omitempty"`
	Subdir     string `yaml:"subdir,omitempty"`
	Submodules bool   `yaml:"submodules,omitempty"`
	Unpack     bool   `yaml:"unpack,omitempty"`
	SHA256     string `yaml:"sha256,omitempty"`
	ChartName  string `yaml:"chart_name,omitempty"`
	Version    string `yaml:"version,omitempty"`
	Subpath    string `yaml:"subpath,omitempty"`
	MediaType  string `yaml:"media_type,omitempty"`
}

// A Resolution is what a pin led to.
type Resolution struct {
	Resolved     string `yaml:"resolved"` // a commit, or the digest of a download, chart or manifest
	ChartVersion string `yaml:"resolved_version,omitempty"`
}

// An Entry is one dependency.
type Entry struct {
	Pin        `yaml:",inline"`
	Resolution `yaml:",inline"`
	Files      Files `yaml:"files"`
}

// Files has the SHA-256 of each file, in hex, by its name below the output path. "." is the output path itself.
type Files map[string]string

// A Lock has at most one entry for a dependency.
type Lock map[Key]*Entry

type storedLock struct {
	Version      int      `yaml:"version"`
	Dependencies []*Entry `yaml:"dependencies"`
}

var (
	fileLine = regexp.MustCompile(`(?s)^([0-9a-f]{64}) (.+)$`)
	resolved = regexp.MustCompile(`^(\w+:)?[0-9a-f]{40,128}$`)
)

// MarshalYAML writes one line for each file.
func (f Files) MarshalYAML() (any, error) {
	lines := make([]string, 0, len(f))
	for _, name := range slices.Sorted(maps.Keys(f)) {
		lines = append(lines, f[name]+" "+name)
	}
	return lines, nil
}

// UnmarshalYAML refuses a name that leaves the output path, since a fetch deletes what the lock lists.
func (f *Files) UnmarshalYAML(node *yaml.Node) error {
	var lines []string
	if err := node.Decode(&lines); err != nil {
		return err
	}
	*f = make(Files, len(lines))
	for _, line := range lines {
		parts := fileLine.FindStringSubmatch(line)
		if parts == nil || !filepath.IsLocal(parts[2]) {
			return fmt.Errorf("line %d: %q is not a digest and a file's name", node.Line, line)
		}
		(*f)[parts[2]] = parts[1]
	}
	return nil
}

// Sorted returns the entries in the order of the file.
func (l Lock) Sorted() []*Entry {
	return slices.SortedFunc(maps.Values(l), func(a, b *Entry) int {
		return cmp.Or(cmp.Compare(a.OutputPath, b.OutputPath), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Query, b.Query))
	})
}

// Format returns the file's bytes.
func (l Lock) Format() ([]byte, error) {
	text := bytes.NewBufferString(header)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(storedLock{format, l.Sorted()}), encoder.Close())
	return text.Bytes(), err
}

// Parse reads a lock.
func Parse(text []byte) (Lock, error) {
	var doc storedLock
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(&doc)
	if err != nil { // a newer format may not fit at all
		var head struct{ Version int }
		_ = yaml.Unmarshal(text, &head)
		doc.Version = head.Version
	}
	switch {
	case doc.Version > format:
		return nil, diag.Errorf(diag.Pos{File: Name}, "the lock has format version %d, and this purser reads up to %d", doc.Version, format).
			WithHint("upgrade purser")
	case err != nil && !errors.Is(err, io.EOF):
		return nil, damaged(strings.TrimPrefix(err.Error(), "yaml: "))
	case doc.Version < 1:
		return nil, damaged("it has no format version")
	}
	lock := Lock{}
	for i, entry := range doc.Dependencies {
		if entry == nil || entry.OutputPath == "" || entry.Type == "" || entry.Files == nil || !resolved.MatchString(entry.Resolved) {
			return nil, damaged(fmt.Sprintf("dependency %d lacks its output_path, type, resolved or files", i+1))
		}
		if lock[entry.Key] != nil {
			return nil, damaged("it lists " + entry.OutputPath + " twice")
		}
		lock[entry.Key] = entry
	}
	return lock, nil
}

func damaged(why string) error {
	return diag.Errorf(diag.Pos{File: Name}, "the lock is damaged").WithDetail(why).
		WithHint("restore it from git, or after a merge conflict take either side, and run `purser compile --fetch`")
}
