//go:build !unix

package stage

import (
	"io/fs"
	"os"
)

func open(path string, flag int, perm fs.FileMode) (handle, error) {
	return os.OpenFile(path, flag, perm)
}
