package diff

import (
	"cmp"
	"math"
	"slices"
	"strings"

	textdiff "github.com/rogpeppe/go-internal/diff"

	"github.com/purser-dev/purser/internal/refs/envref"
	"github.com/purser-dev/purser/pkg/compile"
	"github.com/purser-dev/purser/pkg/value"
)

// Refs stay tags, so all that is left to hide is what someone wrote into the project, or a chart made up.

const (
	hidden     = "(hidden)"
	hiddenNote = "it may hold a secret, so it is not shown"
	// A shorter secret occurs in other text by chance.
	shortestSought = 8
	// A diff takes ten times the size of its texts in memory.
	largestDiffed = 8 << 20
)

// A censor turns the changes of one target into differences that can be shown.
type censor struct {
	old, now *side
	secrets  map[string]bool // values that are hidden in one place, and so in all
}

// learn looks for secrets in a tree.
func (c *censor) learn(v value.Value, at exposure) {
	for _, item := range v.Items() {
		c.learn(item, at)
	}
	for _, entry := range v.Entries() {
		c.learn(entry.Value, at.inside(textOf(entry.Key), v))
	}
	if len(v.Text()) < shortestSought {
		return
	}
	// A Secret also holds words such as a user's name.
	if namesSecret(at.name) || at.secret && strings.Trim(at.content(v), "abcdefghijklmnopqrstuvwxyz.-") != "" {
		for _, text := range []string{v.Text(), strings.TrimSpace(at.content(v))} {
			if len(text) >= shortestSought && !c.isTag(text) {
				c.secrets[text] = true
			}
		}
	}
}

func (c *censor) isTag(text string) bool {
	tags := c.now.tagsIn(text)
	return len(tags) == 1 && strings.Trim(text[:tags[0].Start]+text[tags[0].End:], "\"', \r\n") == ""
}

func (c *censor) difference(found change) compile.Difference {
	d := compile.Difference{Kind: found.kind, Path: c.now.named(found.path.String()), Note: found.note}
	isText := found.old.Kind() == value.String && found.now.Kind() == value.String
	switch {
	case found.noteOnly || isChecksum(found.at, found.old) && isChecksum(found.at, found.now):
	case isText && !found.at.hides(found.now) && strings.Contains(found.old.Text()+found.now.Text(), "\n"):
		c.showLines(&d, found.old.Text(), found.now.Text())
	default:
		if found.kind != compile.Added {
			d.Old = new(c.value(found.old, found.at))
		}
		if found.kind != compile.Removed {
			d.New = new(c.value(found.now, found.at))
		}
	}
	return d
}

func (c *censor) value(v value.Value, at exposure) value.Value {
	switch {
	case v.Kind() == value.List:
		items := make([]value.Value, v.Len())
		for i, item := range v.Items() {
			items[i] = c.value(item, at)
		}
		return value.NewList(items...)
	case v.Kind() == value.Map:
		entries := make([]value.Entry, v.Len())
		for i, entry := range v.Entries() {
			key := textOf(entry.Key)
			entries[i] = value.Field(c.now.named(key), c.value(entry.Value, at.inside(key, v)))
		}
		return value.NewMap(entries...)
	case c.isTag(at.content(v)):
		return value.NewString(c.now.named(at.content(v)))
	case at.hides(v) || v.Kind() == value.Bytes || holdsSecret(v.Text()):
		return value.NewString(hidden)
	case v.Kind() == value.String:
		return value.NewString(c.lines(c.now.named(c.old.local(v.Text())), 0))
	case math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0):
		return value.NewString(textOf(v))
	}
	return v
}

// isChecksum is true of a digest, which tells a reader nothing, and from which a short secret could be guessed.
func isChecksum(at exposure, v value.Value) bool {
	const shortest = 32
	return strings.Contains(strings.ToLower(at.name), "checksum") && len(v.Text()) >= shortest && strings.Trim(v.Text(), "0123456789abcdef") == ""
}

// holdsSecret finds what spans lines.
func holdsSecret(text string) bool {
	return strings.Contains(text, "PRIVATE KEY") || secretKind().MatchString(text) && secretData().MatchString(text)
}

func (c *censor) showLines(d *compile.Difference, old, now string) {
	switch {
	case holdsSecret(old) || holdsSecret(now):
		d.Note = strings.TrimPrefix(d.Note+"; "+hiddenNote, "; ")
	case max(len(old), len(now)) > largestDiffed:
		d.Note = "it is too large to show"
	default:
		// Before the diff, so that a secret of several lines is found whole.
		old, now = c.withoutKnown(c.old.named(c.old.local(old))), c.withoutKnown(c.now.named(now))
		_, hunks, found := strings.Cut(string(textdiff.Diff("", []byte(old), "", []byte(now))), "\n@@")
		if !found {
			d.Note = hiddenNote
			return
		}
		d.Lines = c.lines("@@"+hunks, len("+"))
	}
}

func (c *censor) withoutKnown(text string) string {
	var found []string
	for secret := range c.secrets {
		if strings.Contains(text, secret) {
			found = append(found, secret)
		}
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, secret := range found {
		text = strings.ReplaceAll(text, secret, hidden)
	}
	return text
}

// lines hides what looks secret in each line, past a margin.
func (c *censor) lines(text string, margin int) string {
	var b strings.Builder
	for line := range strings.Lines(c.withoutKnown(text)) {
		content := strings.TrimSuffix(line, "\n")
		if at := c.secretStart(content[margin:]); at >= 0 {
			line = content[:margin+at] + hidden + line[len(content):]
		}
		b.WriteString(line)
	}
	return b.String()
}

// secretStart returns where a line starts to give a password, or -1.
func (c *censor) secretStart(line string) int {
	blanked := []byte(line) // a tag's path may name a secret, and is none
	for _, tag := range c.now.tagsIn(line) {
		copy(blanked[tag.Start:], strings.Repeat(" ", tag.End-tag.Start))
	}
	login := -1
	if envref.LooksSecret(string(blanked)) {
		login = strings.Index(line, "://") + len("://")
	}
	for _, at := range assignment().FindAllSubmatchIndex(blanked, -1) {
		if login >= 0 && at[1] > login {
			break
		}
		rest := strings.Trim(string(blanked[at[1]:]), "\"'{[|>, \r")
		if rest != "" && rest != "true" && rest != "false" && namesSecret(line[at[2]:at[3]]) {
			return at[1]
		}
	}
	return login
}
