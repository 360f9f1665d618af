package fetch

import (
	"fmt"
	"time"
)

// limits bound what a source can make a run spend.
type limits struct {
	downloadBytes int64 // of one file or layer
	unpackedBytes int64 // of one item's files
	files         int   // of one item, folders included
	silence       time.Duration
	attempts      int
	firstDelay    time.Duration // before a retry; it doubles
}

func defaultLimits() limits {
	return limits{downloadBytes: 1 << 30, unpackedBytes: 2 << 30, files: 200_000, silence: 30 * time.Second, attempts: 4, firstDelay: time.Second / 2}
}

func (l limits) checkDownload(size int64) error {
	if size > l.downloadBytes {
		return fmt.Errorf("the download is over the limit of %d MiB", l.downloadBytes>>20)
	}
	return nil
}

// A budget counts the files of one item against the limits.
type budget struct {
	limits limits
	bytes  int64
	files  int
}

func (b *budget) spend(size int64) error {
	if size < 0 || size > b.limits.unpackedBytes-b.bytes {
		return fmt.Errorf("its files are over the limit of %d MiB", b.limits.unpackedBytes>>20)
	}
	b.bytes += size
	if b.files++; b.files > b.limits.files {
		return fmt.Errorf("it is over the limit of %d files", b.limits.files)
	}
	return nil
}
