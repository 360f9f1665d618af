package stage

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/purser-dev/purser/internal/files"
)

// A Listing is what compiled/ holds, by name. Links are listed and never followed, and precious folders are not entered.
type Listing map[string]fs.FileInfo

// List lists those folders of dir, with the folders that lead to them. The folder "" is all of dir.
func List(dir string, folders []string) (Listing, error) {
	listing := Listing{}
	for _, folder := range folders {
		if err := listing.addFolder(dir, folder); err != nil {
			return nil, err
		}
	}
	return listing, nil
}

func (l Listing) addFolder(dir, folder string) error {
	name := ""
	for part := range strings.SplitSeq(folder, "/") {
		if part == "" {
			break
		}
		name = join(name, part)
		info, err := os.Lstat(filepath.Join(dir, name))
		if err != nil {
			return ignoreMissing(err)
		}
		if l[name] = info; !info.IsDir() {
			return nil
		}
	}
	return l.addInParallel(dir, name)
}

// addInParallel shares the folder's subfolders among the CPUs, since listing is much of an unchanged compile.
func (l Listing) addInParallel(dir, folder string) error {
	subfolders, err := l.addEntries(dir, folder)
	if err != nil {
		return err
	}
	parts := make([]Listing, min(runtime.GOMAXPROCS(0), len(subfolders)))
	var group errgroup.Group
	for i := range parts {
		parts[i] = Listing{}
		group.Go(func() error {
			return parts[i].addBelow(dir, subfolders[i*len(subfolders)/len(parts):(i+1)*len(subfolders)/len(parts)])
		})
	}
	err = group.Wait()
	for _, part := range parts {
		maps.Copy(l, part)
	}
	return err
}

func (l Listing) addBelow(dir string, folders []string) error {
	for _, folder := range folders {
		subfolders, err := l.addEntries(dir, folder)
		if err == nil {
			err = l.addBelow(dir, subfolders)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addEntries lists one folder, and returns those in it that are to be listed too.
func (l Listing) addEntries(dir, folder string) (subfolders []string, err error) {
	entries, err := os.ReadDir(filepath.Join(dir, folder))
	if err != nil {
		return nil, ignoreMissing(err)
	}
	for _, entry := range entries {
		name := join(folder, entry.Name())
		if name == workFolder {
			continue
		}
		info, err := entry.Info()
		if err == nil {
			if l[name] = info; info.IsDir() && !files.IsPrecious(entry.Name()) {
				subfolders = append(subfolders, name)
			}
		}
		if err = ignoreMissing(err); err != nil {
			return nil, err
		}
	}
	return subfolders, nil
}

// holds reports whether the published entry that info describes equals file.
func holds(dir string, info fs.FileInfo, file File) bool {
	switch {
	case info == nil:
		return false
	case file.Mode.IsDir():
		return info.IsDir()
	case info.Mode() != file.Mode || info.Size() != file.Size:
		return false
	case file.kept != nil && os.SameFile(info, file.kept) && files.StampOf(info) == files.StampOf(file.kept):
		return true
	}
	digest, err := digestOf(filepath.Join(dir, file.Name))
	return err == nil && digest == file.Digest
}

// Within reports whether name is folder or lies below it. Everything lies below "".
func Within(name, folder string) bool {
	rest, ok := strings.CutPrefix(name, folder)
	return ok && (folder == "" || rest == "" || rest[0] == '/')
}

func join(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + "/" + name
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}
