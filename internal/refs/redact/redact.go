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
	// Shorter text occurs everywhere by chance, so it is only hidden where it stands alone.
	shortestForm = 4
	// So much of a secret's start is hidden even if the rest was cut off.
	shortestStart = 16

	quotes = "\"'`"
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
	secrets map[string]bool
	fresh   []string                   // those whose forms are not known yet
	forms   map[string]map[string]bool // folded, by their first bytes
	short   map[string]bool
}

// Add adds a secret.
func (r *Secrets) Add(secret string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.secrets == nil {
		r.secrets, r.forms, r.short = map[string]bool{}, map[string]map[string]bool{}, map[string]bool{}
	}
	if !r.secrets[secret] {
		r.secrets[secret], r.fresh = true, append(r.fresh, secret)
	}
}

// Hide replaces each secret in text: whole or line by line, in any case, as it is, escaped or in base64,
// and also a long start of one, or a part of one in single quotes or backticks.
func (r *Secrets) Hide(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, secret := range r.fresh {
		r.learn(secret)
	}
	r.fresh = nil
	// Bytes are marked, not replaced, so that secrets which overlap leave nothing of each other.
	hide := make(marks, len(text))
	r.markForms(hide, fold(text))
	r.markShort(hide, text)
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

type marks []bool

func (m marks) set(from, length int) {
	for i := range length {
		m[from+i] = true
	}
}

// fold lowers ASCII letters alone, so that offsets stay.
func fold(text string) string {
	folded := []byte(text)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] = c | 0x20
		}
	}
	return string(folded)
}

func (r *Secrets) markForms(hide marks, text string) {
	for at := 0; at+shortestForm <= len(text); at++ {
		for form := range r.forms[text[at:at+shortestForm]] {
			n := 0
			for n < len(form) && at+n < len(text) && text[at+n] == form[n] {
				n++
			}
			if n >= min(len(form), shortestStart) {
				hide.set(at, n)
			}
		}
	}
}

// markShort finds a short secret in quotes and, unless it is one character, as a word.
func (r *Secrets) markShort(hide marks, text string) {
	padded := " " + text + "  "
	for at := 0; at < len(text) && len(r.short) > 0; at++ {
		for n := 1; n < shortestForm && at+n <= len(text); n++ {
			before, after := padded[at], padded[at+1+n:]
			quoted := strings.IndexByte(quotes, before) >= 0 && after[0] == before
			if (quoted || n > 1 && startsWord(before) && endsWord(after)) && r.short[fold(text[at:at+n])] {
				hide.set(at, n)
			}
		}
	}
}

func startsWord(before byte) bool { return strings.IndexByte(" \t\n=([{"+quotes, before) >= 0 }

// endsWord leaves a number such as 10.5 or 12:30 whole.
func endsWord(after string) bool {
	return strings.IndexByte(" \t\r\n,;!)]}"+quotes, strings.TrimLeft(after, ".:")[0]) >= 0
}

// markQuotedParts finds what YAML parsers repeat of their input, as in unknown anchor 'part' and cannot unmarshal `part...`.
func (r *Secrets) markQuotedParts(hide marks, text string) {
	for at := range len(text) {
		if text[at] != '\'' && text[at] != '`' {
			continue
		}
		part, _, closed := strings.Cut(text[at+1:], text[at:at+1])
		if part = strings.TrimSuffix(part, "..."); closed && len(part) >= shortestForm && r.hasPart(part) {
			hide.set(at+1, len(part))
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

func (r *Secrets) learn(secret string) {
	if trimmed := strings.TrimSpace(secret); len(trimmed) < shortestForm && trimmed != "" {
		r.short[fold(trimmed)] = true
		r.addForm(base64.StdEncoding.EncodeToString([]byte(secret)))
	}
	r.addLines(secret)
	if decoded, ok := reffile.DecodeBase64(secret); ok {
		r.addLines(string(decoded))
	}
}

func (r *Secrets) addLines(secret string) {
	r.addPart(secret)
	for line := range strings.Lines(secret) {
		r.addPart(strings.TrimSpace(line))
	}
}

// addPart adds text as it is, as a message may have trimmed it, in base64, and as Go, Python and their JSON writers quote it.
func (r *Secrets) addPart(text string) {
	if len(text) < shortestForm {
		return
	}
	for _, form := range []string{text, strings.TrimSuffix(text, "."), strings.ToLower(text), strings.ToUpper(text)} {
		r.addForm(form)
	}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawStdEncoding, base64.RawURLEncoding} {
		r.addForm(encoding.EncodeToString([]byte(text)))
	}
	goJSON, _ := json.Marshal(text)
	pythonJSON, _ := codec.AppendJSON(nil, codec.JSONStyle{OneLine: true}, value.NewString(text))
	for _, quoted := range []string{strconv.Quote(text), pyfmt.Quote(text), string(goJSON), string(pythonJSON)} {
		if len(quoted) > 2 {
			r.addForm(quoted[1 : len(quoted)-1])
		}
	}
}

func (r *Secrets) addForm(text string) {
	if len(text) < shortestForm {
		return
	}
	text = fold(text)
	start := text[:shortestForm]
	if r.forms[start] == nil {
		r.forms[start] = map[string]bool{}
	}
	r.forms[start][text] = true
}
