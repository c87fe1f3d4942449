package feed

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"sync"
	"time"

	"github.com/klauspost/compress/s2"

	"nightbook/ical"
	"nightbook/master"
	"nightbook/master/night"
)

// placeholder is the one event of a feed with nothing closed, since Booking.com
// refuses an empty calendar.
var placeholder = night.Span(night.Date(2000, time.January, 1), 1)

// publication is what one of our feeds says.
type publication struct {
	connection master.ConnectionID
	nights     night.Set
	stamp      time.Time // When the nights last changed.
}

func (p publication) etag() string { return `"` + p.digest(p.nights.Runs()) + `"` }

func (p publication) render() []byte {
	runs, summary := p.nights.Runs(), "Not available"
	if len(runs) == 0 {
		runs, summary = []night.Range{placeholder}, "No nights are closed"
	}
	calendar := ical.Calendar{Name: "nightbook", Stamp: p.stamp, Events: make([]ical.Event, len(runs))}
	suffix := "-" + p.digest(nil) + "@nightbook"
	for i, run := range runs {
		// Named by its end, which stays put as the run's first nights pass.
		calendar.Events[i] = ical.Event{UID: strconv.Itoa(int(run.To)) + suffix, Nights: run, Summary: summary}
	}
	return ical.Write(calendar)
}

// digest stands for some nights of this feed, and reveals neither.
func (p publication) digest(runs []night.Range) string {
	text := append(make([]byte, 0, 512), p.connection[:]...)
	for _, run := range runs {
		text = binary.AppendVarint(binary.AppendVarint(text, int64(run.From)), int64(run.To))
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:12])
}

// maxCachedBytes is the size at which a bodyCache starts afresh.
const maxCachedBytes = 16 << 20

// bodyCache keeps rendered feeds, since rendering is as costly as the rest of a fetch. They
// are compressed, so that a whole installation's fit. A key is all that its body depends
// on, so none goes stale. The zero value is ready.
type bodyCache struct {
	mu     sync.Mutex
	bodies map[bodyKey][]byte
	size   int
}

type bodyKey struct {
	etag  string
	stamp int64
}

// body returns p.render().
func (c *bodyCache) body(p publication) []byte {
	key := bodyKey{p.etag(), p.stamp.Unix()}
	c.mu.Lock()
	compressed := c.bodies[key]
	c.mu.Unlock()
	if body, err := s2.Decode(nil, compressed); err == nil { // It fails for a missing one.
		return body
	}
	body := p.render()
	c.add(key, bytes.Clone(s2.Encode(nil, body))) // Encode's buffer is as large as the body.
	return body
}

func (c *bodyCache) add(key bodyKey, compressed []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bodies == nil || c.size > maxCachedBytes {
		c.bodies, c.size = map[bodyKey][]byte{}, 0
	}
	c.bodies[key] = compressed
	c.size += len(compressed)
}
