package files

import (
	"io/fs"
	"os"
	"time"
)

// No file system's clock is coarser than this, so a later edit of a file that is this old gets another time.
const settlingTime = 2 * time.Second

// A Stamp stands for the state of a file or folder without reading it.
type Stamp struct {
	Size              int64
	Mode              fs.FileMode
	Modified, Changed int64 // in nanoseconds; no program can set Changed, where the system has it
}

// StampOf returns the stamp of what info describes.
func StampOf(info fs.FileInfo) Stamp {
	return Stamp{info.Size(), info.Mode(), info.ModTime().UnixNano(), changeTime(info).UnixNano()}
}

// SettledAt reports whether any change after that time gives another stamp.
func (s Stamp) SettledAt(now time.Time) bool { return now.Sub(time.Unix(0, s.Changed)) > settlingTime }

// Stamps spares a watch from reading again what has kept its stamp. It is not safe for concurrent use.
type Stamps map[Read]stamped

type stamped struct {
	stamp  Stamp
	answer Digest
}

// Current is tree.Current, for a tree of the disk.
func (s Stamps) Current(tree *Tree, read Read) Digest {
	if read.Op != OpContent && read.Op != OpList {
		return tree.Current(read)
	}
	info, err := os.Stat(read.Path)
	if err != nil {
		return tree.Current(read)
	}
	now := stamped{stamp: StampOf(info)}
	if known, ok := s[read]; ok && known.stamp == now.stamp {
		return known.answer
	}
	settled := now.stamp.SettledAt(time.Now())
	if now.answer = tree.Current(read); settled {
		s[read] = now
	}
	return now.answer
}

// ChangedSince reports whether the file at path on the disk was changed between that time and now.
func ChangedSince(path string, since time.Time) bool {
	info, err := os.Stat(path)
	return err == nil && !changeTime(info).Before(since) && !changeTime(info).After(time.Now())
}
