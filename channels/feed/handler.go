package feed

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"time"

	"nightbook/ical"
	"nightbook/master"
	"nightbook/master/night"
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
		case master.CodeOf(err) == master.NotFound:
			http.Error(w, "This calendar link does not exist, or has been replaced.", http.StatusNotFound)
		case err != nil:
			if r.Context().Err() == nil {
				log.Error("cannot serve a feed", "connection", ed.connection, "error", err)
			}
			w.Header().Set("Retry-After", "30")
			http.Error(w, "The calendar cannot be read just now. Try again shortly.", http.StatusServiceUnavailable)
		default:
			w.Header().Set("Content-Type", "text/calendar; charset=utf-8")
			w.Header().Set("ETag", ed.etag())
			r.Header.Del("Range") // Part of a feed would open nights.
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(ed.render()))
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

func (ed edition) render() []byte {
	runs := ed.nights.Runs()
	calendar := ical.Calendar{Name: "nightbook", Stamp: ed.stamp, Events: make([]ical.Event, len(runs))}
	for i, run := range runs {
		// Named by its end, which stays put as the run's first nights pass.
		calendar.Events[i] = ical.Event{UID: ed.digest(run.To) + "@nightbook", Nights: run, Summary: "Not available"}
	}
	if len(calendar.Events) == 0 {
		calendar.Events = []ical.Event{{UID: ed.digest(placeholder.To) + "@nightbook", Nights: placeholder, Summary: "No nights are closed"}}
	}
	return ical.Write(calendar)
}

func (ed edition) etag() string {
	runs := ed.nights.Runs()
	bounds := make([]night.Night, 0, 2*len(runs))
	for _, run := range runs {
		bounds = append(bounds, run.From, run.To)
	}
	return `W/"` + ed.digest(bounds...) + `"`
}

func (ed edition) digest(nights ...night.Night) string {
	text := append(make([]byte, 0, 64), ed.connection[:]...)
	for _, n := range nights {
		text = binary.AppendVarint(text, int64(n))
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}
