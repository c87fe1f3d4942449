package channex

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/refusal"
)

const hookHeader = "X-Channex-Webhook-Secret"

var (
	promptEvents  = []string{"booking", "booking_unmapped_room", "booking_unmapped_rate", "non_acked_booking"}
	problemEvents = []string{
		"sync_error", "sync_warning", "rate_error", "disconnect_channel", "deactivate_channel", "channel_removal_warning",
		"property_removal_warning",
	}
)

func (s *Service) hookSecret(ctx context.Context, id master.ConnectionID) ([]byte, error) {
	var sealed []byte
	if err := s.Pool.QueryRow(ctx, `SELECT hook_secret FROM channex_connections WHERE connection_id = $1`, id).Scan(&sealed); err != nil {
		return nil, orMissing(err)
	}
	return s.Vault.Open(sealed)
}

// registerHook asks once for webhooks. Without them bookings still arrive, by polling.
func (s *Service) registerHook(ctx context.Context, l link) error {
	if l.hookID != nil || !strings.HasPrefix(s.PublicURL, "https://") {
		return nil
	}
	secret, err := s.hookSecret(ctx, l.ID)
	if err != nil {
		return err
	}
	type webhook struct {
		Property string            `json:"property_id"`
		URL      string            `json:"callback_url"`
		Events   string            `json:"event_mask"`
		Headers  map[string]string `json:"headers"`
		Active   bool              `json:"is_active"`
		SendData bool              `json:"send_data"`
	}
	var answer struct{ Data struct{ ID string } }
	err = l.client.call(ctx, "POST /webhooks", nil, map[string]webhook{"webhook": {
		l.remote, s.PublicURL + l.WebhookPath(), strings.Join(slices.Concat(promptEvents, problemEvents), ";"),
		map[string]string{hookHeader: string(secret)}, true, true,
	}}, &answer)
	if _, refused := errors.AsType[*rejection](err); refused {
		s.Log.Warn("Channex will send no webhooks; its bookings are polled", "connection", l.ID, "reason", err)
	} else if err != nil {
		return err
	}
	_, err = s.Pool.Exec(ctx, `UPDATE channex_connections SET hook_id = $2 WHERE connection_id = $1`, l.ID, clean(answer.Data.ID))
	return err
}

func (s *Service) removeWebhook(ctx context.Context, l link) {
	if !l.hooked() {
		return
	}
	if err := l.client.call(ctx, "DELETE /webhooks/{}", nil, nil, nil, *l.hookID); err != nil {
		s.Log.Warn("a webhook is left at Channex", "connection", l.ID, "reason", err)
	}
}

// ReceiveWebhook implements [channels.WebhookReceiver]. Channex's are unsigned and
// unordered, so a booking's is only a prompt to poll, and no count is ever taken from one.
func (s *Service) ReceiveWebhook(ctx context.Context, c channels.Connection, header http.Header, body io.Reader) error {
	secret, err := s.hookSecret(ctx, c.ID)
	if err != nil {
		return err
	}
	if subtle.ConstantTimeCompare(secret, []byte(header.Get(hookHeader))) != 1 {
		return channels.ErrWrongSecret
	}
	var hook struct {
		Event   string `json:"event"`
		Payload struct {
			Channel string `json:"channel"`
			Error   string `json:"error_type"`
		} `json:"payload"`
	}
	_ = json.NewDecoder(body).Decode(&hook) // Some payloads are lists, and an unknown event is no error.
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		switch {
		case slices.Contains(problemEvents, hook.Event):
			detail := refusal.Verbatim(clean(hook.Event + " " + hook.Payload.Channel + " " + hook.Payload.Error))
			return master.RaiseAlert(ctx, tx, c.Alert(channels.AlertHubProblem, hook.Event, detail))
		case !strings.Contains(hook.Event, "booking"):
			return nil
		}
		now, err := master.Now(ctx, tx)
		if err != nil {
			return err
		}
		if err := channels.PollBy(ctx, tx, c.ID, now); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `UPDATE channex_connections SET prompted = true WHERE connection_id = $1`, c.ID)
		return err
	})
}
