package rewrite

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"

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

// secretContent returns the decoded content of an entry of a Secret's data, or "" if v is none.
func secretContent(v value.Value, at place) string {
	if at != secretEntry || v.Kind() != value.String {
		return ""
	}
	// A folded scalar leaves spaces where the lines were broken.
	decoded, err := base64.StdEncoding.DecodeString(strings.ReplaceAll(v.Text(), " ", ""))
	if err != nil {
		return ""
	}
	return string(decoded)
}

func (r *Rewriter) revealsAny(text string) bool {
	return slices.ContainsFunc(r.Session.Tags(text), r.Session.Reveals)
}

// revealInBase64 reveals the tags in the decoded entry of a Secret, and encodes it again.
func (r *Rewriter) revealInBase64(ctx context.Context, decoded string) (string, error) {
	revealed, err := r.String(ctx, decoded, RevealedTags)
	return base64.StdEncoding.EncodeToString([]byte(revealed)), err
}
