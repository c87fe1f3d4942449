package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"nightbook/internal/infra/outbound"
	"nightbook/master/refusal"
)

// WebhookTypes is a pattern for the types of the webhooks that destinations are sent.
const WebhookTypes = `^([a-z_]+\.(opened|closed)|case\.[a-z_]+|booking\.(created|cancelled)|` + testMessage + `)$`

// alertMessage names a webhook's data in the API's reference.
type alertMessage message

// WebhookData returns a value of the type of a webhook's data.
func WebhookData() any { return alertMessage{} }

func (s *Service) sendWebhook(ctx context.Context, d delivery, url, secret string) *failure {
	unsigned := &failure{reason: refusal.NewMessage("delivery.unsigned")}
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
		return &failure{reason: refusal.NewMessage("network.bad_link")}
	}
	req.Header = header
	resp, err := s.Client.Do(req)
	if err != nil {
		return &failure{reason: refusal.NewMessage(outbound.Explain(err))}
	}
	defer resp.Body.Close()
	reply, _ := outbound.ReadBody(resp, 16<<10) // The status decides.
	f := &failure{
		reason: refusal.NewMessage("delivery.not_accepted", "Status", resp.StatusCode),
		status: resp.StatusCode, body: reply, retryAfter: outbound.RetryAfter(resp.Header, time.Now()),
	}
	switch status := resp.StatusCode; {
	case status/100 == 2:
		return nil
	case status/100 == 3:
		f.reason = refusal.NewMessage("delivery.redirects", "Status", status)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		f.reason = refusal.NewMessage("delivery.token_refused", "Status", status)
	case status == http.StatusTooManyRequests:
		f.reason = refusal.NewMessage("network.slow_down", "Status", status)
	case status == http.StatusGone:
		f.reason, f.gone = refusal.NewMessage("delivery.gone", "Status", status), true
	case status == http.StatusBadRequest, status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity:
		f.refused = true
	}
	return f
}
