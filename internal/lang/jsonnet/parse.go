package jsonnet

import (
	"bytes"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"

	"github.com/purser-dev/purser/pkg/diag"
)

// A tree is some thirty times the size of its text. Files past this total are parsed on each use.
const cachedTextBytes = 16 << 20

// rewrites says what is done to a tree, besides turning its imports into links.
type rewrites struct {
	tune  bool
	probe ast.LocationRange // the index expression whose object is asked for its fields
}

// A parseCache holds trees, which nothing changes once they are made.
// An entry is valid while the file's content equals the bytes that it was made from.
type parseCache struct {
	mu      sync.Mutex
	entries map[parseKey]parseEntry
	size    int
}

type parseKey struct {
	path string
	tune bool
}

type parseEntry struct {
	content []byte
	parse   func() (module, error)
}

func (r *run) parse(file File) (module, error) {
	name, how := r.Display(file.Path), r.how
	parse := func() (module, error) { return parseFile(file, name, how) }
	if file.Transient || how.probe.FileName == file.Path {
		return parse()
	}
	return r.parses.share(parseKey{file.Path, how.tune}, file.Content, parse)()
}

func (c *parseCache) share(key parseKey, content []byte, parse func() (module, error)) func() (module, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, ok := c.entries[key]
	if ok && bytes.Equal(entry.content, content) {
		return entry.parse
	}
	size := c.size - len(entry.content) + len(content)
	if size > cachedTextBytes {
		return parse
	}
	if c.entries == nil {
		c.entries = map[parseKey]parseEntry{}
	}
	c.entries[key], c.size = parseEntry{content, sync.OnceValues(parse)}, size
	return c.entries[key].parse
}

func parseFile(file File, name string, how rewrites) (module, error) {
	m := module{name: file.Path}
	source, err := decode(bytes.TrimPrefix(file.Content, []byte("\ufeff")), name)
	if err != nil {
		return m, err
	}
	if how.tune && strings.HasSuffix(file.Path, ".json") {
		if m.tree = m.jsonTree(source); m.tree != nil {
			return m, nil
		}
	}
	if m.tree, err = jsonnet.SnippetToAST(file.Path, string(source)); err != nil {
		return m, syntaxError(err, name)
	}
	linkImports(&m.tree)
	if how.probe.FileName == file.Path {
		insertProbe(&m.tree, how.probe)
	}
	if how.tune {
		m.tree = tuned(m.tree)
	}
	return m, nil
}

// decode returns the content of an imported text, whose line ends become LF.
func decode(content []byte, name string) ([]byte, error) {
	if err := CheckUTF8(content, name); err != nil {
		return nil, err
	}
	if bytes.IndexByte(content, '\r') < 0 {
		return content, nil
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n")), nil
}

// CheckUTF8 refuses content that a Jsonnet string cannot hold; the VM would silently replace the bytes.
func CheckUTF8(content []byte, name string) error {
	if utf8.Valid(content) {
		return nil
	}
	pos := diag.Pos{File: name, Line: 1}
	for line := range bytes.Lines(content) {
		if !utf8.Valid(line) {
			break
		}
		pos.Line++
	}
	failure := diag.Errorf(pos, "the file is not UTF-8 text").WithHint("save it as UTF-8, or read its bytes with importbin")
	failure.Private = true
	return failure
}

// embed makes the value of importstr or importbin.
func (r *run) embed(into *module, file File, kind linkKind) error {
	content, err := decode(file.Content, r.Display(file.Path))
	if kind == textLink {
		into.tree = text(string(content))
		return err
	}
	if err != nil {
		content = file.Content // it is not text, so it has no line ends
	}
	into.tree = into.part(func() any {
		numbers := make([]any, len(content))
		for i, b := range content {
			numbers[i] = int(b)
		}
		return numbers
	})
	return nil
}

func linkImports(place *ast.Node) {
	var to *ast.Import
	switch n := (*place).(type) {
	case *ast.Import:
		to = link(codeLink, n.File.Value)
	case *ast.ImportStr:
		to = link(textLink, n.File.Value)
	case *ast.ImportBin:
		to = link(bytesLink, n.File.Value)
	default:
		eachChild(n, linkImports)
		return
	}
	to.LocRange = *(*place).Loc()
	*place = to
}
