package stage

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/purser-dev/purser/internal/files/dirlock"
)

// Permissions of the group and of others.
const (
	othersRead  = 0o044
	othersWrite = 0o022
)

// Compare calls visit with each file that publishing p would change, and its unified diff.
func (p Publication) Compare(ctx context.Context, visit func(change Change, diff string)) error {
	if _, err := os.Stat(p.Dir); err == nil {
		unlock, err := dirlock.Lock(ctx, p.Dir)
		if err != nil {
			return err
		}
		defer unlock()
	}
	changes, err := p.plan()
	if err != nil {
		return err
	}
	for _, change := range changes {
		// Git keeps no empty folders, so they are no drift.
		if !change.IsFile() || p.onlyUmaskDiffers(change) {
			continue
		}
		text, err := p.diff(change)
		if err != nil {
			return err
		}
		visit(change, text)
	}
	return nil
}

// onlyUmaskDiffers is true of a checkout made under another umask, as GitLab's runners make it.
func (p Publication) onlyUmaskDiffers(c Change) bool {
	if c.Old == nil || c.New == nil || (c.Old.Mode()^c.New.Mode)&^othersWrite != 0 {
		return false
	}
	asCheckedOut := *c.New
	asCheckedOut.Mode = c.Old.Mode()
	return holds(p.Dir, c.Old, asCheckedOut)
}

func (p Publication) diff(c Change) (string, error) {
	name := Compiled + "/" + c.Name
	hasOld := c.Old != nil && !c.Old.IsDir()
	switch {
	case c.New == nil || c.New.Mode.IsDir():
		// No step says any more whether it holds a revealed value.
		return name + " would be removed\n", nil
	case hasOld && !c.Old.Mode().IsRegular():
		return name + " would be replaced by a file\n", nil
	case c.New.Revealed || hasOld && c.Old.Mode()&othersRead == 0:
		return name + " differs; it is not shown, because it may hold revealed values\n", nil
	}
	var old []byte
	oldName, modes := "/dev/null", ""
	fresh, err := os.ReadFile(c.New.staged)
	if err == nil && hasOld {
		oldName = "a/" + name
		old, err = os.ReadFile(filepath.Join(p.Dir, c.Name))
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
	return modes + string(diff.Diff(oldName, old, "b/"+name, fresh)), nil
}
