package cuelang

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
	"github.com/purser-dev/purser/internal/input/tool"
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
	folders []input.Read
	layout  *tool.Layout
	seen    map[string]bool
}

// readsOf returns what cue reads for the package in dir, and the folders of the packages among that.
// Reading a file through the host is not enough: cue looks later.
func readsOf(host input.Host, layout *tool.Layout, dir string) (reads, folders []input.Read) {
	m := module{host: host, layout: layout, root: layout.Follow(dir), seen: map[string]bool{}}
	m.reads, dir = []input.Read{{Kind: input.Variable, Name: "CUE_*"}, {Kind: input.Link, Name: dir}}, m.root
	for above, last := dir, ""; above != last; above, last = filepath.Dir(above), above {
		folder := filepath.Join(above, "cue.mod")
		if _, err := host.Stat(layout.Known(folder)); err == nil {
			m.open(above, folder)
			break
		}
	}
	m.addPackage(dir)
	return m.reads, m.folders
}

func (m *module) open(root, folder string) {
	m.root, m.reads = root, append(m.reads, input.Read{Kind: input.Below, Name: folder})
	text, _ := m.host.ReadFile(m.layout.Known(filepath.Join(folder, "module.cue"))) // cue reports a fault
	if path := modulePath.FindSubmatch(text); path != nil {
		m.imports = regexp.MustCompile(`"` + regexp.QuoteMeta(string(path[1])) + `(/[^"@:\s]*)?[@:"]`)
	}
	if hasDeps.Match(text) {
		m.reads = append(m.reads, input.Read{Kind: input.Unknown, Name: "a module from a registry"})
	}
}

// addPackage adds the files of a folder and of those above it in the module, which a package spans, and what they import.
func (m *module) addPackage(dir string) {
	m.folders = append(m.folders, input.Read{Kind: input.Existence, Name: dir})
	for ; !m.seen[dir] && strings.HasPrefix(dir, m.root); dir = filepath.Dir(dir) {
		m.seen[dir] = true
		for _, file := range m.host.Glob(filepath.Join(files.EscapeGlob(m.layout.Known(dir)), "*.cue")) {
			m.addFile(filepath.Join(dir, filepath.Base(file)))
		}
	}
}

func (m *module) addFile(path string) {
	m.reads = append(m.reads, input.Read{Kind: input.Content, Name: path})
	text, _ := m.host.ReadFile(m.layout.Known(path))
	if bytes.Contains(text, []byte("@embed(")) {
		m.reads = append(m.reads, input.Read{Kind: input.Below, Name: filepath.Dir(path)})
	}
	if m.imports != nil {
		for _, imported := range m.imports.FindAllSubmatch(text, -1) {
			m.addPackage(filepath.Join(m.root, string(imported[1])))
		}
	}
}
