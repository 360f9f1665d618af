package refgen

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/internal/suggest"
	"github.com/purser-dev/purser/pkg/diag"
	"github.com/purser-dev/purser/pkg/value"
)

// Pick returns one scalar of a secret that is a YAML or JSON mapping, or the secret if subvariable is empty.
// An error repeats only the keys that subvariable names.
func (s Secret) Pick(subvariable string) (Secret, error) {
	if subvariable == "" {
		return s, nil
	}
	// A mapping is never valid base64, so one that does not decode was decoded by its backend, as vaultkv does.
	text, encoded := reffile.DecodeBase64(s.Text)
	// One that decodes was encoded, though a vaultkv file cannot say so.
	if encoded = encoded && (s.Base64 || isMapping(text)); !encoded {
		text = []byte(s.Text)
	}
	v, err := readMapping(text)
	if err != nil {
		return Secret{}, fmt.Errorf("the value is not valid YAML, so it has no sub-variable %s", subvariable)
	}
	if v, err = descend(v, subvariable); err != nil {
		return Secret{}, err
	}
	if encoded {
		return Secret{Text: base64.StdEncoding.EncodeToString([]byte(v.Text())), Base64: true}, nil
	}
	return Secret{Text: v.Text()}, nil
}

// readMapping keeps each scalar as it was written. YAML has to do for JSON too, but lacks some of its escapes.
func readMapping(text []byte) (value.Value, error) {
	options := codec.ReadOptions{Private: true, AllText: true}
	v, err := codec.ReadYAML(text, options)
	if err != nil {
		return codec.ReadJSON(text, options)
	}
	return v, nil
}

func descend(v value.Value, subvariable string) (value.Value, error) {
	place := "the value"
	for rest := strings.Split(subvariable, "."); len(rest) > 0; {
		if v.Kind() != value.Map {
			return v, fmt.Errorf("%s is not a YAML mapping, so it has no key %q", place, rest[0])
		}
		child, parts := lookup(v, rest)
		if parts == 0 {
			return v, diag.Newf("%s has no key %q", place, rest[0]).WithHint(nearKey(v, rest[0]))
		}
		v, place, rest = child, fmt.Sprintf("the key %q", strings.Join(rest[:parts], ".")), rest[parts:]
	}
	if v.Kind() == value.Map || v.Kind() == value.List {
		return v, fmt.Errorf("%s holds a %s, and a sub-variable must be a scalar", place, v.Kind())
	}
	return v, nil
}

// lookup finds the key that the first parts of a sub-variable spell: a key such as tls.crt takes two.
func lookup(mapping value.Value, parts []string) (found value.Value, taken int) {
	for n := 1; n <= len(parts) && found.Kind() != value.Map; n++ {
		if child, ok := mapping.Lookup(strings.Join(parts[:n], ".")); ok {
			found, taken = child, n
		}
	}
	return found, taken
}

// nearKey does not name the key, since keys are part of the secret.
func nearKey(mapping value.Value, key string) string {
	var keys []string
	for _, entry := range mapping.Entries() {
		keys = append(keys, entry.Key.Text())
	}
	if _, ok := suggest.Nearest(key, keys); ok {
		return "it has a key that is spelled almost like that"
	}
	return ""
}

func isMapping(text []byte) bool {
	v, err := readMapping(text)
	return err == nil && v.Kind() == value.Map
}
