package files

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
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
	case OpStat:
		if o.info, o.err = fsys.Stat(read.Path); o.err == nil {
			answer = []byte(o.info.Mode().String())
		}
	case OpList:
		o.entries, o.err = fsys.ReadDir(read.Path)
		for _, entry := range o.entries {
			answer = fmt.Appendf(answer, "%s\x00%d\x00", entry.Name(), entry.Type())
		}
	case OpGlob:
		o.matches = glob(fsys, read.Path)
		answer = []byte(strings.Join(o.matches, "\x00"))
	}
	switch {
	case o.err == nil:
		o.digest = sha256.Sum256(answer)
	case !errors.Is(o.err, fs.ErrNotExist):
		o.digest[0] = 1 // unreadable, which is neither missing (all zero) nor any content
	}
	return o
}
