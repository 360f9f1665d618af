package rewrite

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/internal/refs/session"
)

// given are the env values that an input has computed with during one Session, and that are not secret so far.
type given struct {
	session *session.Session
	values  map[string]string // by tag
}

// A shorter value occurs everywhere by chance.
const shortestGiven = 4

func (r *Rewriter) give(text string, holes []hole) {
	for _, h := range holes {
		if h.env == nil || h.env.Secret || len(h.Text) < shortestGiven {
			continue
		}
		if r.given.session != r.Session {
			r.given = given{r.Session, map[string]string{}}
		}
		r.given.values[text[h.Start:h.End]] = h.Text
	}
}

// FindGiven tells Replaced of the env values that an input was given and has written into a Secret of this output.
func (r *Rewriter) FindGiven(ctx context.Context, output []byte) error {
	if r.given.session != r.Session {
		return nil
	}
	text := string(output)
	var texts []string
	for _, at := range secretRanges(text) {
		texts = append(texts, text[at[0]:at[1]])
		texts = slices.AppendSeq(texts, codec.Base64Words(text[at[0]:at[1]]))
	}
	for _, tag := range slices.Sorted(maps.Keys(r.given.values)) {
		if !slices.ContainsFunc(texts, func(text string) bool { return holdsMostOf(text, r.given.values[tag]) }) {
			continue
		}
		if err := r.Uses(ctx, tag, true); err != nil {
			return err
		}
	}
	return nil
}

// holdsMostOf looks for the longest part of a value that quoting and folding leave as it is.
func holdsMostOf(text, value string) bool {
	longest := ""
	for part := range strings.FieldsFuncSeq(value, func(c rune) bool { return c <= ' ' || c > '~' || strings.ContainsRune(`"'\<>&`, c) }) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return strings.Contains(text, longest)
}
