package feed

import (
	"bytes"
	"testing"
	"time"

	"nightbook/master"
	"nightbook/master/night"
)

var march = night.Date(2031, time.March, 1)

func weekly(runs int) publication {
	p := publication{connection: master.ConnectionID{1}, stamp: march.Start(time.UTC)}
	for i := range runs {
		p.nights = p.nights.Union(night.SetOf(night.Span(march.Add(7*i), 3)))
	}
	return p
}

// Sites match events by UID, so a release that changed one would look like a cancellation.
func TestUIDsNeverChange(t *testing.T) {
	if body := weekly(1).render(); !bytes.Contains(body, []byte("\r\nUID:22342-4cbbd8ca5215b8d161aec181@nightbook\r\n")) {
		t.Errorf("the feed is\n%s", body)
	}
}

func TestACachedFeedIsNeverStaleOrAnothers(t *testing.T) {
	later, other := weekly(2), weekly(2)
	later.stamp, other.connection = later.stamp.Add(time.Second), master.ConnectionID{2}
	var cache bodyCache
	for range 2 {
		for _, p := range []publication{weekly(0), weekly(1), weekly(2), later, other} {
			if got := cache.body(p); !bytes.Equal(got, p.render()) {
				t.Errorf("for %+v got\n%s", p, got)
			}
		}
	}
}

func TestAFullCacheStartsAfresh(t *testing.T) {
	var cache bodyCache
	for stamp := range int64(3) {
		cache.add(bodyKey{stamp: stamp}, make([]byte, maxCachedBytes))
	}
	if len(cache.bodies) != 1 {
		t.Errorf("it holds %d bodies", len(cache.bodies))
	}
}

func BenchmarkCachedBody(b *testing.B) {
	var cache bodyCache
	p := weekly(30)
	for b.Loop() {
		cache.body(p)
	}
	b.ReportMetric(float64(cache.size), "bytes-kept")
}
