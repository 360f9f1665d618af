package source

import (
	"slices"
	"strconv"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/pkg/value"
)

// Placeholder stands for what is being typed.
const Placeholder = "purserCursor"

// A Cursor is the place in a file's structure where something is being typed.
type Cursor struct {
	Document value.Value // with Placeholder there
	Path     []string    // from the top of the file, to the value or to the mapping of the key
	IsKey    bool

	mapping value.Value // of the key
}

// Repeats reports whether a key at the cursor would be in its mapping twice.
func (c Cursor) Repeats(key string) bool {
	_, has := c.mapping.Lookup(key)
	return has
}

// CursorAt finishes the line in which a word is being typed in the likely ways, until the text parses.
func (d *Document) CursorAt(word Span) (Cursor, bool) {
	line := d.LineAt(word.Start)
	before, after := d.Content[line.Start:word.Start], d.Content[word.End:line.End]
	endings := []string{after, closers(before), ":" + closers(before)}
	if strings.Trim(before, " -"+byteOrderMark) == "" && !strings.Contains(after, ":") {
		endings = slices.Insert(endings, 0, ":")
	}
	for _, rest := range slices.Compact([]*Text{d.Text, d.Mended}) {
		for _, ending := range endings {
			text := rest.Content[:line.Start] + before + Placeholder + ending + rest.Content[line.End:]
			document, err := codec.ReadYAML([]byte(text), codec.ReadOptions{})
			if cursor := (Cursor{Document: document}); err == nil && cursor.seek(document) {
				slices.Reverse(cursor.Path)
				return cursor, true
			}
		}
	}
	return Cursor{}, false
}

// seek leaves the path in reverse.
func (c *Cursor) seek(v value.Value) bool {
	for i, item := range v.Items() {
		if c.seek(item) {
			c.Path = append(c.Path, strconv.Itoa(i))
			return true
		}
	}
	for _, entry := range v.Entries() {
		if c.IsKey = strings.Contains(entry.Key.Text(), Placeholder); c.IsKey {
			c.mapping = v
			return true
		}
		if c.seek(entry.Value) {
			c.Path = append(c.Path, pyfmt.Str(entry.Key))
			return true
		}
	}
	return strings.Contains(v.Text(), Placeholder)
}

// closers returns what ends the quotes and brackets that the start of a line has opened.
func closers(line string) string {
	const openers, ends = `[{"'`, `]}"'`
	var open []byte
	for i := range len(line) {
		last := len(open) - 1
		switch kind := strings.IndexByte(openers, line[i]); {
		case last >= 0 && line[i] == open[last]:
			open = open[:last]
		case last >= 0 && (open[last] == '"' || open[last] == '\''):
		case kind >= 0 && (i == 0 || strings.IndexByte(" [{,", line[i-1]) >= 0):
			open = append(open, ends[kind])
		}
	}
	slices.Reverse(open)
	return string(open)
}
