// Package python runs the resolvers that a repository defines in resolvers.py.
package python

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/inventory/folder"
	"github.com/purser-dev/purser/internal/inventory/omegaconf/tree"
	"github.com/purser-dev/purser/internal/proc"
)

// Resolvers stands for the resolvers.py of one inventory, which need not exist. It is safe for concurrent use.
type Resolvers struct {
	folder *folder.Folder
	path   string       // empty if there is no such file
	reads  []files.Read // of the search for it, and of its text

	// What the text says, so that a built-in resolver can run without asking Python whether it is replaced.
	names    map[string]bool // all that may be the name of a resolver
	isOpaque bool            // it may bring any name

	interpreter
}

var (
	importLine = regexp.MustCompile(`(?m)^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import[ \t]*(\([^)]*|.*)|import[ \t]+([\w., \t]+))`)
	// A resolver's name is a string, a keyword argument, or what a function is called.
	nameInCode = regexp.MustCompile(`['"]([\w.-]+)['"]|\b(?:def|class)[ \t]+(\w+)|\b(\w+)[ \t]*=[^=]`)
	word       = regexp.MustCompile(`\w+`)
	// Code that looks at the names of its functions may cut a prefix off them.
	introspection = regexp.MustCompile(`\b(?:globals|locals|vars|dir|getmembers)\(|\w\.__(?:name|dict)__`)
)

// harmless lists the modules that are known to bring no table of resolvers.
const harmless = `__future__ abc atexit base64 binascii codecs collections configparser contextlib copy csv dataclasses datetime
	decimal enum fnmatch functools getpass glob gzip hashlib hmac http inspect io ipaddress itertools json logging math
	omegaconf operator os pathlib platform pprint random re secrets shlex shutil socket string struct subprocess sys tempfile
	textwrap time tomllib traceback types typing unicodedata urllib uuid warnings yaml zlib`

// Find looks for resolvers.py and reads it. It starts nothing.
func Find(f *folder.Folder) *Resolvers {
	r := &Resolvers{folder: f, names: map[string]bool{}, interpreter: interpreter{turn: make(proc.Gate, 1)}}
	for _, path := range []string{f.Inside("resolvers.py"), f.Abs("system/omegaconf/resolvers/resolvers.py")} {
		if r.scan(path) {
			r.path = path
			break
		}
	}
	return r
}

// scan notes the names in a file and in the neighbours that it imports, and reports whether it exists.
func (r *Resolvers) scan(path string) bool {
	read := files.Read{Op: files.OpContent, Path: path}
	isNew, exists := !slices.Contains(r.reads, read), r.folder.IsFile(path)
	if isNew {
		r.reads = append(r.reads, read)
	}
	if !isNew || !exists {
		return exists
	}
	data, err := r.folder.ReadFile(path)
	text := string(files.Text(data))
	r.isOpaque = r.isOpaque || err != nil || introspection.MatchString(text) // after an error, Python will say what is wrong
	for _, match := range nameInCode.FindAllStringSubmatch(text, -1) {
		r.names[match[1]+match[2]+match[3]] = true
	}
	for _, match := range importLine.FindAllStringSubmatch(text, -1) {
		for _, name := range word.FindAllString(match[2], -1) {
			r.names[name] = true
		}
		for module := range strings.SplitSeq(match[1]+match[3], ",") {
			r.scanImport(filepath.Dir(path), word.FindString(module))
		}
	}
	return true
}

func (r *Resolvers) scanImport(dir, module string) {
	if !slices.Contains(strings.Fields(harmless), module) && !r.scan(filepath.Join(dir, module+".py")) {
		r.isOpaque = true
	}
}

// MayDefine reports whether only Python can tell what the resolver of that name does.
func (r *Resolvers) MayDefine(name string) bool {
	return r.path != "" && (r.isOpaque || r.names[name] || !tree.IsBuiltin(name))
}
