package notify

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/locale"
	"nightbook/master"
)

// ntfy.sh takes 250 messages a day from one address, whatever their topics, and starts
// again at midnight UTC. Routine messages give way, so that urgent ones find some left.
const (
	publicNtfy = "ntfy.sh"
	// Once a server has had digestFrom messages in a day, each destination gets its routine ones together, digestEvery apart.
	digestFrom  = 50
	digestEvery = 15 * time.Minute
	// routineLimit is where they wait for the next day, at a server that has a limit.
	routineLimit = 150
	// maxSingly is the longest backlog that is sent a message at a time.
	maxSingly = 10
)

// ntfyUsage is what one server has been sent on one day.
type ntfyUsage struct {
	Host    string
	Day     time.Time // Its midnight in UTC.
	Sent    int
	Limited bool
}

// routineFrom returns when a destination that was last delivered to then may have a routine message.
func (u ntfyUsage) routineFrom(delivered time.Time) time.Time {
	switch {
	case u.Limited && u.Sent >= routineLimit:
		return u.Day.AddDate(0, 0, 1)
	case u.Sent >= digestFrom:
		return delivered.Add(digestEvery)
	}
	return time.Time{}
}

// ntfyHost names a server by the label of one of its destinations.
func ntfyHost(label string) string {
	if u := (url.URL{Host: label}); strings.EqualFold(u.Hostname(), publicNtfy) {
		return publicNtfy
	}
	return strings.ToLower(label)
}

func lockUsage(ctx context.Context, tx pgx.Tx, host string) (ntfyUsage, error) {
	rows, _ := tx.Query(ctx, `
		INSERT INTO ntfy_servers AS s (host, day, limited) VALUES ($1, (nightbook_now() AT TIME ZONE 'UTC')::date, $2)
		ON CONFLICT (host) DO UPDATE SET day = excluded.day, sent = CASE WHEN s.day = excluded.day THEN s.sent ELSE 0 END
		RETURNING host, day, sent, limited`, host, host == publicNtfy)
	return pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[ntfyUsage])
}

type waitingMessage struct {
	Position int64
	Message  message
}

// deliverNtfy sends a leased topic one notification, or holds its routine messages back. An
// urgent message takes those before it along, so none is overtaken.
func (s *Service) deliverNtfy(ctx context.Context, d delivery) error {
	var usage ntfyUsage
	held := false
	err := pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		waiting, err := query[waitingMessage](ctx, tx, `
			SELECT position, message FROM deliveries WHERE destination_id = $1 AND done_at IS NULL ORDER BY position`, d.Destination)
		if err != nil {
			return err
		}
		now, err := master.Now(ctx, tx)
		if err != nil {
			return err
		}
		if usage, err = lockUsage(ctx, tx, ntfyHost(d.Label)); err != nil {
			return err
		}
		batch, from := usage.nextBatch(waiting, d.Delivered)
		if held = len(batch) == 0 || from.After(now); held {
			_, err := tx.Exec(ctx, `UPDATE destinations SET leased_until = '-infinity', held_until = $3 WHERE id = $1 AND lease = $2`,
				d.Destination, d.Lease, from)
			return err
		}
		d.Message = s.digest(locale.Printer{Language: d.Language}, batch)
		for _, w := range batch[1:] {
			d.Along = append(d.Along, w.Position)
		}
		// Counted beforehand, since many topics are sent to at once.
		_, err = tx.Exec(ctx, `UPDATE ntfy_servers SET sent = sent + 1 WHERE host = $1`, usage.Host)
		return err
	})
	if err != nil || held {
		return err
	}
	f := s.send(ctx, d)
	if err := s.record(ctx, d, f); err != nil || f == nil || ctx.Err() != nil {
		return err
	}
	_, err = s.Pool.Exec(ctx, `
		UPDATE ntfy_servers SET sent = CASE WHEN $3 THEN greatest(sent, $4) ELSE sent - 1 END, limited = limited OR $3
		WHERE host = $1 AND day = $2`, usage.Host, usage.Day, f.outOfQuota, routineLimit)
	return err
}

// nextBatch returns the first of the waiting messages that go as one, and when they may.
func (u ntfyUsage) nextBatch(waiting []waitingMessage, delivered time.Time) (batch []waitingMessage, from time.Time) {
	if u.Sent < digestFrom && len(waiting) <= maxSingly {
		return waiting[:min(len(waiting), 1)], time.Time{}
	}
	if i := slices.IndexFunc(waiting, func(w waitingMessage) bool { return w.Message.Urgent }); i >= 0 {
		return waiting[:i+1], time.Time{}
	}
	if i := slices.IndexFunc(waiting, func(w waitingMessage) bool { return w.Message.Type == testMessage }); i >= 0 {
		return waiting[:i+1], u.routineFrom(time.Time{}) // Somebody is waiting for it.
	}
	return waiting, u.routineFrom(delivered)
}

// digest makes one message of several. If the last is urgent it is given whole, and the rest by their subjects.
func (s *Service) digest(p locale.Printer, batch []waitingMessage) message {
	last := batch[len(batch)-1].Message
	if len(batch) == 1 {
		return last
	}
	if last.Urgent {
		last.Text += "\n" + p.T("message.earlier") + "\n" + subjects(p, batch[:len(batch)-1])
		return last
	}
	link := s.PublicURL + "/today"
	return message{Subject: p.T("message.digest", "Count", len(batch)), Text: subjects(p, batch) + "\n" + link + "\n", Link: link}
}

// subjects lists problems in their order, and then bookings, which give way if there are too many.
func subjects(p locale.Printer, batch []waitingMessage) string {
	var problems, bookings []string
	for _, w := range batch {
		if line := "- " + w.Message.Subject + "\n"; strings.HasPrefix(w.Message.Type, "booking.") {
			bookings = append(bookings, line)
		} else {
			problems = append(problems, line)
		}
	}
	text := strings.Join(slices.Concat(problems, bookings)[:min(len(batch), maxListed)], "")
	if more := len(batch) - maxListed; more > 0 {
		text += p.T("message.more", "Count", more) + "\n"
	}
	return text
}
