package cuelang

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
)

var (
	modulePath = regexp.MustCompile(`\bmodule"?\s*:\s*"([^"@]+)`)
	hasDeps    = regexp.MustCompile(`\bdeps"?\s*:`)
)

// A module collects what cue reads for one of its packages.
type module struct {
	host    input.Host
	root    string
	imports *regexp.Regexp // finds the folder of an imported package of its own; nil if it has no name
	reads   []input.Read
	seen    map[string]bool
}

// readsOf returns what cue reads for the package in dir. Reading a file through the host is not enough: cue looks later.
func readsOf(host input.Host, dir string) []input.Read {
	m := module{host: host, root: dir, reads: []input.Read{{Kind: input.Variable, Name: "CUE_*"}}, seen: map[string]bool{}}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		m.reads = append(m.reads, input.Read{Kind: input.Link, Name: dir})
		m.root, dir = resolved, resolved
	}
	for above, last := dir, ""; above != last; above, last = filepath.Dir(above), above {
		folder := filepath.Join(above, "cue.mod")
		if _, err := host.Stat(folder); err == nil {
			m.open(above, folder)
			break
		}
	}
	m.addPackage(dir)
	return m.reads
}

func (m *module) open(root, folder string) {
	m.root, m.reads = root, append(m.reads, input.Read{Kind: input.Below, Name: folder})
	text, _ := m.host.ReadFile(filepath.Join(folder, "module.cue")) // cue reports a fault
	if path := modulePath.FindSubmatch(text); path != nil {
		m.imports = regexp.MustCompile(`"` + regexp.QuoteMeta(string(path[1])) + `(/[^"@:\s]*)?[@:"]`)
	}
	if hasDeps.Match(text) {
		m.reads = append(m.reads, input.Read{Kind: input.Unknown, Name: "a module from a registry"})
	}
}

// addPackage adds the files of a folder and of those above it in the module, which a package spans, and what they import.
func (m *module) addPackage(dir string) {
	for ; !m.seen[dir] && strings.HasPrefix(dir, m.root); dir = filepath.Dir(dir) {
		m.seen[dir] = true
		for _, file := range m.host.Glob(filepath.Join(files.EscapeGlob(dir), "*.cue")) {
			m.addFile(file)
		}
	}
}

func (m *module) addFile(path string) {
	m.reads = append(m.reads, input.Read{Kind: input.Content, Name: path})
	text, _ := m.host.ReadFile(path)
	if bytes.Contains(text, []byte("@embed(")) {
		m.reads = append(m.reads, input.Read{Kind: input.Below, Name: filepath.Dir(path)})
	}
	if m.imports != nil {
		for _, imported := range m.imports.FindAllSubmatch(text, -1) {
			m.addPackage(filepath.Join(m.root, string(imported[1])))
		}
	}
}
