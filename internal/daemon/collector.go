package daemon

import (
	"os"
	"runtime/debug"
)

const (
	// gcHeadroom is allocated and never touched. The live heap is so small that the collector
	// would otherwise run every few megabytes, for a seventh of the daemon's time.
	gcHeadroom = 24 << 20
	// softLimit gives that room back when large feeds fill the heap.
	softLimit = 112 << 20
)

// tuneCollector returns the headroom, which the caller must keep alive.
func tuneCollector() []byte {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softLimit)
	}
	return make([]byte, gcHeadroom)
}
