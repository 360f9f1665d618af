package main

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
	// The runtime's smallest heap goal is this, times GOGC/100.
	smallestHeap = 4 << 20
)

// tuneCollector gives a small heap a fixed size, and a large one Go's default of doubling.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		askForHugePages()
		retune()
	}
}

func retune() {
	// The percentage applies to the sum of these.
	parts := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/globals:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	metrics.Read(parts)
	var live uint64
	for _, part := range parts {
		live += part.Value.Uint64()
	}
	headroom := smallHeap - min(live, smallHeap)
	debug.SetGCPercent(int(max(100, 100*headroom/max(live, smallestHeap))))
	// The sentinel is garbage at once, so this runs again after the next collection.
	runtime.AddCleanup(new(*byte), func(struct{}) { retune() }, struct{}{})
}
