// Package redact hides secrets in messages.
package redact

import (
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"
	"sync"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/python/pyfmt"
	"github.com/purser-dev/purser/internal/refs/reffile"
	"github.com/purser-dev/purser/pkg/value"
)

const (
	redacted = "[redacted]"
	// Shorter text occurs everywhere by chance, and hiding it would tell what it is.
	shortestSecret = 4
	// So much of a secret's start is hidden even if the rest was cut off.
	shortestStart = 16
)

// Hide removes secrets from what a server or program said, which may repeat its request.
func Hide(said string, secrets ...string) string {
	var known Secrets
	for _, secret := range secrets {
		known.Add(secret)
	}
	return known.Hide(said)
}

// Secrets is a set that is safe for concurrent use. It only collects until it is used, since most runs have nothing to hide.
type Secrets struct {
	mu      sync.Mutex
	secrets map[string]bool // whether its forms are known
	forms   map[string]bool
}

// Add adds a secret, unless it is under four bytes.
func (r *Secrets) Add(secret string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.secrets == nil {
		r.secrets, r.forms = map[string]bool{}, map[string]bool{}
	}
	if _, known := r.secrets[secret]; !known && len(secret) >= shortestSecret {
		r.secrets[secret] = false
	}
}

// Hide replaces each secret in text: whole or line by line, as it is, escaped or in base64,
// and also a long start of one, or a part of one in single quotes or backticks.
func (r *Secrets) Hide(text string) string {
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
	r.markQuotedParts(hide, text)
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
	start := form[:min(len(form), shortestStart)]
	for at, marked := 0, 0; ; at++ {
		i := strings.Index(text[at:], start)
		if i < 0 {
			return
		}
		at += i
		for marked = max(marked, at); marked < min(at+len(form), len(text)) && text[marked] == form[marked-at]; marked++ {
			hide[marked] = true
		}
	}
}

// markQuotedParts finds what YAML parsers repeat of their input, as in unknown anchor 'part' and cannot unmarshal `part...`.
func (r *Secrets) markQuotedParts(hide []bool, text string) {
	for at := range len(text) {
		if text[at] != '\'' && text[at] != '`' {
			continue
		}
		part, _, closed := strings.Cut(text[at+1:], text[at:at+1])
		if part = strings.TrimSuffix(part, "..."); closed && len(part) >= shortestSecret && r.hasPart(part) {
			for i := range len(part) {
				hide[at+1+i] = true
			}
		}
	}
}

func (r *Secrets) hasPart(part string) bool {
	for secret := range r.secrets {
		if strings.Contains(secret, part) {
			return true
		}
	}
	return false
}

func (r *Secrets) addForms(secret string) {
	r.addPart(secret)
	for line := range strings.Lines(secret) {
		r.addPart(strings.TrimSpace(line))
	}
}

func (r *Secrets) addPart(text string) {
	if len(text) < shortestSecret {
		return
	}
	r.addForm(text)
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawStdEncoding, base64.RawURLEncoding} {
		r.addForm(encoding.EncodeToString([]byte(text)))
	}
}

// addForm adds text as it is and as Go, Python and their JSON writers quote it.
func (r *Secrets) addForm(text string) {
	r.forms[text] = true
	goJSON, _ := json.Marshal(text)
	pythonJSON, _ := codec.AppendJSON(nil, codec.JSONStyle{OneLine: true}, value.NewString(text))
	for _, quoted := range []string{strconv.Quote(text), pyfmt.Quote(text), string(goJSON), string(pythonJSON)} {
		if len(quoted) >= shortestSecret+2 {
			r.forms[quoted[1:len(quoted)-1]] = true
		}
	}
}
