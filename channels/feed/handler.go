package feed

import (
	"log/slog"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"nightbook/master/refusal"
)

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
		p, err := s.publish(r.Context(), token, readerOf(r))
		switch {
		case refusal.CodeOf(err) == refusal.NotFound:
			http.Error(w, "This calendar link does not exist, or has been replaced.", http.StatusNotFound)
		case err != nil:
			if r.Context().Err() == nil {
				log.Error("cannot serve a feed", "connection", p.connection, "error", err)
			}
			w.Header().Set("Retry-After", "30")
			http.Error(w, "The calendar cannot be read just now. Try again shortly.", http.StatusServiceUnavailable)
		default:
			s.serve(w, r, p)
		}
	})
}

func readerOf(r *http.Request) reader {
	switch {
	case r.Method != http.MethodGet, r.Header.Get("Sec-Fetch-Mode") == "navigate", previewers.MatchString(r.UserAgent()):
		return otherReader
	case r.Header.Get(beforeServingHeader) != "":
		return peerReader
	default:
		return siteReader
	}
}

// serve ignores any Range, since part of a feed would open nights.
func (s *Service) serve(w http.ResponseWriter, r *http.Request, p publication) {
	tag := p.etag()
	w.Header().Set("ETag", "W/"+tag)
	if strings.Contains(r.Header.Get("If-None-Match"), tag) {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	body := s.bodies.body(p)
	w.Header().Set("Content-Type", "text/calendar; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) //nolint:gosec // It is no page, and the site may have left.
}
