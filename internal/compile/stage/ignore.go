package stage

import (
	"cmp"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/proc/worktree"
)

const (
	ignoreName = ".gitignore"
	blockStart = "# purser: these files hold secrets. Each compile writes this list anew.\n"
	blockEnd   = "# purser: end\n"
)

// An ignoreFile is a .gitignore with a block that purser maintains. Its other lines are the user's.
// A file with no others ignores itself, since the list is true of one checkout alone.
type ignoreFile struct {
	home   string // its folder
	old    string
	others string
	listed []string // the names in the old block, below compiled/

	// No secret is exposed at any moment: entries come before their files, and go after them.
	during, final string
}

func (f ignoreFile) name() string { return join(f.home, ignoreName) }

func (f ignoreFile) relative(name string) string { return strings.TrimPrefix(name, join(f.home, "")) }

func (p *plan) isIgnoreFile(name string) bool {
	if path.Base(name) != ignoreName {
		return false
	}
	if name == ignoreName || p.listing[path.Dir(name)+"/.git"] != nil {
		return true
	}
	if _, wanted := p.Files[name]; wanted || !p.Files[path.Dir(name)].Mode.IsDir() {
		return false
	}
	text, _ := os.ReadFile(p.path(name)) // one that cannot be read is not purser's
	return strings.HasPrefix(string(text), blockStart)
}

// reincludes reports whether a folder will have an ignore file with a ! rule, which beats the ignore files above it.
func (p *plan) reincludes(folder string) bool {
	name := join(folder, ignoreName)
	file, wanted := p.Files[name]
	if !wanted && !p.retained[name] {
		return false
	}
	text, _ := os.ReadFile(cmp.Or(file.staged, p.path(name))) // one that cannot be read counts for nothing with git either
	return strings.Contains("\n"+string(text), "\n!")
}

func (p *plan) readIgnoreFile(home string) ignoreFile {
	f := ignoreFile{home: home}
	text, _ := os.ReadFile(p.path(f.name())) // one that cannot be read counts for nothing with git either
	f.old = string(text)
	inBlock := false
	for line := range strings.Lines(f.old) {
		switch entry := strings.TrimRight(line, "\r\n"); {
		case entry+"\n" == blockStart || entry+"\n" == blockEnd:
			inBlock = entry+"\n" == blockStart
		case !inBlock:
			f.others += line
		case entry != "/"+ignoreName && entry != "":
			name, _ := worktree.PathOf(entry)
			f.listed = append(f.listed, join(home, name))
		}
	}
	return f
}

// planIgnoreFile lists the exposed files, and those of the old list that this run leaves as they are.
func (p *plan) planIgnoreFile(f ignoreFile, exposed []string) error {
	names := slices.Clone(exposed)
	for _, name := range f.listed {
		_, wanted := p.Files[name]
		if _, err := os.Lstat(p.path(name)); err == nil && !wanted && (!p.covered.holds(name) || p.retained[name]) {
			names = append(names, name)
		}
	}
	if len(names)+len(f.listed) == 0 {
		return nil
	}
	// A target may write this very file. Its lines then come first.
	if i := slices.IndexFunc(p.changes, func(c Change) bool { return c.Name == f.name() }); i >= 0 {
		text, err := os.ReadFile(p.changes[i].New.staged)
		if err != nil {
			return err
		}
		if f.others = string(text); f.home != "" && f.with(names) != f.old {
			return restage(p.changes[i].New, f.with(names)) // its folder may be new, or be exchanged
		}
		p.changes = slices.Delete(p.changes, i, i+1)
	}
	f.during, f.final = f.with(slices.Concat(names, f.listed)), f.with(names)
	if folder := p.listing[f.home]; f.home != "" && (folder == nil || !folder.IsDir()) {
		f.during = f.old // the file above it covers them until the folder is there
	}
	if f.final != f.old {
		p.ignores = append(p.ignores, f)
	}
	return nil
}

func restage(file *File, text string) error {
	if err := os.Remove(file.staged); err != nil {
		return err
	}
	return os.WriteFile(file.staged, []byte(text), file.Mode)
}

func (f ignoreFile) with(names []string) string {
	if len(names) == 0 {
		return f.others
	}
	lines, others := map[string]bool{}, f.others
	if others == "" {
		lines[worktree.Pattern(ignoreName)] = true
	} else if !strings.HasSuffix(others, "\n") {
		others += "\n"
	}
	for _, name := range names {
		lines[worktree.Pattern(f.relative(name))] = true
	}
	return others + blockStart + strings.Join(slices.Sorted(maps.Keys(lines)), "") + blockEnd
}

// rewrite changes a small file from one text to another, where "" is no file.
func (s *swap) rewrite(name, from, to string) error {
	if from == to {
		return nil
	}
	path, next := s.path(name), s.nextInAttic()
	put := func(text string) error {
		if text == "" {
			return ignoreMissing(os.Remove(path))
		}
		if err := os.WriteFile(next, []byte(text), 0o666); err != nil {
			return err
		}
		return os.Rename(next, path)
	}
	return s.failure("write", name, s.step(put(to), func() error { return put(from) }))
}
