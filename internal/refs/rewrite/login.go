package rewrite

import (
	"strings"

	"github.com/purser-dev/purser/internal/refs/session"
)

// isURLPassword reports whether the last of the tags stands as in scheme://user:TAG@host. The user may be a tag too.
func isURLPassword(text string, tags []session.Tag) bool {
	const most = 4 // keeps a long row of tags linear
	tag := tags[len(tags)-1]
	tags = tags[max(0, len(tags)-most):]
	before, afterColon := strings.CutSuffix(text[:tag.Start], ":")
	if !afterColon || !strings.HasPrefix(text[tag.End:], "@") {
		return false
	}
	for i := len(tags) - 2; ; i-- {
		before = strings.TrimRightFunc(before, func(r rune) bool { return !strings.ContainsRune("/}> \n", r) })
		if i < 0 || tags[i].End != len(before) {
			return strings.HasSuffix(before, "://")
		}
		before = before[:tags[i].Start]
	}
}
