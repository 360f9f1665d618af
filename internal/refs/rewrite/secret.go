package rewrite

import (
	"context"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/purser-dev/purser/internal/codec"
	"github.com/purser-dev/purser/pkg/value"
)

// mayHoldSecret spares most texts a parse: it looks for Secret as a value of its own.
func mayHoldSecret(text string) bool {
	for {
		before, after, found := strings.Cut(text, "Secret")
		if !found {
			return false
		}
		if strings.HasSuffix(strings.TrimRight(before, " \t\r\n\"'"), ":") {
			return true
		}
		text = after
	}
}

var (
	secretKind   = regexp.MustCompile(`kind["']?\s*:\s*["']?Secret\b`)
	secretFields = regexp.MustCompile(`(data|stringData)\\?["']?\s*:`)
)

// secretRanges returns the start and end of each document of text that holds a Secret. The text need not parse.
func secretRanges(text string) (ranges [][2]int) {
	if !mayHoldSecret(text) {
		return nil
	}
	start := 0
	for document := range strings.SplitAfterSeq(text, "\n---") {
		if secretKind.MatchString(document) && secretFields.MatchString(document) {
			ranges = append(ranges, [2]int{start, start + len(document)})
		}
		start += len(document)
	}
	return ranges
}

// secretContent returns the decoded content of an entry of a Secret's data, or "" if v is none.
func secretContent(v value.Value, at role) string {
	if at != secretEntry {
		return ""
	}
	decoded, _ := codec.DecodeSecretEntry(v)
	return decoded
}

// inBase64 replaces the tags in the decoded entry of a Secret that w is visiting, and encodes it again.
// It reports false if the entry keeps its bytes.
func (r *Rewriter) inBase64(ctx context.Context, w *walker, decoded string, scope Scope) (encoded string, changed bool, err error) {
	if scope == AllTags {
		scope = encodedTags
	}
	holes, err := r.holes(ctx, decoded, scope, site{inSecret: true})
	if err != nil || !slices.ContainsFunc(holes, func(h hole) bool { return h.Text != decoded[h.Start:h.End] }) {
		return "", false, err
	}
	filled := fillVerbatim(decoded, holes)
	if utf8.ValidString(filled) { // other content is binary, and has no syntax
		filled, err = r.fillString(ctx, w, secretEntry, decoded, ranges(holes))
	}
	return base64.StdEncoding.EncodeToString([]byte(filled)), true, err
}
