package age

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"filippo.io/age"

	"github.com/purser-dev/purser/internal/files"
	"github.com/purser-dev/purser/internal/refs/backend"
	"github.com/purser-dev/purser/pkg/diag"
)

const keyFileHint = "set PURSER_AGE_KEY_FILE to a file that age-keygen wrote, or SOPS_AGE_KEY to its content"

// A keyring is the user's identities.
type keyring struct {
	identities []age.Identity
	places     []string // where they were looked for
	skipped    string   // names the first line that could not be used
}

// readKeyring reads PURSER_AGE_KEY_FILE alone, or else each place in which sops looks.
func readKeyring(env backend.Env) (ring keyring, err error) {
	paths := []string{env.Get("PURSER_AGE_KEY_FILE")}
	if paths[0] == "" {
		paths = []string{env.Get("SOPS_AGE_KEY_FILE"), usualFile(env)}
		if keys := env.Get("SOPS_AGE_KEY"); keys != "" {
			ring.add("SOPS_AGE_KEY", keys)
		}
	}
	for _, path := range paths {
		if path == "" {
			continue
		}
		if isIdentity(path) {
			return ring, diag.Newf("the variable for the age identity file holds a key, not a path").WithHint(keyFileHint)
		}
		content, err := os.ReadFile(env.Path(path))
		if err != nil {
			return ring, diag.Newf("cannot read the age identity file: %w", err).WithHint(keyFileHint)
		}
		ring.add(path, string(files.Text(content)))
	}
	switch {
	case len(ring.places) == 0:
		err = diag.Newf("no age identity file is set").WithHint(keyFileHint)
	case len(ring.identities) == 0:
		err = diag.Newf("%s holds no age identity", strings.Join(ring.places, " or ")).WithDetail(ring.skipped).WithHint(keyFileHint)
	}
	return ring, err
}

// usualFile returns the file that sops reads by default, or "" if there is none.
func usualFile(env backend.Env) string {
	folder := env.Get("XDG_CONFIG_HOME")
	switch home := env.Get("HOME"); {
	case runtime.GOOS == "windows":
		folder = env.Get("AppData")
	case home != "" && runtime.GOOS == "darwin":
		folder = cmp.Or(folder, filepath.Join(home, "Library", "Application Support"))
	case home != "":
		folder = cmp.Or(folder, filepath.Join(home, ".config"))
	}
	path := filepath.Join(folder, "sops", "age", "keys.txt")
	if _, err := os.Stat(path); folder == "" || err != nil {
		return ""
	}
	return path
}

// add skips what it cannot use, such as a plugin's identity. It drops the library's messages, which may quote a key.
func (r *keyring) add(place, text string) {
	r.places = append(r.places, place)
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsSeq(line) {
			parsed, err := age.ParseIdentities(strings.NewReader(word))
			if err != nil && r.skipped == "" {
				r.skipped = fmt.Sprintf("line %d of %s was skipped: SSH keys, age plugins and encrypted files are not supported", i+1, place)
			}
			r.identities = append(r.identities, parsed...)
		}
	}
}
