package queue

import (
	"math/rand/v2"
	"time"
)

// Backoff returns the wait before another try: first, doubled for each earlier
// failure in a row, and never more than most.
func Backoff(first, most time.Duration, earlierFailures int) time.Duration {
	if first > most>>earlierFailures { // Compared this way round, it cannot overflow.
		return most
	}
	return first << earlierFailures
}

// Jitter shortens a wait by up to a tenth, so that work spreads out and none is late.
func Jitter(wait time.Duration) time.Duration {
	return wait - rand.N(wait/10+1)
}
