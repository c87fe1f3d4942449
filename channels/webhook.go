package channels

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"

	"nightbook/master"
	"nightbook/master/refusal"
)

// WebhookPrefix begins the path of every webhook that a site sends us.
const WebhookPrefix = "/hooks/"

// WebhookPath returns where a connection's site is to post its webhooks.
func (c Connection) WebhookPath() string { return WebhookPrefix + string(c.Kind) + "/" + c.ID.String() }

// WebhookReceiver is a [Driver] whose sites post to [Connection.WebhookPath].
type WebhookReceiver interface {
	// ReceiveWebhook acts on a request for one of its connections. Anybody can send one,
	// so it returns [ErrWrongSecret] unless the request proves where it came from.
	ReceiveWebhook(ctx context.Context, c Connection, header http.Header, body io.Reader) error
}

// maxWebhook is how many bytes of a webhook its driver may read.
const maxWebhook = 1 << 20

// ErrWrongSecret says that a webhook did not prove that it came from the connection's site.
var ErrWrongSecret = errors.New("the webhook lacks the connection's secret")

// WebhookHandler serves the paths under [WebhookPrefix]. A wrong secret is answered as an unknown connection is.
func (r Registry) WebhookHandler(db master.Querier, log *slog.Logger) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		err := r.receiveWebhook(db, req)
		switch {
		case err == nil:
		case errors.Is(err, ErrWrongSecret), refusal.CodeOf(err) == refusal.NotFound:
			http.NotFound(w, req)
		default:
			log.Error("cannot take a webhook", "error", err)
			http.Error(w, "Try again shortly.", http.StatusServiceUnavailable)
		}
	})
}

func (r Registry) receiveWebhook(db master.Querier, req *http.Request) error {
	kind, text, _ := strings.Cut(strings.TrimPrefix(req.URL.Path, WebhookPrefix), "/")
	var id master.ConnectionID
	receiver, ok := DriverAs[WebhookReceiver](r, Kind(kind))
	if !ok || id.UnmarshalText([]byte(text)) != nil {
		return refusal.Missing("connection")
	}
	c, err := Get(req.Context(), db, id)
	if err != nil {
		return err
	}
	if c.Kind != Kind(kind) {
		return refusal.Missing("connection")
	}
	if err := receiver.ReceiveWebhook(req.Context(), c, req.Header, io.LimitReader(req.Body, maxWebhook)); err != nil {
		return fmt.Errorf("webhook for connection %s: %w", id, err)
	}
	return nil
}
