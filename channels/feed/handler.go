package feed

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"log/slog"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"nightbook/ical"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// placeholder is the one event of a feed with nothing closed, since Booking.com
// refuses an empty calendar.
var placeholder = night.Span(night.Date(2000, time.January, 1), 1)

// previewers fetch a link because somebody pasted it into a chat.
var previewers = regexp.MustCompile(`(?i)whatsapp|telegrambot|slackbot|slack-imgproxy|discordbot|facebookexternalhit|` +
	`facebot|twitterbot|linkedinbot|skypeuripreview|microsoftpreview|bingpreview|viber|snap url preview|google-pagerenderer`)

// Handler serves GET and HEAD for the paths under [PathPrefix]. It answers 503
// rather than ever serve a feed that may be stale or empty.
func (s *Service) Handler(log *slog.Logger) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "private, no-cache")
		w.Header().Set("X-Robots-Tag", "noindex")
		token, ok := strings.CutSuffix(strings.TrimPrefix(r.URL.Path, PathPrefix), ".ics")
		if !ok {
			http.NotFound(w, r)
			return
		}
		ed, err := s.publish(r.Context(), token, readerOf(r))
		switch {
		case refusal.CodeOf(err) == refusal.NotFound:
			http.Error(w, "This calendar link does not exist, or has been replaced.", http.StatusNotFound)
		case err != nil:
			if r.Context().Err() == nil {
				log.Error("cannot serve a feed", "connection", ed.connection, "error", err)
			}
			w.Header().Set("Retry-After", "30")
			http.Error(w, "The calendar cannot be read just now. Try again shortly.", http.StatusServiceUnavailable)
		default:
			ed.serve(w, r)
		}
	})
}

func readerOf(r *http.Request) reader {
	switch {
	case r.Method != http.MethodGet, r.Header.Get("Sec-Fetch-Mode") == "navigate", previewers.MatchString(r.UserAgent()):
		return onlooker
	case r.Header.Get(beforeServingHeader) != "":
		return waitingPeer
	default:
		return site
	}
}

// serve ignores any Range, since part of a feed would open nights.
func (ed edition) serve(w http.ResponseWriter, r *http.Request) {
	tag := `"` + ed.digest(ed.nights.Runs()) + `"`
	w.Header().Set("ETag", "W/"+tag)
	if strings.Contains(r.Header.Get("If-None-Match"), tag) {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	body := ed.render()
	w.Header().Set("Content-Type", "text/calendar; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) //nolint:gosec // It is no page, and the site may have left.
}

func (ed edition) render() []byte {
	runs, summary := ed.nights.Runs(), "Not available"
	if len(runs) == 0 {
		runs, summary = []night.Range{placeholder}, "No nights are closed"
	}
	calendar := ical.Calendar{Name: "nightbook", Stamp: ed.stamp, Events: make([]ical.Event, len(runs))}
	suffix := "-" + ed.digest(nil) + "@nightbook"
	for i, run := range runs {
		// Named by its end, which stays put as the run's first nights pass.
		calendar.Events[i] = ical.Event{UID: strconv.Itoa(int(run.To)) + suffix, Nights: run, Summary: summary}
	}
	return ical.Write(calendar)
}

// digest stands for some nights of this feed, and reveals neither.
func (ed edition) digest(runs []night.Range) string {
	text := append(make([]byte, 0, 512), ed.connection[:]...)
	for _, run := range runs {
		text = binary.AppendVarint(binary.AppendVarint(text, int64(run.From)), int64(run.To))
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:12])
}
