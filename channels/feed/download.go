package feed

import (
	"context"
	"errors"
	"net/http"
	"time"

	"nightbook/channels"
	"nightbook/ical"
	"nightbook/internal/infra/outbound"
	"nightbook/master/refusal"
)

// beforeServingHeader marks a poll made while a site waits for our feed. Another
// installation that sees it answers without polling back, so neither waits on
// the other.
const beforeServingHeader = "Nightbook-Before-Serving"

// validators let a site answer that nothing has changed.
type validators struct {
	etag, lastModified string
}

// download is a site's answer.
type download struct {
	validators

	body        []byte
	notModified bool
}

// Download fetches a feed once, within the limits of a poll. Its error is a
// [*channels.Failure].
func Download(ctx context.Context, client *http.Client, link Link) ([]byte, error) {
	var slot largeFeedSlot
	defer slot.release()
	d, failure := fetch(ctx, client, link, validators{}, false, &slot)
	if failure != nil {
		return nil, failure
	}
	return d.body, nil
}

func fetch(ctx context.Context, client *http.Client, link Link, known validators, beforeServing bool, slot *largeFeedSlot) (download, *channels.Failure) {
	ctx, cancel := context.WithTimeout(ctx, channels.FetchTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, link.text, http.NoBody)
	if err != nil {
		return download{}, &channels.Failure{Reason: refusal.NewMessage("network.bad_link")}
	}
	req.Header.Set("Accept", "text/calendar, */*;q=0.5")
	req.Header.Set("Cache-Control", "no-cache")
	if known.etag != "" {
		req.Header.Set("If-None-Match", known.etag)
	}
	if known.lastModified != "" {
		req.Header.Set("If-Modified-Since", known.lastModified)
	}
	if beforeServing {
		req.Header.Set(beforeServingHeader, "1")
	}
	resp, err := client.Do(req)
	if err != nil {
		return download{}, &channels.Failure{Reason: refusal.NewMessage(outbound.Explain(err))}
	}
	defer resp.Body.Close()
	switch {
	case resp.StatusCode == http.StatusNotModified && known != validators{}:
		return download{validators: known, notModified: true}, nil
	case resp.StatusCode != http.StatusOK:
		return download{}, &channels.Failure{Reason: explainStatus(resp.StatusCode), RetryAfter: outbound.RetryAfter(resp.Header, time.Now())}
	}
	body, err := outbound.ReadLargeBody(resp, ical.MaxBytes, func() error { return slot.claim(ctx) })
	if errors.Is(err, outbound.ErrTooLarge) {
		return download{}, &channels.Failure{Reason: refusal.NewMessage("poll.too_large", "Megabytes", ical.MaxBytes>>20)}
	}
	if err != nil {
		return download{}, &channels.Failure{Reason: refusal.NewMessage(outbound.Explain(err))}
	}
	return download{validators: validatorsOf(resp.Header), body: body}, nil
}

func validatorsOf(h http.Header) validators {
	var v validators
	if etag := h.Get("ETag"); printable(etag) {
		v.etag = etag
	}
	// A feed can change again within the second that Last-Modified names.
	modified, err := http.ParseTime(h.Get("Last-Modified"))
	if err != nil {
		return v
	}
	sent, err := http.ParseTime(h.Get("Date"))
	if err != nil || !sent.After(modified) {
		return v
	}
	v.lastModified = modified.UTC().Format(http.TimeFormat)
	return v
}

func printable(text string) bool {
	const maxLength = 500
	for _, r := range text {
		if r < ' ' || r > '~' {
			return false
		}
	}
	return len(text) <= maxLength
}

func explainStatus(status int) refusal.Message {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return refusal.NewMessage("poll.link_refused", "Status", status)
	case status == http.StatusNotFound, status == http.StatusGone:
		return refusal.NewMessage("poll.link_unknown", "Status", status)
	case status == http.StatusTooManyRequests:
		return refusal.NewMessage("network.slow_down", "Status", status)
	case status >= http.StatusInternalServerError:
		return refusal.NewMessage("poll.site_error", "Status", status)
	}
	return refusal.NewMessage("poll.no_calendar", "Status", status)
}
