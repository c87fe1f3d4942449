package notify

import (
	"context"
	"encoding/json"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"nightbook/master/refusal"
)

const (
	// maxNtfyBytes keeps a message below the size at which ntfy makes it an attachment.
	maxNtfyBytes = 4000
	// ntfyQuotaCode is in the body of a 429 once the day's messages are used up.
	ntfyQuotaCode = 42908
)

var badTopic = refusal.NewMessage("ntfy.bad_topic")

var topicPath = regexp.MustCompile(`^/[-_A-Za-z0-9]{1,64}$`)

// topicURL drops a slash after the topic's name, which ntfy answers with 404. It
// reports whether what is left names a topic.
func topicURL(address string) (string, bool) {
	u, err := url.Parse(address)
	if err != nil {
		return address, false
	}
	u.Path, u.RawPath = strings.TrimRight(u.Path, "/"), ""
	return u.String(), topicPath.MatchString(u.Path) && u.Fragment == ""
}

func (s *Service) sendNtfy(ctx context.Context, d delivery, address, token string) *failure {
	header := http.Header{}
	header.Set("Content-Type", "text/plain; charset=utf-8")
	header.Set("Title", mime.BEncoding.Encode("utf-8", d.Message.Subject))
	header.Set("Click", d.Message.Link)
	if d.Message.Urgent {
		header.Set("Priority", "urgent")
	}
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	text := d.Message.Text
	if len(text) > maxNtfyBytes {
		text = strings.ToValidUTF8(text[:maxNtfyBytes], "") + "…"
	}
	topic, valid := topicURL(address)
	f := s.post(ctx, topic, header, []byte(text))
	if f == nil {
		return nil
	}
	var reply struct{ Code int }
	_ = json.Unmarshal(f.body, &reply) // A proxy's page has no code.
	switch {
	case f.status == http.StatusNotFound && !valid:
		f.reason, f.gone = badTopic, true
	case reply.Code == ntfyQuotaCode:
		f.reason, f.outOfQuota = refusal.NewMessage("ntfy.out_of_quota"), true
	}
	return f
}

// stopBadTopics stops the stored topics that ntfy cannot have, so that their hosts need not lose an
// alert to find out. One that has ever been delivered to is behind a proxy that makes sense of it.
func (s *Service) stopBadTopics(ctx context.Context) error {
	type stored struct {
		ID     DestinationID
		Target []byte
	}
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		topics, err := query[stored](ctx, tx, `SELECT id, target FROM destinations WHERE kind = 'ntfy' AND delivered_at IS NULL AND stopped_at IS NULL`)
		if err != nil {
			return err
		}
		var bad []DestinationID
		for _, t := range topics {
			address, err := s.Box.Open(t.Target)
			if err != nil {
				continue // Sending says so.
			}
			if _, valid := topicURL(string(address)); !valid {
				bad = append(bad, t.ID)
			}
		}
		_, err = tx.Exec(ctx, `
			WITH dropped AS (DELETE FROM deliveries WHERE destination_id = ANY($1) AND done_at IS NULL)
			UPDATE destinations SET stopped_at = nightbook_now(), failures = failures + 1, failed_at = nightbook_now(), last_error = $2
			WHERE id = ANY($1)`, bad, badTopic)
		return err
	})
}
