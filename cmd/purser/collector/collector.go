// Package collector tunes Go's garbage collector for the purser command, when it is imported.
//
// In main that would be too late: the libraries allocate enough as they start to set off a collection. Go initialises
// a package as soon as its imports are ready, so this one must import only the standard library.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// Jsonnet makes much garbage and keeps little, so by default the collector would run all the time.
	// The heap may always grow to this size.
	smallHeap = 80 << 20
	// eval ends after one file, so a collection seldom pays.
	evalHeap = 128 << 20
	// The runtime's smallest heap goal is this, times GOGC/100.
	smallestHeap = 4 << 20
)

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	size := uint64(smallHeap)
	if len(os.Args) > 1 && (os.Args[1] == "eval" || os.Args[1] == "e") {
		size = evalHeap
	}
	tune(size)
}

// tune gives a small heap a fixed size, and a large one Go's default of doubling.
func tune(size uint64) {
	// The percentage applies to the sum of these.
	parts := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/globals:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	metrics.Read(parts)
	var live uint64
	for _, part := range parts {
		live += part.Value.Uint64()
	}
	headroom := size - min(live, size)
	debug.SetGCPercent(int(max(100, 100*headroom/max(live, smallestHeap))))
	// The sentinel is garbage at once, so this runs again after the next collection.
	runtime.AddCleanup(new(*byte), tune, size)
}
