package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/master/night"
)

// BenchmarkPush makes 50 bookings a second for 20 seconds through the real daemon,
// with durable commits, in one property of ten rooms. It times each from before
// its request is sent, and so before its commit, until a partner on loopback has
// the closed night.
func BenchmarkPush(b *testing.B) {
	const bookings, gap = 1000, time.Second / 50
	type place struct {
		room  string
		night night.Night
	}
	operator, _ := startServe(b, b.TempDir(), "--allow-networks", "127.0.0.0/8", "--api-rate", "0", "--log-level", "warn")
	var mu sync.Mutex
	sent := map[place]time.Time{}
	var waiting sync.WaitGroup
	var delays []time.Duration
	partner := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var hook struct {
			Data struct {
				Nights []struct {
					Room      string
					From, To  night.Night
					Available int
				}
			}
		}
		_ = json.NewDecoder(r.Body).Decode(&hook)
		mu.Lock()
		defer mu.Unlock()
		for _, run := range hook.Data.Nights {
			for n := range (night.Range{From: run.From, To: run.To}).All() {
				if at, ok := sent[place{run.Room, n}]; ok && run.Available == 0 {
					delays = append(delays, time.Since(at))
					delete(sent, place{run.Room, n})
					waiting.Done()
				}
			}
		}
	}))
	defer partner.Close()
	for b.Loop() {
		property := operator.Property()
		rooms := make([]string, 10)
		for i := range rooms {
			rooms[i] = operator.Room(property)
		}
		operator.Create("/v1/connections", apitest.Body{"kind": "partner", "property": property, "site": "pms", "callback_url": partner.URL})
		first, tick := night.At(time.Now(), time.UTC).Add(2), time.NewTicker(gap)
		for i := range bookings {
			<-tick.C
			at := place{rooms[i%len(rooms)], first.Add(i / len(rooms))}
			waiting.Add(1)
			mu.Lock()
			sent[at] = time.Now()
			mu.Unlock()
			waiting.Go(func() {
				request := apitest.Body{"room": at.room, "check_in": at.night, "check_out": at.night + 1}
				if reply := operator.Do("POST /v1/bookings", request); reply.Status != http.StatusCreated {
					b.Errorf("%s", reply.Raw)
					waiting.Done()
				}
			})
		}
		tick.Stop()
		waiting.Wait()
	}
	slices.Sort(delays)
	b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(delays[len(delays)*99/100].Seconds()*1000, "p99-ms")
}
