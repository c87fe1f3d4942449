package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"nightbook/internal/infra/outbound"
)

func (s *Service) sendWebhook(ctx context.Context, d delivery, url, secret string) *failure {
	unsigned := &failure{reason: "the message could not be signed"}
	body, err := json.Marshal(struct {
		Type      string    `json:"type"`
		Timestamp time.Time `json:"timestamp"`
		Data      message   `json:"data"`
	}{d.Message.Type, d.Created.UTC(), d.Message})
	if err != nil {
		return unsigned
	}
	header, err := outbound.WebhookHeader("msg_"+d.ID.String(), body, secret)
	if err != nil {
		return unsigned
	}
	return s.post(ctx, url, header, body)
}

func (s *Service) post(ctx context.Context, url string, header http.Header, body []byte) *failure {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return &failure{reason: "the link is not a valid address"}
	}
	req.Header = header
	resp, err := s.Client.Do(req)
	if err != nil {
		return &failure{reason: outbound.Explain(err)}
	}
	defer resp.Body.Close()
	reply, _ := outbound.ReadBody(resp, 16<<10) // The status decides.
	f := &failure{reason: "the site did not accept the message", status: resp.StatusCode, body: reply, retryAfter: outbound.RetryAfter(resp.Header, time.Now())}
	switch status := resp.StatusCode; {
	case status/100 == 2:
		return nil
	case status/100 == 3:
		f.reason = "the link redirects, and redirects are not followed"
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		f.reason = "the site does not accept our token or signature"
	case status == http.StatusTooManyRequests:
		f.reason = "the site asked us to slow down"
	case status == http.StatusGone:
		f.reason, f.gone = "the site says that the link is gone", true
	case status == http.StatusBadRequest, status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity:
		f.refused = true
	}
	f.reason += fmt.Sprintf(" (HTTP %d)", resp.StatusCode)
	return f
}
