package tool

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/input"
)

// A Layout shows a program this run's version of files that lead to each other by relative paths.
// It copies each under its whole path, and keeps links, so that ../base still leads to the base.
type Layout struct {
	host               input.Host
	links              map[string]string
	published, project root
	given              []input.File
	added              map[string]bool
}

// A root is a folder as the Host knows it, and without its links.
type root struct{ known, followed string }

func rootAt(dir string) root { return root{dir, files.Follow(dir, nil)} }

// NewLayout copies nothing yet.
func NewLayout(host input.Host) *Layout {
	settings := host.Settings()
	return &Layout{
		host: host, published: rootAt(settings.Published), project: rootAt(settings.Dir),
		links: map[string]string{}, added: map[string]bool{},
	}
}

// Follow returns a path without its links, from which a program takes "..". It need not be on the disk.
func (l *Layout) Follow(name string) string { return files.Follow(name, l.links) }

// Known returns the name under which the Host has this run's version of a file.
func (l *Layout) Known(name string) string {
	followed := l.Follow(name)
	for _, root := range []root{l.published, l.project} {
		if below, ok := files.Below(root.followed, followed); ok {
			return filepath.Join(root.known, below)
		}
	}
	return followed
}

// IsNeeded reports whether the disk lacks this run's version of something that is read.
func (l *Layout) IsNeeded(reads []input.Read) (needed bool) {
	for _, read := range reads {
		if isOfFiles(read) && !l.host.IsOnDisk(l.Known(read.Name)) {
			needed = true // a survey must hear of the others too
		}
	}
	return needed
}

func isOfFiles(read input.Read) bool {
	return read.Kind == input.Content || read.Kind == input.Below || read.Kind == input.Existence
}

// Give hands p a copy of the files among its reads, in their place, and returns where dir is in that.
func (l *Layout) Give(p *input.Program, dir string) string {
	l.given = append(l.given, input.File{Name: copyName(l.Follow(dir)) + "/"})
	for _, read := range p.Reads {
		if isOfFiles(read) && read.Kind != input.Existence {
			l.add(read.Name)
		}
	}
	for _, link := range slices.Sorted(maps.Keys(l.links)) {
		l.host.Depend(input.Read{Kind: input.Link, Name: link})
		l.given = append(l.given, input.File{Name: copyName(link), Link: copyName(l.links[link])})
	}
	p.Reads, p.Given = slices.DeleteFunc(slices.Clone(p.Reads), isOfFiles), append(p.Given, l.given...)
	return filepath.Join(l.host.Settings().ScratchDir, copyName(l.Follow(dir)))
}

// add leaves out what cannot be read: the program says so if it needs it.
func (l *Layout) add(name string) {
	name = l.Follow(name)
	if l.added[name] {
		return
	}
	l.added[name] = true
	known := l.Known(name)
	switch info, err := l.host.Stat(known); {
	case err != nil:
	case info.Mode().IsRegular():
		if data, err := l.host.ReadFile(known); err == nil {
			l.given = append(l.given, input.File{Name: copyName(name), Data: data, Executable: info.Mode()&0o100 != 0})
		}
	case info.IsDir():
		l.given = append(l.given, input.File{Name: copyName(name) + "/"})
		entries, _ := l.host.ReadDir(known)
		for _, entry := range entries {
			l.addEntry(name, entry)
		}
	}
}

// addEntry passes over what is large and seldom meant: git's folder, all of compiled/, and a link back up.
func (l *Layout) addEntry(dir string, entry os.DirEntry) {
	followed := l.Follow(filepath.Join(dir, entry.Name()))
	if _, leadsBack := files.Below(followed, dir); !leadsBack && entry.Name() != ".git" && followed != l.published.followed {
		l.add(followed)
	}
}

func copyName(absolute string) string {
	return path.Join("copy", filepath.ToSlash(strings.TrimPrefix(absolute, filepath.VolumeName(absolute))))
}
