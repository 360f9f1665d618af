package host

import (
	"os"
	"path/filepath"
	"strconv"

	"github.com/purser-dev/purser/internal/files"
)

// workingFolder returns where to run a program of the project that lists those reads. If the disk lacks the output
// among them, that is a mirror of the project which has it. The step runs again once the disk is up to date.
func (h *host) workingFolder(dir string, reads *files.Reader) (string, error) {
	var wanted []string
	behind := false
	for read, answer := range reads.Reads() {
		if read.Within(h.shared.Published) {
			wanted, behind = append(wanted, read.Path), behind || h.isBehind(read, answer)
		}
	}
	output, inside := files.Below(dir, h.shared.Published)
	if !behind || !inside {
		return dir, nil
	}
	mirror := h.newCopyFolder()
	for ; output != "."; output = filepath.Dir(output) {
		if err := linkAllBut(output, dir, mirror); err != nil {
			return "", err
		}
	}
	for _, path := range wanted {
		name, _ := files.Below(dir, path)
		if info, missing := h.Stat(path); missing == nil {
			if err := h.copyOut(files.Entry{Path: path, Info: info}, filepath.Join(mirror, name)); err != nil {
				return "", err
			}
		}
	}
	return mirror, nil
}

// linkAllBut makes the folder of that name in mirror, and beside it a link to each of its neighbours in dir.
func linkAllBut(name, dir, mirror string) error {
	err := os.MkdirAll(filepath.Join(mirror, name), 0o700)
	neighbours, _ := os.ReadDir(filepath.Join(dir, filepath.Dir(name))) // publishing may be the first to make it
	for _, entry := range neighbours {
		if other := filepath.Join(filepath.Dir(name), entry.Name()); err == nil && other != name {
			err = os.Symlink(filepath.Join(dir, other), filepath.Join(mirror, other))
		}
	}
	return err
}

func (h *host) newCopyFolder() string {
	h.copies++
	return filepath.Join(h.staging.Dir, ".located", strconv.Itoa(h.copies))
}
