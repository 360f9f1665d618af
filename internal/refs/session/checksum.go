package session

import (
	"context"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/crypto/argon2"

	"github.com/purser-dev/purser/internal/refs/reftypes"
)

const checksumType = "checksum"

// ChecksumTag returns a tag that reveals as a digest of the same length, which also follows the values of those tags.
func (s *Session) ChecksumTag(digest string, tags []string) string {
	var parts []string
	for _, tag := range s.Tags(strings.Join(tags, " ")) {
		parts = append(parts, tag.Type+":"+tag.name+tag.fields)
	}
	return "?{" + checksumType + ":" + digest + "||" + strings.Join(parts, "|") + "}"
}

var hexDigest = regexp.MustCompile(`^[0-9a-f]+$`)

func (t Tag) isChecksum() bool {
	return t.Type == checksumType && t.functions != "" && hexDigest.MatchString(t.name)
}

// parts returns the tags whose values t needs: those of a checksum, or else t itself.
func (t Tag) parts(registry *reftypes.Registry) (parts []Tag) {
	if !t.isChecksum() {
		return []Tag{t}
	}
	for token := range strings.SplitSeq(t.functions, "|") {
		if part, fits := tagAt("?{"+token+"}", 0, registry); fits {
			part.Pos, parts = t.Pos, append(parts, part)
		}
	}
	return parts
}

// checksum is salted and slow, since whoever may list pods reads it, and no key is known to every deploy job.
// Another algorithm would restart every pod once.
func (s *Session) checksum(ctx context.Context, tag Tag) (Replacement, error) {
	if !s.RevealsAll() || s.store.options.Mode == Survey {
		return staying(tag.text), nil
	}
	var values []byte
	for _, part := range tag.parts(s.store.options.Registry) {
		r, err := s.compile(ctx, part)
		if err != nil {
			return Replacement{}, err
		}
		values = fmt.Appendf(values, "%d:%s", len(r.Text), r.Text)
	}
	const passes, kibibytes = 2, 19 << 10
	sum := argon2.IDKey(values, []byte(tag.name), passes, kibibytes, 1, uint32(len(tag.name)))
	return Replacement{Text: hex.EncodeToString(sum)[:len(tag.name)], Revealed: true, Secret: true}, nil
}

// ChangesWithValue reports whether a compiled tag is another one once its ref has another value.
func (s *Session) ChangesWithValue(tag Tag) bool {
	t, _ := s.store.options.Registry.Lookup(tag.Type)
	_, hashed := tag.hash()
	return !tag.IsEnv() && !t.Points() && (hashed || tag.embedded())
}
