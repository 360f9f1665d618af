package collector

import (
	"runtime"
	"runtime/debug"
	"syscall"
)

// askForHugePages has Linux fault the heap in 2 MB at a time, and not 4 kB, which most systems do only on request.
// The runtime has no setting for that, but it reuses a freed block before it maps another. Collection is left off.
func askForHugePages(size uint64) {
	debug.SetGCPercent(-1)
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) // a refusal only costs time
	runtime.GC()
}
