package live

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// KeepMemoryLow paces the garbage collector for the rest of the process, unless GOGC is set. Go's
// default lets the heap double, but ours is mostly objects that stay for hours.
func KeepMemoryLow() {
	if os.Getenv("GOGC") == "" {
		pace()
	}
}

// pace runs again after each collection, which frees the object that it leaves behind.
func pace() {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	debug.SetGCPercent(gcPercent(heap[0].Value.Uint64()))
	runtime.AddCleanup(new([64]byte), func(struct{}) { pace() }, struct{}{})
}

// gcPercent gives a small heap a fixed allowance, so that starting up is not spent collecting,
// and a large one a modest share.
func gcPercent(liveBytes uint64) int {
	const allowance, leastPercent, mostPercent = 12 << 20, 35, 200
	return int(min(mostPercent, max(leastPercent, 100*allowance/max(1, liveBytes))))
}
