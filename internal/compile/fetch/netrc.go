package fetch

import (
	"cmp"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/purser-dev/purser/internal/files"
)

// netrcLogin gives a request the login that the user's .netrc has for its host.
// The file's default entry is left out, since it would go to any host that an inventory names.
func netrcLogin(request *http.Request) {
	home, _ := os.UserHomeDir()
	text, _ := os.ReadFile(cmp.Or(os.Getenv("NETRC"), filepath.Join(home, ".netrc")))
	var words []string
	for line := range strings.Lines(string(files.Text(text))) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			words = append(words, strings.Fields(line)...)
		}
	}
	var entry map[string]string // nil until the host's is reached
	for ; len(words) >= 2 && words[0] != "default"; words = words[2:] {
		key, word := words[0], strings.Trim(words[1], `"`)
		switch {
		case key == "machine" && entry != nil:
			words = words[:2]
		case key == "machine" && strings.EqualFold(word, request.URL.Hostname()):
			entry = map[string]string{}
		case entry != nil:
			entry[key] = word
		}
	}
	if entry["password"] != "" {
		request.SetBasicAuth(entry["login"], entry["password"])
	}
}
