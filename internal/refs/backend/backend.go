// Package backend holds what the secret backends below it share: their view of
// the environment, time-outs, retries, and the fields of a record.
package backend

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/refs"
	"github.com/purser-dev/purser/pkg/value"
)

// DamagedHint goes with data that no backend could have written.
const DamagedHint = "the ref is damaged; restore it from version control or write it again"

// Env is what a backend knows of the run.
type Env struct {
	Dir    string // relative paths start here
	Lookup func(name string) (string, bool)
}

// Get returns a variable, or "" if it is not set.
func (e Env) Get(name string) string {
	text, _ := e.Lookup(name)
	return text
}

// Path resolves a path that the user gave. An empty path stays empty.
func (e Env) Path(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(e.Dir, path)
}

// NotFound returns an error that wraps refs.ErrNotFound, and says where the secret is missing.
func NotFound(format string, args ...any) *diag.Diagnostic {
	return diag.Newf("%w: %s", refs.ErrNotFound, fmt.Sprintf(format, args...))
}

// NewRecord returns the record of a draft that was sealed as data.
func NewRecord(draft refs.Draft, data []byte, field string, v value.Value) refs.Record {
	return refs.Record{
		Data:   base64.StdEncoding.EncodeToString(data),
		Base64: draft.Base64,
		Fields: value.NewMap(value.Field(field, v)),
	}
}

// Decode returns the bytes of a record's data, which an editor may have folded.
func Decode(data string) ([]byte, error) {
	decoded, ok := reffile.DecodeBase64(data)
	if !ok {
		return nil, diag.Newf("its data is not base64").WithHint(DamagedHint)
	}
	return decoded, nil
}

// Text returns a scalar as it was written, so that a name made of digits stays that name.
func Text(v value.Value) string {
	switch {
	case v.IsNull():
		return ""
	case v.Spelling() != "":
		return v.Spelling()
	case v.Kind() == value.Int:
		return v.Digits()
	}
	return v.Text()
}

// Set sorts names and drops repeats.
func Set(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// RecipientMismatch says what turns the recipients have into want, or returns "" if they are the same set.
func RecipientMismatch(have, want []string) string {
	var changes []string
	if extra := without(have, want); len(extra) > 0 {
		changes = append(changes, "remove "+strings.Join(extra, ", "))
	}
	if missing := without(want, have); len(missing) > 0 {
		changes = append(changes, "add "+strings.Join(missing, ", "))
	}
	if len(changes) == 0 {
		return ""
	}
	return "recipient mismatch: " + strings.Join(changes, "; ")
}

func without(names, unwanted []string) []string {
	return slices.DeleteFunc(Set(names), func(name string) bool { return slices.Contains(unwanted, name) })
}

// Mismatch describes a difference in one setting, or returns "".
func Mismatch(setting, have, want string) string {
	if have == want {
		return ""
	}
	return setting + " mismatch: it has " + cmp.Or(have, "none") + ", and the target has " + cmp.Or(want, "none")
}

// IsName reports whether text is one or more ASCII letters, digits and characters of punctuation.
func IsName(text, punctuation string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(punctuation, r)
	})
}

// TakeRecipients gives a draft the recipients on the command line, as spell writes them, unless its target has some.
func TakeRecipients(draft *refs.Draft, keys refs.Keys, spell func(name value.Value) value.Value) *diag.Diagnostic {
	switch {
	case len(keys.Recipients) == 0:
		return nil
	case draft.Settings.Get("recipients").Len() > 0:
		return diag.Warningf(diag.Pos{}, "--recipients is ignored, because the target has recipients").WithHint("leave out -t to use the flag")
	}
	var recipients []value.Value
	for _, name := range keys.Recipients {
		recipients = append(recipients, spell(value.NewString(name)))
	}
	draft.Settings = draft.Settings.With("recipients", value.NewList(recipients...))
	return nil
}
