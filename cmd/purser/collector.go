package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// Jsonnet makes much garbage and keeps little, so by default the collector would run all the time.
	// This much may be allocated between two collections.
	headroom = 80 << 20
	// The runtime's smallest heap goal is this, times GOGC/100.
	smallestHeap = 4 << 20
)

// tuneCollector gives a small heap fixed headroom, and a large one Go's default of doubling.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		retune()
	}
}

func retune() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(100, 100*headroom/max(live[0].Value.Uint64(), smallestHeap))))
	// The sentinel is garbage at once, so this runs again after the next collection.
	runtime.AddCleanup(new(*byte), func(struct{}) { retune() }, struct{}{})
}
