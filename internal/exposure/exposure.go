// Package exposure follows the window between a sale and the moment at which
// every site has heard of it. It shows who is still selling a stay's nights, alerts
// the host when that is pressing, and says which rooms are worth polling often.
//
// A site that has fetched or acknowledged a closure counts as having it. That is
// no proof that it has applied it.
package exposure

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Service works out exposure. It keeps no state outside the database.
type Service struct {
	Pool    *pgxpool.Pool
	Feeds   *feed.Service
	Drivers channels.Registry
}

// State is where a site stands with a stay.
type State string

// The states.
const (
	Selling   State = "selling"    // It has not heard.
	Told      State = "told"       // It has fetched or acknowledged the change, or its task is ticked.
	Seller    State = "seller"     // It sold the stay.
	UnitsLeft State = "units_left" // The room is not full, so its feed has nothing to say.
	Unknown   State = "unknown"    // A partner with no callback, which reads when it likes.
)

// Remedy is the one thing that a host can do about a site that is selling.
type Remedy string

// The remedies.
const (
	Refresh     Remedy = "refresh"       // Have the site fetch now.
	AddLink     Remedy = "add_link"      // It has never fetched our present link.
	DoTask      Remedy = "task"          // Close the nights, and tick the task.
	CloseByHand Remedy = "close_by_hand" // If our push is not acknowledged soon.
)

// Site is one connection's part in a stay's exposure.
type Site struct {
	Connection    channels.Connection
	State         State
	Selling       night.Set
	Remedy        Remedy             // Set if it is selling.
	Since         *time.Time         // When a feed or a manual site was told.
	FetchSchedule feed.FetchSchedule // Zero unless it fetches a feed.
}

// Exposure is where the sites that reach a stay's beds stand with it.
type Exposure struct {
	Stay     master.Stay
	Now      time.Time
	Sites    []Site // Those that are selling come first.
	Pressing bool   // A night that is still on sale is near, or in a festival.
}

// Exposed reports whether any site is still selling the stay's nights.
func (e Exposure) Exposed() bool { return len(e.Sites) > 0 && e.Sites[0].State == Selling }

// Of returns a stay's exposure as of the last commit. Only a confirmed stay with
// nights to come has any sites.
func (s *Service) Of(ctx context.Context, q master.Querier, stay master.Stay) (Exposure, error) {
	return s.surveyor(q).of(ctx, stay)
}

func (s surveyor) of(ctx context.Context, stay master.Stay) (Exposure, error) {
	e := Exposure{Stay: stay}
	if stay.State != master.Confirmed {
		return e, nil
	}
	sv, err := s.survey(ctx, stay.Property, stay.Room, stay.Nights)
	if refusal.CodeOf(err) == refusal.NotFound { // The stay is over, and its room deleted.
		return e, nil
	}
	if err != nil || sv.nights.Empty() {
		return e, err
	}
	e.Now = sv.view.Now
	var selling, others []Site
	for _, c := range sv.connections {
		site, err := sv.site(ctx, c, []master.Stay{stay})
		if err != nil {
			return e, err
		}
		if site.State == Told && !c.Room.IsZero() {
			if site.Since, err = feed.GivenSince(ctx, s.q, c.ID, site.due); err != nil {
				return e, err
			}
		}
		if site.State == Selling {
			selling, e.Pressing = append(selling, site.Site), e.Pressing || site.Selling.Overlaps(sv.pressing)
		} else {
			others = append(others, site.Site)
		}
	}
	e.Sites = slices.Concat(selling, others)
	return e, nil
}

// exposedStays is the guests in a scope, passed as $1 and $2, whose nights are on sale.
const exposedStays = `
	FROM (SELECT room_id, property_id, range_agg(nights) AS nights FROM exposures GROUP BY room_id, property_id) e
	JOIN properties p ON p.id = e.property_id
	JOIN stays s ON s.room_id = e.room_id AND s.state = 'confirmed' AND upper(s.nights) > lower(e.nights) AND s.nights && e.nights
	WHERE s.kind <> 'block' AND NOT EXISTS (SELECT FROM stays m WHERE m.id = s.merged_into AND m.state = 'confirmed')
		AND ($1::uuid IS NULL OR p.account_id = $1) AND ($2::uuid IS NULL OR p.id = $2)`

// Count returns how many stays were exposed when [Service.Watch] last ran. The
// zero scope is the whole installation.
func Count(ctx context.Context, q master.Querier, scope master.Scope) (int, error) {
	var n int
	err := q.QueryRow(ctx, `SELECT count(*) `+exposedStays, pgx.QueryExecModeCacheDescribe, scope.Account, scope.Property).Scan(&n)
	return n, err
}

// List returns the stays that [Count] counts, earliest arrival first, each as it stands now.
func (s *Service) List(ctx context.Context, q master.Querier, scope master.Scope, page master.Page[master.Stay]) ([]Exposure, error) {
	rows, _ := q.Query(ctx, `SELECT s.id `+exposedStays+`
		AND ($3::uuid IS NULL OR (s.check_in, s.id) > (SELECT check_in, id FROM stays WHERE id = $3)) ORDER BY s.check_in, s.id LIMIT nullif($4, 0)`,
		pgx.QueryExecModeCacheDescribe, scope.Account, scope.Property, page.After, page.Limit)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[master.StayID])
	if err != nil {
		return nil, err
	}
	all, surveyor := make([]Exposure, len(ids)), s.surveyor(q)
	for i, id := range ids {
		stay, err := master.GetStay(ctx, q, id)
		if err != nil {
			return nil, err
		}
		if all[i], err = surveyor.of(ctx, stay); err != nil {
			return nil, fmt.Errorf("read the exposure of stay %s: %w", id, err)
		}
	}
	return all, nil
}

func remedyFor(c channels.Connection, r feed.FetchSchedule) Remedy {
	switch {
	case c.Kind == manual.Kind:
		return DoTask
	case c.Kind != feed.Kind:
		return CloseByHand
	case r.Last == nil:
		return AddLink
	default:
		return Refresh
	}
}
