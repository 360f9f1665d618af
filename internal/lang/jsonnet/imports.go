package jsonnet

import (
	"bytes"
	"path/filepath"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/lang/jsonnet/syntax"
	"github.com/purser-dev/purser/pkg/diag"
)

// Code is some ten times the size of its text. Files past this total are compiled on each use.
const cachedTextBytes = 32 << 20

type importKind uint8

const (
	asCode importKind = iota
	asText
	asBytes
)

type importSite struct{ from, name string }

type importedFile struct {
	path string
	as   importKind
}

// importFile evaluates a file once in an evaluation, however many sites lead to it.
func (e *evaluation) importFile(at mark, site importSite, as importKind) val {
	file, asked := e.imports[site]
	if !asked {
		var err error
		if file, err = e.Import(site.from, site.name); err != nil {
			panic(&failure{at, err})
		}
		e.imports[site] = file
	}
	key := importedFile{file.Path, as}
	if e.imported[key] == nil {
		e.enter(at)
		e.imported[key] = e.contentOf(file, as)
		e.leave()
	}
	return e.imported[key]
}

func (e *evaluation) contentOf(file File, as importKind) val {
	if as == asCode {
		return e.unit(file, false)(e)
	}
	err := CheckUTF8(file.Content, e.Display(file.Path))
	switch {
	case as == asText && err != nil:
		panic(&failure{err: err})
	case as == asText:
		return &text{flat: string(withLF(file.Content)), from: markAt(diag.Pos{File: e.Display(file.Path)})}
	case err != nil: // it is not text, so it has no line ends
		return e.bytesArray(file.Content)
	}
	return e.bytesArray(withLF(file.Content))
}

// CheckUTF8 refuses content that a Jsonnet string cannot hold.
func CheckUTF8(content []byte, name string) error {
	pos, invalid := files.FirstInvalid(name, content)
	if !invalid {
		return nil
	}
	failure := diag.Errorf(diag.Pos{File: name, Line: pos.Line}, "the file is not UTF-8 text").
		WithHint("save it as UTF-8, or read its bytes with importbin")
	failure.Private = true
	return failure
}

func withLF(content []byte) []byte {
	if bytes.IndexByte(content, '\r') < 0 {
		return content
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// A unit is a compiled file.
type unit func(e *evaluation) val

// unit returns the code of a file. Kapitan hands a step's own file to either evaluator with the line ends that it has.
func (e *evaluation) unit(file File, keepLineEnds bool) unit {
	library, display := e.library, e.Display
	compile := func() (unit, error) { return compileFile(library, file, display(file.Path), keepLineEnds) }
	if !file.Transient {
		compile = e.units.share(unitKey{file.Path, e.Mode, keepLineEnds}, file.Content, compile)
	}
	compiled, err := compile()
	if err != nil {
		panic(&failure{err: err})
	}
	return compiled
}

func compileFile(l *library, file File, name string, keepLineEnds bool) (compiled unit, err error) {
	content := files.Text(file.Content)
	if err := CheckUTF8(content, name); err != nil {
		return nil, err
	}
	if strings.HasSuffix(file.Path, ".json") {
		if compiled = jsonUnit(content, name); compiled != nil {
			return compiled, nil
		}
	}
	c := compiler{library: l, path: file.Path}
	if filepath.IsAbs(file.Path) {
		c.start = markAt(diag.Pos{File: name})
	}
	if keepLineEnds {
		// If this fails, it may be for a blank line in a text block, which cannot end in CRLF.
		c.source, _ = syntax.Parse(name, string(content))
	}
	if c.source == nil {
		if c.source, err = syntax.Parse(name, string(withLF(content))); err != nil {
			return nil, err
		}
	}
	if failed := catch(func() { compiled = c.file() }); failed != nil {
		return nil, diag.Map(failed.err, func(d *diag.Diagnostic) { d.Pos = positionOf(failed.at) })
	}
	return compiled, nil
}

// jsonUnit reads a file as data, which is ten times quicker than parsing it.
// It returns nil for whatever Jsonnet would refuse or read in another way.
func jsonUnit(content []byte, name string) unit {
	repeatsKey := false
	v, err := codec.ReadJSON(content, codec.ReadOptions{File: name, Doubles: true, Warn: func(*diag.Diagnostic) { repeatsKey = true }})
	hasBrokenPair := bytes.Contains(content, []byte(`\u`)) && syntax.HasBrokenPair(string(content))
	if err != nil || repeatsKey || hasBrokenPair || CheckData(v, "") != nil {
		return nil
	}
	return func(*evaluation) val { return convert(&v) }
}

// A unitCache holds code, which nothing changes once it is made.
// An entry is valid while the file's content equals the bytes that it was made from.
type unitCache struct {
	mu      sync.Mutex
	entries map[unitKey]unitEntry
	size    int
}

type unitKey struct {
	path         string
	mode         Mode
	keepLineEnds bool
}

type unitEntry struct {
	content []byte
	compile func() (unit, error)
}

func (c *unitCache) share(key unitKey, content []byte, compile func() (unit, error)) func() (unit, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, ok := c.entries[key]
	if ok && bytes.Equal(entry.content, content) {
		return entry.compile
	}
	size := c.size - len(entry.content) + len(content)
	if size > cachedTextBytes {
		return compile
	}
	if c.entries == nil {
		c.entries = map[unitKey]unitEntry{}
	}
	c.entries[key], c.size = unitEntry{content, sync.OnceValues(compile)}, size
	return c.entries[key].compile
}
