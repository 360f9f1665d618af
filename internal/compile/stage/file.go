package stage

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
)

// Compiled is the folder that is published: in a staging folder, and under the output path.
const Compiled = "compiled"

// A File is a file or a folder of a target's output.
type File struct {
	Name     string      // below compiled/, with slashes
	Mode     fs.FileMode // just fs.ModeDir for a folder
	Size     int64
	Digest   [sha256.Size]byte
	Revealed bool // it may hold the value of a ref, so no diff shows it

	staged string      // where its bytes wait
	kept   fs.FileInfo // or the published file that was found to hold them already
	holds  int         // how many files and folders lie below a staged folder
}

// ownerOnly takes all permissions from the group and from others.
func ownerOnly(mode fs.FileMode) fs.FileMode { return mode &^ 0o077 }

type copyBuffer [32 << 10]byte

// io.Copy would allocate one for each file.
var copyBuffers = sync.Pool{New: func() any { return new(copyBuffer) }}

func digestOf(path string) (digest [sha256.Size]byte, err error) {
	file, err := os.Open(path)
	if err != nil {
		return digest, err
	}
	defer file.Close()
	buffer := copyBuffers.Get().(*copyBuffer)
	defer copyBuffers.Put(buffer)
	hash := sha256.New()
	if _, err := io.CopyBuffer(hash, struct{ io.Reader }{file}, buffer[:]); err != nil {
		return digest, err
	}
	hash.Sum(digest[:0])
	return digest, nil
}

// copyFile writes a new file with exactly that mode.
func copyFile(from, to string, mode fs.FileMode) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Chmod(mode), out.Close())
}
