package refs

import (
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/pyfmt"
	"github.com/purser-dev/purser/internal/reffile"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	redacted = "[redacted]"
	// Shorter text occurs everywhere by chance, and hiding it would tell what it is.
	shortestSecret = 4
)

// Redact hides in text every value that this run revealed or generated: whole or line by line,
// as it is, escaped or in base64. Values under four bytes are left.
func (s *Store) Redact(text string) string { return s.hidden.redact(text) }

// A redactor only collects secrets until it is used, since most runs have nothing to redact.
type redactor struct {
	mu      sync.Mutex
	secrets map[string]bool // whether its forms are known
	forms   map[string]bool
}

func (r *redactor) add(secret string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.secrets == nil {
		r.secrets, r.forms = map[string]bool{}, map[string]bool{}
	}
	if _, known := r.secrets[secret]; !known && len(secret) >= shortestSecret {
		r.secrets[secret] = false
	}
}

func (r *redactor) redact(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	for secret, expanded := range r.secrets {
		if !expanded {
			r.secrets[secret] = true
			r.addForms(secret)
			if decoded, ok := reffile.DecodeBase64(secret); ok {
				r.addForms(string(decoded))
			}
		}
	}
	// Bytes are marked, not replaced, so that secrets which overlap leave nothing of each other.
	hide := make([]bool, len(text))
	for form := range r.forms {
		mark(hide, text, form)
	}
	var out strings.Builder
	for i, hidden := range hide {
		if !hidden {
			out.WriteByte(text[i])
		} else if i == 0 || !hide[i-1] {
			out.WriteString(redacted)
		}
	}
	return out.String()
}

func mark(hide []bool, text, form string) {
	for at, marked := 0, 0; ; at++ {
		i := strings.Index(text[at:], form)
		if i < 0 {
			return
		}
		at += i
		for marked = max(marked, at); marked < at+len(form); marked++ {
			hide[marked] = true
		}
	}
}

func (r *redactor) addForms(secret string) {
	r.addForm(secret)
	r.addForm(base64.StdEncoding.EncodeToString([]byte(secret)))
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= shortestSecret {
			r.addForm(line)
			r.addForm(base64.StdEncoding.EncodeToString([]byte(line)))
		}
	}
}

// addForm adds text as it is and as Go, Python and their JSON writers quote it.
func (r *redactor) addForm(text string) {
	if len(text) < shortestSecret {
		return
	}
	r.forms[text] = true
	goJSON, _ := json.Marshal(text)
	pythonJSON, _ := codec.AppendJSON(nil, codec.JSONStyle{OneLine: true}, value.NewString(text))
	for _, quoted := range []string{strconv.Quote(text), pyfmt.Quote(text), string(goJSON), string(pythonJSON)} {
		if len(quoted) >= shortestSecret+2 {
			r.forms[quoted[1:len(quoted)-1]] = true
		}
	}
}
