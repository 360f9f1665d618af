package stage

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/purser-dev/purser/internal/files/dirlock"
	"github.com/purser-dev/purser/internal/refs/envref"
)

// Permissions of the group and of others.
const (
	OthersRead  = 0o044
	othersWrite = 0o022
)

// A diff takes ten times the size of its files in memory.
const largestDiffed = 8 << 20

// Compare returns each file that publishing p would change, with its unified diff.
func (p Publication) Compare(ctx context.Context) (Report, error) {
	if _, err := os.Stat(p.Dir); err == nil {
		unlock, err := dirlock.Lock(ctx, p.Dir)
		if err != nil {
			return Report{}, err
		}
		defer unlock()
	}
	plan, err := p.plan(ctx)
	if err != nil {
		return Report{}, err
	}
	report := Report{Notes: plan.notes}
	for _, change := range plan.changes {
		// Git keeps no empty folders, so they are no drift.
		if !change.isFile() || p.onlyUmaskDiffers(change) {
			continue
		}
		file := plan.describe(change)
		if file.Diff, err = plan.diff(change, file.Name); err != nil {
			return Report{}, plan.failure("read", change.Name, err)
		}
		report.Files = append(report.Files, file)
	}
	differs := func(name, why string) {
		report.Files = append(report.Files, FileChange{Name: name, Diff: Compiled + "/" + name + " differs; " + why + "\n"})
	}
	if len(report.Files) == 0 && len(plan.ignores) > 0 {
		differs(plan.ignores[0].name(), "it must list the files that hold secrets")
	}
	for _, file := range p.Withheld {
		old, _ := os.Lstat(plan.path(file.Name))
		if !file.Mode.IsDir() && !holds(p.Dir, old, file) && !p.onlyUmaskDiffers(Change{file.Name, old, &file}) {
			differs(file.Shown(), "only a compile of all targets publishes it")
		}
	}
	return report, nil
}

// Outside returns, by name, the files that lie in none of the folders and are not kept.
func (p Publication) Outside(folders []string) map[string]FileChange {
	p.Folders, p.Spared = []string{""}, func() []string { return folders }
	listing, _ := List(p.Dir, p.Folders) // what cannot be listed is its own target's to report
	plan, outside := p.planFrom(listing), map[string]FileChange{}
	for _, name := range plan.stale() {
		if shown := plan.shown(name); !listing[name].IsDir() {
			outside[name] = FileChange{Name: shown, Removed: true, Diff: Compiled + "/" + shown + " belongs to no target; only a compile of all targets removes it\n"}
		}
	}
	return outside
}

// onlyUmaskDiffers is true of a checkout made under another umask, as GitLab's runners make it.
func (p Publication) onlyUmaskDiffers(c Change) bool {
	if c.Old == nil || c.New == nil || c.Old.Mode() == c.New.Mode || (c.Old.Mode()^c.New.Mode)&^othersWrite != 0 {
		return false
	}
	asCheckedOut := *c.New
	asCheckedOut.Mode = c.Old.Mode()
	return holds(p.Dir, c.Old, asCheckedOut)
}

func (p *plan) diff(c Change, shown string) (string, error) {
	name := Compiled + "/" + shown
	hasOld := c.Old != nil && !c.Old.IsDir()
	switch {
	case c.removesFile():
		// No step says any more whether it holds a revealed value.
		return name + " would be removed\n", nil
	case hasOld && !c.Old.Mode().IsRegular():
		return name + " would be replaced by a file\n", nil
	case c.New.Revealed || c.New.Secret || hasOld && c.Old.Mode()&OthersRead == 0:
		return name + " differs; it is not shown, because it may hold revealed values\n", nil
	case c.New.Size > largestDiffed || hasOld && c.Old.Size() > largestDiffed:
		return fmt.Sprintf("%s differs; it is not shown, because it is over %d MiB\n", name, largestDiffed>>20), nil
	}
	var old []byte
	oldName, modes := "/dev/null", ""
	fresh, err := os.ReadFile(c.New.staged)
	if err == nil && hasOld {
		oldName = "a/" + name
		old, err = os.ReadFile(p.path(c.Name))
		if c.Old.Mode() != c.New.Mode {
			modes = fmt.Sprintf("%s would change its mode from %04o to %04o\n", name, c.Old.Mode(), c.New.Mode)
		}
	}
	switch {
	case err != nil:
		return "", err
	case bytes.Equal(old, fresh) && !hasOld:
		return name + " would be created, empty\n", nil
	case bytes.Equal(old, fresh):
		return modes, nil
	case !utf8.Valid(old) || !utf8.Valid(fresh):
		return modes + name + " differs; it is binary\n", nil
	}
	return modes + hideRemoved(string(diff.Diff(oldName, old, "b/"+name, fresh)), p.lineHider(shown, old, fresh)), nil
}

var secretFile = regexp.MustCompile(`(?m)^[\s-]*"?kind"?: *["']?Secret\b|PRIVATE KEY-----`)

// lineHider returns what a diff may show of a line of old. That file may come from another machine, and its refs may be gone.
func (p *plan) lineHider(shown string, old, fresh []byte) func(string) string {
	revealed, secret := p.ledger.wasRevealed(shown) || gainsTag(old, fresh), secretFile.Match(old)
	return func(line string) string {
		key := line[:max(strings.IndexAny(line, ":="), 0)]
		if revealed || !tagStart.MatchString(line) && (secret || envref.NamesSecret(key) || envref.LooksSecret(line)) {
			return "[not shown, because it may hold revealed values]\n"
		}
		return p.hide(line)
	}
}

// A tag up to the end of its path, or the start of one in base64, as a Secret holds it.
var tagStart = regexp.MustCompile(`\?\{\w+:[^:}]*|\bP3t[\w+/]{5}`)

// gainsTag reports whether fresh has a tag that old lacks, in whose place old may hold the value.
func gainsTag(old, fresh []byte) bool {
	counts := map[string]int{}
	for _, tag := range tagStart.FindAll(old, -1) {
		counts[string(tag)]++
	}
	for _, tag := range tagStart.FindAll(fresh, -1) {
		if counts[string(tag)]--; counts[string(tag)] < 0 {
			return true
		}
	}
	return false
}

// hideRemoved passes each removed line of a diff through hide. Only those can show what the new file does not.
func hideRemoved(unified string, hide func(string) string) string {
	var b strings.Builder
	inHunk := false
	for line := range strings.Lines(unified) {
		if inHunk = inHunk || strings.HasPrefix(line, "@@"); inHunk && line[0] == '-' {
			line = "-" + strings.TrimSuffix(hide(line[1:]), "\n") + "\n"
		}
		b.WriteString(line)
	}
	return b.String()
}
