package gpg

import (
	"context"
	"net/mail"
	"slices"
	"strings"

	"github.com/purser-dev/purser/pkg/diag"
)

// A key is one that can be encrypted to.
type key struct {
	fingerprint string
	users       []string // its user IDs that are not revoked
}

// lookUp returns the fingerprint of the one person whom name fits. Of that person's keys it takes the first.
func (b *Backend) lookUp(ctx context.Context, name string) (string, error) {
	pattern, address := name, addressIn(name)
	if address == strings.ToLower(name) && !strings.ContainsAny(name[:1], "=*+&#/") { // which start gpg's other kinds of search
		pattern = "<" + name + ">" // gpg would otherwise find ops@ in devops@
	}
	result, err := b.run(ctx, nil, "--list-keys", "--with-colons", "--with-fingerprint", "--", pattern)
	if err != nil {
		return "", err
	}
	keys := usableKeys(string(result.output))
	if strings.HasPrefix(pattern, "<") && address != "" {
		keys = slices.DeleteFunc(keys, func(k key) bool { return !k.hasAddress(address) })
	} else if len(keys) > 1 && !isOnePerson(keys) {
		var found []string
		for _, k := range keys {
			found = append(found, k.fingerprint+" "+strings.Join(k.users, ", "))
		}
		return "", diag.Newf("the gpg recipient %q fits several people", name).WithDetail(strings.Join(found, "\n")).
			WithHint("write a whole address, or {fingerprint: FINGERPRINT}")
	}
	if len(keys) == 0 {
		return "", diag.Newf("gpg has no key for %q that can encrypt and has not expired", name).WithDetail(result.said).
			WithHint("import the recipient's public key with gpg --import, and check GNUPGHOME")
	}
	return keys[0].fingerprint, nil
}

// addressIn returns the address in a user ID in lower case, or "".
func addressIn(user string) string {
	parsed, err := mail.ParseAddress(user[max(strings.LastIndex(user, "<"), 0):])
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Address)
}

func (k key) hasAddress(address string) bool {
	return slices.ContainsFunc(k.users, func(user string) bool { return addressIn(user) == address })
}

// isOnePerson reports whether all the keys have an address in common.
func isOnePerson(keys []key) bool {
	return slices.ContainsFunc(keys[0].users, func(user string) bool {
		address := addressIn(user)
		return address != "" && !slices.ContainsFunc(keys, func(k key) bool { return !k.hasAddress(address) })
	})
}

// usableKeys reads a listing in the format of GnuPG's doc/DETAILS. A pub line's capital letters say what
// the key and its live subkeys can do, and its fingerprint and user IDs follow.
func usableKeys(listing string) (keys []key) {
	const kind, validity, text, capabilities = 0, 1, 9, 11
	var current *key
	for line := range strings.Lines(listing) {
		fields := strings.Split(line, ":")
		if len(fields) <= text {
			continue
		}
		live := !strings.ContainsAny(fields[validity], "re")
		switch {
		case fields[kind] == "pub":
			current = nil
			if live && len(fields) > capabilities && strings.Contains(fields[capabilities], "E") && !strings.Contains(fields[capabilities], "D") {
				keys = append(keys, key{})
				current = &keys[len(keys)-1]
			}
		case current == nil:
		case fields[kind] == "fpr" && current.fingerprint == "":
			current.fingerprint = fields[text]
		case fields[kind] == "uid" && live:
			current.users = append(current.users, fields[text])
		}
	}
	return keys
}
