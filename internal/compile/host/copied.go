package host

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"

	"github.com/purser-dev/purser/internal/compile/cache"
	"github.com/purser-dev/purser/internal/compile/stage"
	"github.com/purser-dev/purser/internal/files"
)

// A program whose reads are unknown may have read any secret in compiled/. To call all its output secret
// would take that out of git, so the output is searched instead.

// A shorter value occurs in other text by chance.
const shortestSought = 6

// publishedSecrets are what such a program could have found.
type publishedSecrets struct {
	names   []string
	digests map[files.Digest]bool
	values  map[string]string // the variable of each, as it is and in base64
}

func (c *Compilation) findPublishedSecrets() (*publishedSecrets, error) {
	found := &publishedSecrets{digests: map[files.Digest]bool{}, values: map[string]string{}}
	names, variables := stage.Publication{Dir: c.Published, Ledger: cache.LedgerOf(c.Tree.Dir(), c.Published)}.PublishedSecrets()
	if c.Area.Allowed&stage.OthersRead != 0 { // under a strict umask every file is private, so the mode tells nothing
		found.names = names
	}
	for _, name := range found.names {
		if data := readToSearch(filepath.Join(c.Published, name)); len(data) >= shortestSought {
			found.digests[sha256.Sum256(data)] = true
		}
	}
	values := c.Refs.EnvValues()
	for _, variable := range variables {
		for _, value := range values[variable] {
			if len(value) >= shortestSought {
				found.values[value], found.values[base64.RawStdEncoding.EncodeToString([]byte(value))] = variable, variable
			}
		}
	}
	return found, nil
}

// markCopiedSecrets finds the step's files that are a copy of a published secret file, or hold a value from one.
func (h *host) markCopiedSecrets() {
	sought, cancelled := h.shared.secrets.Get(h.ctx, struct{}{}, h.shared.findPublishedSecrets)
	if cancelled != nil {
		return
	}
	// The target's own old files count, since after a rotation only they show that the program still copies the old value.
	// Alone they would keep themselves secret for ever.
	copies := slices.ContainsFunc(sought.names, func(name string) bool { return !stage.Within(name, h.folder) })
	if !copies && len(sought.values) == 0 {
		return
	}
	for value := range sought.values {
		h.hidden.Add(value)
	}
	for _, name := range h.step.written {
		data, secrecy := readToSearch(filepath.Join(h.staging.Dir, name)), stage.Secrecy{}
		if copies && sought.digests[sha256.Sum256(data)] {
			secrecy = stage.Secrecy{Revealed: true, Secret: true}
		}
		for value, variable := range sought.values {
			if bytes.Contains(data, []byte(value)) {
				secrecy = secrecy.Join(stage.Secrecy{Revealed: true, Secret: true, Variables: []string{variable}})
			}
		}
		h.staging.Taint(name, secrecy)
		h.secrecy = h.secrecy.Join(secrecy)
	}
}

// readToSearch returns nothing for a folder or a large file.
func readToSearch(path string) []byte {
	if info, err := os.Stat(path); err != nil || info.Size() > keptBytes {
		return nil
	}
	data, _ := os.ReadFile(path) // publishing reports a failure
	return data
}
