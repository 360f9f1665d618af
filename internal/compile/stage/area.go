// Package stage keeps a run's output away from compiled/ until all of it exists, and then publishes it.
package stage

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/purser-dev/purser/internal/files/dirlock"
	"github.com/purser-dev/purser/internal/proc"
)

const (
	areaPrefix = "purser-staging-"
	attempts   = 5
)

// An Area is one run's private folder under the system's temporary folder. The run holds
// a lock on it, so an area that nobody holds was left by a run that was killed.
type Area struct {
	dir     string
	unlock  func()
	folders atomic.Int64
	// Staging folders with just an empty compiled/. To rename one costs far less than to make and remove two folders.
	spare chan string

	janitor        sync.Once
	dismissJanitor func()

	// Allowed has the permission bits that the umask lets through.
	Allowed fs.FileMode
}

// NewArea makes an area, and removes those that killed runs left behind.
func NewArea() (*Area, error) {
	temp, err := filepath.Abs(os.TempDir())
	if err == nil {
		temp, err = filepath.EvalSymlinks(temp)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the temporary folder: %w", err)
	}
	sweep(temp)
	for range attempts {
		area := &Area{spare: make(chan string, runtime.GOMAXPROCS(0))}
		if area.dir, err = os.MkdirTemp(temp, areaPrefix); err != nil {
			break
		}
		// Another run's sweep may take the folder before we hold it.
		if err = area.claim(); err == nil {
			return area, nil
		}
		_ = os.RemoveAll(area.dir)
	}
	return nil, fmt.Errorf("cannot make a staging folder: %w", err)
}

func (a *Area) claim() error {
	var held bool
	if a.unlock, held = dirlock.TryLock(a.dir); !held {
		return fmt.Errorf("cannot lock %s", a.dir)
	}
	probe := filepath.Join(a.dir, "umask")
	err := os.Mkdir(probe, fs.ModePerm)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(probe)
	}
	if err != nil {
		a.unlock()
		return err
	}
	a.Allowed = info.Mode().Perm()
	return nil
}

func sweep(temp string) {
	entries, _ := os.ReadDir(temp) // what cannot be swept is left for a later run
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), areaPrefix) {
			continue
		}
		dir := filepath.Join(temp, entry.Name())
		if unlock, ok := dirlock.TryLock(dir); ok {
			_ = removeTree(dir)
			unlock()
		}
	}
}

// Close removes the area. It may be called while targets still write, which then fail.
func (a *Area) Close() error {
	defer a.unlock()
	a.janitor.Do(func() {}) // none starts after this
	if a.dismissJanitor != nil {
		defer a.dismissJanitor()
	}
	return removeTree(a.dir)
}

// startJanitor has the area removed even if purser crashes or is killed, since it may come to hold secrets.
func (a *Area) startJanitor() {
	a.janitor.Do(func() { a.dismissJanitor = proc.RemoveAtDeath(a.dir) })
}

// NewFolder makes a staging folder for one target. It holds no file, and its path has never been used.
func (a *Area) NewFolder() (*Folder, error) {
	a.startJanitor()
	f := &Folder{Dir: a.newPath(), area: a, written: map[string]*File{}, labels: map[string]string{}}
	select {
	case spare := <-a.spare:
		if os.Rename(spare, f.Dir) == nil {
			f.written[Compiled] = &File{Mode: fs.ModeDir}
			return f, nil
		}
	default:
	}
	return f, os.Mkdir(f.Dir, 0o700)
}

func (a *Area) newPath() string { return filepath.Join(a.dir, strconv.FormatInt(a.folders.Add(1), 10)) }

// removeTree is os.RemoveAll for a tree that may be growing, or hold folders that a program made read-only.
func removeTree(dir string) (err error) {
	for range attempts {
		if err = os.RemoveAll(dir); err == nil {
			break
		}
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700)
			}
			return nil
		})
	}
	return err
}
