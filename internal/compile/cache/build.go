package cache

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/purser-dev/purser/internal/files"
)

// The Go linker puts a hash of the whole program within this many bytes of the start.
const buildIDWithin = 64 << 10

// ThisBuild stands for the running program. Its first answer is kept, since an upgrade may replace the file under a watch.
var ThisBuild = sync.OnceValues(readBuild)

// Hashing all of the program would cost more than most compiles.
func readBuild() (digest files.Digest, err error) {
	path, err := os.Executable()
	if err != nil {
		return digest, err
	}
	program, err := os.Open(path)
	if err != nil {
		return digest, err
	}
	defer program.Close()
	info, err := program.Stat()
	if err != nil {
		return digest, err
	}
	hash := sha256.New()
	fmt.Fprintln(hash, info.Size(), info.ModTime().UnixNano())
	_, err = io.Copy(hash, io.LimitReader(program, buildIDWithin))
	hash.Sum(digest[:0])
	return digest, err
}
