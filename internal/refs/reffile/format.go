// Package reffile is how refs are stored: the file format, the embedded payload and the folder.
package reffile

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	subvariableKey = "embedded_subvar_path"
	// A comment, so that every reader of the format passes over it, and no embedded tag carries it.
	originComment = "# derived from "
	// Then the hash that the file had when it got its value, and its own, so that an edit of the data voids the comment.
	resealedComment = "# encrypted again: "
	revisionComment = "# new value: "
)

// A File is the content of a ref file or of an embedded tag.
type File struct {
	Type   string // may be empty
	Data   string
	Base64 bool
	Fields value.Value // a mapping of the other keys, or null
	Origin Origin      // zero unless the file says so
	// Revision changes when purser replaces a value that the file only points at. It is random, and empty at first.
	Revision string

	firstHash, ownHash string // set if it was encrypted again
}

// An Origin is the ref file that another was derived from, and the hash that it had then.
type Origin struct{ Path, Hash string }

// pairIn returns what stands around the colon after a comment.
func pairIn(data []byte, comment string) (first, second string) {
	_, rest, _ := bytes.Cut(data, []byte("\n"+comment))
	line, _, _ := strings.Cut(string(rest), "\n")
	first, second, _ = strings.Cut(strings.TrimSpace(line), ":")
	return first, second
}

// KeepValueOf notes that the file at path is old, encrypted again.
func (f *File) KeepValueOf(old File, path string) {
	f.firstHash, f.ownHash = old.valueHash(path), f.Hash(path)
}

// HasValueOf reports whether the two are known to be different encryptions of one value.
func (f File) HasValueOf(other File, path string) bool {
	return f.Data != other.Data && f.valueHash(path) == other.valueHash(path)
}

func (f File) valueHash(path string) string {
	if hash := f.Hash(path); hash != f.ownHash {
		return hash
	}
	return f.firstHash
}

// Parse reads a ref file. An error holds none of its text.
func Parse(name string, data []byte) (File, error) {
	options := codec.ReadOptions{File: name, Private: true, AllText: true}
	document, err := codec.ReadYAML(data, options)
	if err != nil {
		return File{}, err
	}
	file, ok := fromMapping(document)
	if !ok {
		return File{}, &diag.Diagnostic{
			Pos:     diag.Pos{File: name},
			Message: `not a ref file: expected a YAML mapping with text under "data"`,
			Hint:    "create refs with purser refs --write TYPE:PATH -f FILE",
			Private: true,
		}
	}
	file.Origin.Path, file.Origin.Hash = pairIn(data, originComment)
	file.firstHash, file.ownHash = pairIn(data, resealedComment)
	file.Revision, _ = pairIn(data, revisionComment)
	if file.Fields.IsNull() {
		return file, nil
	}
	// Only data is text whatever it looks like; a backend's keys have types.
	options.AllText = false
	document, err = codec.ReadYAML(data, options)
	file.Fields = otherFields(document)
	return file, err
}

func fromMapping(document value.Value) (File, bool) {
	data, ok := document.Lookup("data")
	file := File{
		Type:   document.Get("type").Text(),
		Data:   data.Text() + data.Spelling(),
		Base64: document.Get("encoding").Text() == "base64",
		Fields: otherFields(document),
	}
	return file, ok && data.Kind() != value.List && data.Kind() != value.Map
}

func otherFields(document value.Value) value.Value {
	var others []value.Entry
	for _, entry := range document.Entries() {
		switch entry.Key.Text() {
		case "data", "encoding", "type", subvariableKey:
		default:
			others = append(others, entry)
		}
	}
	if others == nil {
		return value.Value{}
	}
	return value.NewMap(others...)
}

func (f File) sortedEntries() []value.Entry {
	encoding := "original"
	if f.Base64 {
		encoding = "base64"
	}
	entries := append(otherFields(f.Fields).Entries(),
		value.Field("data", value.NewString(f.Data)),
		value.Field("encoding", value.NewString(encoding)),
		value.Field("type", value.NewString(f.Type)))
	slices.SortFunc(entries, func(a, b value.Entry) int { return strings.Compare(a.Key.Text(), b.Key.Text()) })
	return entries
}

// Bytes returns the ref file, as Kapitan writes it.
func (f File) Bytes() ([]byte, error) {
	if !utf8.ValidString(f.Data) {
		return nil, diag.Newf("a %s ref can only hold UTF-8 text", f.Type).
			WithHint("add --base64 to store the value as base64 text, or use the base64 type")
	}
	data := codec.AppendYAML(nil, codec.YAMLStyle{FlatLists: true, Quoting: codec.Kapitan}, value.NewMap(f.sortedEntries()...))
	if f.Origin.Path != "" {
		data = append(data, originComment+f.Origin.Path+":"+f.Origin.Hash+"\n"...)
	}
	if f.firstHash != f.ownHash {
		data = append(data, resealedComment+f.firstHash+":"+f.ownHash+"\n"...)
	}
	if f.Revision != "" {
		data = append(data, revisionComment+f.Revision+"\n"...)
	}
	return data, nil
}

// AsOrigin returns what a ref that derives from the file at path says of it.
func (f File) AsOrigin(path string) Origin {
	f.Data += f.Revision
	return Origin{path, f.Hash(path)}
}

// Hash returns the hash that tags carry for the file at path.
func (f File) Hash(path string) string {
	sum := sha256.Sum256([]byte(path + f.Data))
	return hex.EncodeToString(sum[:4])
}

// Payload returns the file as an embedded tag carries it.
func (f File) Payload(subvariable string) (string, error) {
	entries := f.sortedEntries()
	if subvariable != "" {
		entries = append(entries, value.Field(subvariableKey, value.NewString(subvariable)))
	}
	line, err := codec.AppendJSON(nil, codec.JSONStyle{OneLine: true, KeepOrder: true}, value.NewMap(entries...))
	return base64.StdEncoding.EncodeToString(line), err
}

// ParsePayload is the reverse of Payload. An error holds none of the payload.
func ParsePayload(payload string) (file File, subvariable string, err error) {
	if line, err := base64.StdEncoding.DecodeString(payload); err == nil {
		document, err := codec.ReadJSON(line, codec.ReadOptions{Private: true})
		if file, ok := fromMapping(document); ok && err == nil {
			return file, document.Get(subvariableKey).Text(), nil
		}
	}
	return File{}, "", errors.New(`the payload is damaged: expected base64 of a JSON object with "data"`)
}

// Text returns what a decrypted value reveals as: itself, or base64 if it is not UTF-8.
func Text(secret []byte) string {
	if utf8.Valid(secret) {
		return string(secret)
	}
	return base64.StdEncoding.EncodeToString(secret)
}

// DecodeBase64 decodes text that may be wrapped over several lines.
func DecodeBase64(text string) ([]byte, bool) {
	decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	return decoded, err == nil
}
