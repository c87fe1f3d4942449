package notify

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

// Topic is something that an agent's own destination can hear of.
type Topic string

// The topics.
const (
	MyCases      Topic = "mine"      // What others do on the agent's cases, and their deadlines.
	Handovers    Topic = "handovers" // A case is handed to the agent, or taken from them.
	OverdueCases Topic = "overdue"   // Anybody's.
	NewCases     Topic = "new"       // And those that return to the queue.
)

// Topics lists them as they are shown.
var Topics = []Topic{MyCases, Handovers, OverdueCases, NewCases}

// agentOnDuty holds for a destination d that is an agent's own, and is to be sent to now.
const agentOnDuty = `d.agent <> '' AND d.stopped_at IS NULL AND NOT EXISTS (SELECT FROM off_duty WHERE agent = d.agent)`

// wantsNewCases holds for a destination d that is an agent's own, and hears of a case as it opens.
const wantsNewCases = agentOnDuty + ` AND '` + string(NewCases) + `' = ANY(d.topics)`

func checkTopics(topics []Topic) error {
	if len(topics) == 0 || slices.ContainsFunc(topics, func(t Topic) bool { return !slices.Contains(Topics, t) }) {
		return refusal.BadField("topics", "destination.topics_needed")
	}
	return nil
}

// SetTopics changes what an agent's own destination hears of.
func SetTopics(ctx context.Context, tx pgx.Tx, d Destination, topics []Topic) error {
	if d.Agent == "" {
		return refusal.BadField("topics", "destination.not_an_agents")
	}
	if err := checkTopics(topics); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `UPDATE destinations SET topics = $2 WHERE id = $1`, d.ID, topics)
	return err
}

// OfAgent lists an agent's own destinations, oldest first.
func OfAgent(ctx context.Context, q master.Querier, agent string, page master.Page[Destination]) ([]Destination, error) {
	return queryDestinations(ctx, q, `WHERE agent = $1 AND ($2::uuid IS NULL OR id > $2) ORDER BY id LIMIT nullif($3, 0)`, agent, page.After, page.Limit)
}

// DeleteOfAgent removes an agent's own destinations.
func DeleteOfAgent(ctx context.Context, tx pgx.Tx, agent string) error {
	_, err := tx.Exec(ctx, `DELETE FROM destinations WHERE agent = $1`, agent)
	return err
}

// DropWaitingFor gives up the messages that have yet to reach an agent's own destinations.
func DropWaitingFor(ctx context.Context, tx pgx.Tx, agent string) error {
	_, err := tx.Exec(ctx, `
		UPDATE deliveries SET done_at = nightbook_now() FROM destinations d WHERE d.id = destination_id AND d.agent = $1 AND done_at IS NULL`, agent)
	return err
}

// listener is the own destination of an agent who is on duty.
type listener struct {
	ID       DestinationID
	Agent    string
	Topics   []Topic
	Language locale.Language
}

func (l listener) wants(n rescue.News) bool {
	theirs := n.Agent == l.Agent
	switch n.Kind {
	case rescue.NewsHandedOver, rescue.NewsTakenAway:
		return theirs && slices.Contains(l.Topics, Handovers)
	case rescue.NewsReturned:
		return n.Actor != l.Agent && slices.Contains(l.Topics, NewCases)
	case rescue.NewsOverdue:
		return slices.Contains(l.Topics, OverdueCases) || theirs && slices.Contains(l.Topics, MyCases)
	}
	return theirs && n.Actor != l.Agent && slices.Contains(l.Topics, MyCases)
}

// announceNews queues the news of cases for the agents who want it. News of one kind shares a message.
func (s *Service) announceNews(ctx context.Context) error {
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		news, err := rescue.TakeNews(ctx, tx)
		if err != nil || len(news) == 0 {
			return err
		}
		listeners, err := query[listener](ctx, tx, `SELECT id, agent, topics, language FROM destinations d WHERE `+agentOnDuty+` FOR KEY SHARE`)
		if err != nil {
			return err
		}
		items, err := caseItems(ctx, tx, news)
		if err != nil {
			return err
		}
		now, err := master.Now(ctx, tx)
		if err != nil {
			return err
		}
		batch := &pgx.Batch{}
		for _, l := range listeners {
			for _, group := range l.group(news) {
				m := s.newsMessage(locale.Printer{Language: l.Language, Now: now}, group, items)
				batch.Queue(`INSERT INTO deliveries (destination_id, message) VALUES ($1, $2)`, l.ID, m)
			}
		}
		return tx.SendBatch(ctx, batch).Close()
	})
}

// group returns the news that the listener wants, by kind, in the order in which each kind first came.
func (l listener) group(news []rescue.News) (groups [][]rescue.News) {
	for _, n := range news {
		if !l.wants(n) {
			continue
		}
		switch i := slices.IndexFunc(groups, func(g []rescue.News) bool { return g[0].Kind == n.Kind }); {
		case i < 0:
			groups = append(groups, []rescue.News{n})
		case !slices.Contains(groups[i], n):
			groups[i] = append(groups[i], n)
		}
	}
	return groups
}

// caseItems returns what a message says of each case in the news, by its id.
func caseItems(ctx context.Context, tx pgx.Tx, news []rescue.News) (map[string]item, error) {
	ids := make([]master.CaseID, len(news))
	for i, n := range news {
		ids[i] = n.Case
	}
	found, err := query[item](ctx, tx, `
		SELECT c.id::text, p.id::text, p.name, coalesce(r.name, ''), c.nights
		FROM cases c JOIN properties p ON p.id = c.property_id LEFT JOIN rooms r ON r.id = c.room_id WHERE c.id = ANY($1)`, ids)
	items := map[string]item{}
	for _, it := range found {
		items[it.ID] = it
	}
	return items, err
}

// newsTabs is where a message about several cases leads, if not to the agent's own.
var newsTabs = map[rescue.NewsKind]rescue.QueueTab{
	rescue.NewsTakenAway: rescue.OpenTab, rescue.NewsReturned: rescue.UnownedTab, rescue.NewsOverdue: rescue.OverdueTab,
}

// newsMessage quotes no note, since notes name guests.
func (s *Service) newsMessage(p locale.Printer, news []rescue.News, items map[string]item) message {
	kind := news[0].Kind
	entries := make([]entry, len(news))
	for i, n := range news {
		entries[i] = entry{items[n.Case.String()], p.T("news."+string(kind)+".text", "Name", n.ActorName)}
	}
	page := "/rescues/" + news[0].Case.String()
	if len(news) > 1 {
		page = "/rescues?show=" + string(cmp.Or(newsTabs[kind], rescue.MineTab))
	}
	m := compose(p, "case."+string(kind), p.T("news."+string(kind)+".title"), entries, s.PublicURL+page)
	m.Urgent = kind != rescue.NewsNoted && kind != rescue.NewsAccepted
	return m
}
