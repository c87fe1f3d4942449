package web_test

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/testkit/backlog"
	"nightbook/internal/testkit/webtest"
)

// BenchmarkBacklog times support's requests over HTTP, one at a time, among 500 open
// and 20,000 closed cases. Each must answer within 200 ms.
func BenchmarkBacklog(b *testing.B) {
	d := backlog.Start(b, 500)
	session := webtest.Session(b, d.Daemon, account.Support)
	arrival := d.Now().AddDate(0, 0, 9).Format(time.DateOnly)
	for _, request := range []struct{ name, path, want string }{
		{"page/queue", "/rescues", `rel="next"`},
		{"page/queue-all-500", "/rescues?cases=" + d.Get("/v1/rescues").Str("items.0.id") + ".1", "Select all 500"},
		{"page/queue-closed", "/rescues?show=closed", `rel="next"`},
		{"page/queue-guest", "/rescues?show=all&q=guest+77-12", "Guest 77-12"},
		{"page/queue-phone", "/rescues?show=all&q=91234", "House"},
		{"page/queue-town-site", "/rescues?show=all&town=town+5&site=booking", `rel="next"`},
		{"page/queue-arrival-agent", "/rescues?show=all&agent=none&arrival=" + arrival, "House"},
		{"page/numbers", "/rescues/numbers", "By night"},
		{"page/numbers-all", "/rescues/numbers?from=&last=", "20500"},
		{"page/numbers-all-csv", "/rescues/numbers.csv?from=&last=", "all,,,20500,"},
		{"page/statement", "/settlements", `rel="next"`},
		{"page/statement-lines", "/settlements?show=lines", `rel="next"`},
		{"api/debts", "/v1/settlements/debts", `"next"`},
		{"api/positions", "/v1/settlements/positions", "Host 77"},
		{"api/queue", "/v1/rescues", `"state":"open"`},
		{"api/queue-500", "/v1/rescues?limit=500", `"state":"open"`},
		{"api/queue-closed", "/v1/rescues?state=closed", `"state":"closed"`},
		{"api/queue-guest", "/v1/rescues?state=all&q=guest+77-12", "Guest 77-12"},
		{"api/queue-town-site", "/v1/rescues?state=all&town=town+5&site=booking", `"state":"closed"`},
		{"api/numbers-60-nights", "/v1/rescue-numbers?from=" + d.Now().AddDate(0, 0, -43).Format(time.DateOnly), `"open":500,`},
		{"api/numbers-all", "/v1/rescue-numbers", `"cases":20500,`},
	} {
		b.Run(request.name, func(b *testing.B) {
			req, _ := http.NewRequestWithContext(b.Context(), http.MethodGet, d.Base+request.path, nil)
			req.AddCookie(session)
			req.Header.Set("Authorization", "Bearer "+d.Support.Token)
			var times []time.Duration
			for b.Loop() {
				began := time.Now()
				res, err := http.DefaultClient.Do(req)
				if err != nil {
					b.Fatal(err)
				}
				answer, _ := io.ReadAll(res.Body)
				res.Body.Close()
				times = append(times, time.Since(began))
				if res.StatusCode != http.StatusOK || !bytes.Contains(answer, []byte(request.want)) {
					b.Fatalf("%s, without %q: %.500s", res.Status, request.want, answer)
				}
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(times[len(times)-1].Seconds()*1000, "slowest-ms")
		})
	}
}
