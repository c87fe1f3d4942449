package notify

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/ical"
	"nightbook/master"
)

// problem is an alert or a case, with what a message says of it.
type problem struct {
	item

	Detail    string
	Certainty master.Certainty
	Due       *time.Time
	Timezone  string
}

// announce queues one message on an incident's open problems, or on its ended ones.
func (s *Service) announce(ctx context.Context, tx pgx.Tx, in incident, ended bool) error {
	problems, err := query[problem](ctx, tx, `
		SELECT m.problem_id::text, coalesce(p.id::text, ''), coalesce(p.name, ''), coalesce(r.name, ''), coalesce(a.nights, c.nights)::text,
			coalesce(a.detail, ''), coalesce(c.certainty, ''), c.due_at, coalesce(p.timezone, 'UTC')
		FROM incident_problems m LEFT JOIN alerts a ON a.id = m.problem_id LEFT JOIN clashes c ON c.id = m.problem_id
		LEFT JOIN properties p ON p.id = coalesce(a.property_id, c.property_id) LEFT JOIN rooms r ON r.id = coalesce(a.room_id, c.room_id)
		WHERE m.incident_id = $1 AND m.ended = $2 ORDER BY m.problem_id`, in.ID, ended)
	if err != nil || len(problems) == 0 {
		return err
	}
	rule := policyFor(in.Kind)
	event, title := ".opened", rule.title
	if ended {
		event, title = ".closed", rule.recovery
	}
	title = fill(title, s.Sites, in.Site, "")
	entries := make([]entry, len(problems))
	for i, p := range problems {
		entries[i] = entry{p.item, title + "."}
		if !ended {
			entries[i].words = p.words(in.Kind, s.Sites, in.Site)
		}
	}
	m := compose(string(in.Kind)+event, title, entries)
	m.Site, m.Urgent = in.Site, rule.urgent && !ended
	_, err = tx.Exec(ctx, `
		INSERT INTO deliveries (destination_id, message)
		SELECT id, $2 FROM destinations WHERE account_id = $1 OR account_id IS NULL AND $1 IS NULL`, in.Account, m)
	return err
}

func (p problem) words(kind master.AlertKind, sites *ical.Sites, site string) string {
	if p.Due == nil {
		return fill(alertWords[kind], sites, site, p.Detail)
	}
	zone, err := master.LoadZone(p.Timezone)
	if err != nil {
		zone = time.UTC
	}
	due := p.Due.In(zone).Format("15:04 MST on 2 January")
	switch {
	case kind == caseOverdue:
		return fmt.Sprintf("This case was to be settled by %s, and is still open.", due)
	case p.Certainty == master.Suspected:
		return fmt.Sprintf("These nights may have more guests than beds: a site does not say whether its entry is a guest. Check it by %s.", due)
	}
	return fmt.Sprintf("These nights have more guests than beds. Find one party another bed by %s.", due)
}
