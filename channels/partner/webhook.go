package partner

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"nightbook/channels"
	"nightbook/internal/infra/outbound"
	"nightbook/master"
	"nightbook/master/refusal"
)

// endpoint is where a connection's webhooks go.
type endpoint struct {
	client     *http.Client
	connection master.ConnectionID
	url        string
	secrets    []string
	repeat     int64 // Gives a deliberate repeat ids of its own, so that it is not dropped as a retry.
}

func (s *Service) endpoint(ctx context.Context, id master.ConnectionID) (endpoint, error) {
	var sealed [3][]byte
	err := s.Pool.QueryRow(ctx, `
		SELECT callback_url, secret, CASE WHEN old_secret_until > nightbook_now() THEN old_secret END
		FROM partners WHERE connection_id = $1 AND callback_url IS NOT NULL`, id).Scan(&sealed[0], &sealed[1], &sealed[2])
	if err != nil {
		return endpoint{}, err
	}
	var opened []string
	for _, value := range sealed {
		if value == nil {
			continue
		}
		plain, err := s.Vault.Open(value)
		if err != nil {
			return endpoint{}, err
		}
		opened = append(opened, string(plain))
	}
	return endpoint{s.Client, id, opened[0], opened[1:], 0}, nil
}

type message struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      any       `json:"data"`

	line master.HistoryLineID // Of an event.
}

// id is the same on each retry of an event. For any other message it is a digest
// of the body, so a retry has the same unless the values have moved on.
func (m message) id(e endpoint, body []byte) string {
	if !m.line.IsZero() {
		body = m.line[:]
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %s", e.connection, e.repeat, body))
	return fmt.Sprintf("msg_%x", sum[:16])
}

// reply is a partner's answer to a webhook.
type reply struct {
	status int
	body   []byte
}

// post signs and sends one message, and reads up to limit bytes of a 2xx answer.
func post(ctx context.Context, e endpoint, m message, limit int64) (reply, error) {
	body, err := json.Marshal(m)
	if err != nil {
		return reply{}, err
	}
	header, err := outbound.WebhookHeader(m.id(e, body), body, e.secrets...)
	if err != nil {
		return reply{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, channels.PushTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return reply{}, &channels.Failure{Reason: refusal.NewMessage("callback.bad_address"), Pause: true}
	}
	req.Header = header
	resp, err := e.client.Do(req)
	if err != nil {
		return reply{}, &channels.Failure{Reason: refusal.NewMessage(outbound.Explain(err))}
	}
	defer resp.Body.Close()
	r := reply{status: resp.StatusCode}
	r.body, _ = outbound.ReadBody(resp, limit) // The status alone says whether it was delivered.
	if r.status/100 != 2 {
		return r, &channels.Failure{
			Reason: explainStatus(r.status), RetryAfter: outbound.RetryAfter(resp.Header, time.Now()), Pause: r.status == http.StatusGone,
		}
	}
	return r, nil
}

func (r reply) unauthorised() bool {
	return r.status == http.StatusUnauthorized || r.status == http.StatusForbidden
}

func explainStatus(status int) refusal.Message {
	switch {
	case status == http.StatusGone:
		return refusal.NewMessage("callback.gone", "Status", status)
	case reply{status: status}.unauthorised():
		return refusal.NewMessage("callback.signature_refused", "Status", status)
	case status == http.StatusTooManyRequests:
		return refusal.NewMessage("callback.slow_down", "Status", status)
	case status/100 == 3:
		return refusal.NewMessage("callback.redirects", "Status", status)
	}
	return refusal.NewMessage("callback.not_accepted", "Status", status)
}
