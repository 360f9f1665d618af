package session

import (
	"errors"
	"strings"

	"github.com/purser-dev/purser/internal/refs/reftypes"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
)

const (
	embeddedMark = "embedded"
	// Every payload starts so: it is the base64 of {"data.
	payloadStart = "eyJkYXRh"
)

// A Tag is a ref's tag in a text, in either spelling.
type Tag struct {
	Start, End int      // byte offsets in the text
	Type       string   // such as env or gpg
	Path       string   // without the sub-variable; empty in an embedded tag
	Pos        diag.Pos // for errors; a caller that knows where the text stands sets it
	InSecret   bool     // it is written in a kind: Secret, or as a URL's password; a caller that knows sets it

	text      string // as written
	name      string // the path with its sub-variable, or the payload
	fields    string // what follows the name, with its first colon
	functions string // what follows ||
	source    refs.Source
}

func newTag(text string, start, end int, t reftypes.Type, token, functions string) Tag {
	tag := Tag{Start: start, End: end, Type: t.Name, source: t.Source, text: text[start:end], name: token, functions: functions}
	if i := strings.IndexByte(token, ':'); i >= 0 && !t.FreePaths {
		tag.name, tag.fields = token[:i], token[i:]
	}
	if !tag.embedded() {
		tag.Path, _, _ = strings.Cut(tag.name, "@")
	}
	return tag
}

// String names the tag for a message: it leaves out generator arguments and payloads, which may be secret.
func (t Tag) String() string {
	if t.embedded() {
		return "?{" + t.Type + ":...:embedded}"
	}
	return "?{" + t.Type + ":" + withoutPayload(t.name) + "}"
}

func withoutPayload(name string) string {
	if before, _, found := strings.Cut(name, payloadStart); found {
		return before + "..."
	}
	return name
}

// bare returns the tag as it stays in the output when there is no hash to add.
func (t Tag) bare() string { return "?{" + t.Type + ":" + t.name + "}" }

func (t Tag) hashed(ref *stored) string {
	return "?{" + t.Type + ":" + t.name + ":" + ref.Hash(t.Path) + "}"
}

// IsEnv reports whether the tag's value comes from a variable.
func (t Tag) IsEnv() bool { return t.source == refs.Environment }

func (t Tag) embedded() bool { return t.fields == ":"+embeddedMark }

func (t Tag) subvariable() string {
	_, subvariable, _ := strings.Cut(t.name, "@")
	return subvariable
}

func (t Tag) hash() (hash string, ok bool) {
	if strings.Count(t.fields, ":") != 1 || t.embedded() {
		return "", false
	}
	return t.fields[1:], true
}

// Functions returns what follows ||. It may hold a password.
func (t Tag) Functions() string { return t.functions }

// Location returns the three fields that say where in a store the value is, or nil.
func (t Tag) Location() []string {
	if strings.Count(t.fields, ":") != 3 {
		return nil
	}
	return strings.Split(t.fields[1:], ":")
}

// check refuses a tag that fits the grammar and has no meaning.
func (t Tag) check() error {
	subvariable, picks := t.subvariable(), strings.Contains(t.name, "@")
	switch count := strings.Count(t.fields, ":"); {
	case t.embedded():
	case strings.Contains(t.name, payloadStart):
		return errors.New("this is the payload of an embedded ref, so the tag must end in :embedded")
	case count == 2 || count > 3:
		return diag.Newf("a tag has 2, 3 or 5 fields between colons, and this one has %d", count+2).
			WithHint("write TYPE:PATH, TYPE:PATH:HASH or vaultkv:PATH:MOUNT:VAULT_PATH:KEY")
	case picks && (subvariable == "" || strings.ContainsAny(subvariable, "@=/")):
		return errors.New(`what follows @ must be keys of letters, digits, "_" and "-", joined by dots`)
	case picks && t.functions != "":
		return diag.Newf("a tag cannot have both a sub-variable and generator functions").
			WithHint("store the YAML with purser refs --write " + t.Type + ":" + t.Path + " -f FILE, and drop the functions")
	}
	return nil
}

// mayHoldSecret reports whether text has a payload or generator arguments, so that its line must not be shown.
func mayHoldSecret(text string) bool {
	_, functions, _ := strings.Cut(text, "|")
	return strings.Contains(functions, ":") || strings.Contains(text, payloadStart) || strings.Contains(text, ":"+embeddedMark)
}
