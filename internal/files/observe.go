package files

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// Op is a way of looking at the file system.
type Op uint8

// The values are stored in cache records.
const (
	OpContent Op = iota
	OpStat
	OpList
	OpGlob
	OpSize // as OpStat, and the size of a file
	OpLink // where a link on the disk leads
)

// A Read is one look at an absolute path, or at an absolute pattern for OpGlob.
type Read struct {
	Op   Op
	Path string
}

// A Digest stands for the answer to a Read.
type Digest [sha256.Size]byte

type observation struct {
	data    []byte
	info    fs.FileInfo
	entries []fs.DirEntry
	matches []string
	err     error
	digest  Digest
}

func look(fsys FS, read Read) *observation {
	o := &observation{}
	var answer []byte
	switch read.Op {
	case OpContent:
		o.data, o.err = fsys.ReadFile(read.Path)
		answer = o.data
	case OpStat, OpSize:
		if o.info, o.err = fsys.Stat(read.Path); o.err == nil {
			answer = []byte(o.info.Mode().String())
			if read.Op == OpSize && !o.info.IsDir() {
				answer = strconv.AppendInt(answer, o.info.Size(), 10)
			}
		}
	case OpLink:
		target, _ := os.Readlink(read.Path) // what is no link leads nowhere
		o.data = []byte(target)
		answer = o.data
	case OpList:
		o.entries, o.err = fsys.ReadDir(read.Path)
		for _, entry := range o.entries {
			answer = binary.BigEndian.AppendUint32(append(append(answer, entry.Name()...), 0), uint32(entry.Type()))
		}
	case OpGlob:
		o.matches, o.err = glob(fsys, read.Path)
		answer = []byte(strings.Join(o.matches, "\x00"))
	}
	if o.digest = failed(o.err); o.err == nil {
		o.digest = sha256.Sum256(answer)
	}
	return o
}

// failed stands for a read that failed: all zero if the file is missing.
func failed(err error) Digest {
	if errors.Is(err, fs.ErrNotExist) {
		return Digest{}
	}
	return Digest{1}
}

// Unsettled is the answer of a read that had two, which matches no state of the files.
func Unsettled() Digest { return Digest{2} }

// hashFile is the digest of an OpContent, without the bytes in memory.
func hashFile(fsys FS, path string) Digest {
	file, err := open(fsys, path)
	if err != nil {
		return failed(err)
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return failed(err)
	}
	return Digest(hash.Sum(nil))
}
