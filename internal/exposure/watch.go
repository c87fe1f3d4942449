package exposure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// The alerts that this package raises, one for each connection and sold room. A
// manual site has none, since its task is chased.
const (
	AlertUnfetched master.AlertKind = "sale_unfetched"
	AlertUnsent    master.AlertKind = "sale_unsent"
)

const (
	// pushPatience is how long a partner may sell pressing nights before the host is told.
	pushPatience = time.Minute
	// watchBatch bounds one run, so that a large import holds up no later sale for long.
	watchBatch = 500
)

// noteSales moves each property's cursor on, and queues the sales that it passed. Any
// other change to a stay may end an exposure.
const noteSales = `
	WITH behind AS (
		SELECT p.id, p.version, coalesce(c.version, 0) AS seen FROM properties p LEFT JOIN sale_cursors c ON c.property_id = p.id
		WHERE p.version > coalesce(c.version, 0)
	), moved AS (
		INSERT INTO sale_cursors (property_id, version) SELECT id, version FROM behind ON CONFLICT (property_id) DO UPDATE SET version = excluded.version
	), lines AS (
		SELECT h.* FROM behind p JOIN history h ON h.property_id = p.id AND h.stay_id IS NOT NULL AND h.version > p.seen AND h.version <= p.version
	), outdated AS (
		UPDATE exposures SET until = '-infinity' WHERE room_id IN (SELECT room_id FROM lines))
	INSERT INTO sold_rooms AS r (room_id, property_id, sold_at, unexamined)
	SELECT h.room_id, h.property_id, max(h.at), range_agg(h.nights) FROM lines h JOIN stays s ON s.id = h.stay_id
	WHERE h.action IN ('booked', 'sold', 'moved', 'reclassified', 'reinstated') AND s.kind <> 'block' GROUP BY h.room_id, h.property_id
	ON CONFLICT (room_id) DO UPDATE SET sold_at = excluded.sold_at, unexamined = r.unexamined + excluded.unexamined`

// soldRoom is a room whose exposure may have changed.
type soldRoom struct {
	ID       master.RoomID
	Property master.PropertyID
	Nights   night.Set // Newly sold.
}

// record is a row of exposures.
type record struct {
	Connection      master.ConnectionID
	Nights, Alerted night.Set
	Since           *time.Time
	Heard           int64 // As of now, not as stored.
}

// Watch brings the stored exposure up to date, with its alerts and the pace of its
// rooms. It looks only at rooms that have sold, or whose sites have heard something.
// Two must not run at once.
func (s *Service) Watch(ctx context.Context) error {
	if _, err := s.Pool.Exec(ctx, noteSales); err != nil {
		return err
	}
	// A partner that has caught up and is still selling has refused the nights, and may yet take them.
	// The offset keeps the planner from reading every feed.
	rows, _ := s.Pool.Query(ctx, `
		SELECT room_id, property_id, unexamined FROM sold_rooms WHERE NOT isempty(unexamined) OR room_id IN (
			SELECT room_id FROM exposures e LEFT JOIN LATERAL (SELECT * FROM hearing WHERE connection_id = e.connection_id OFFSET 0) h ON true
			WHERE e.until <= nightbook_now() OR e.heard IS DISTINCT FROM h.heard OR h.caught_up)
		ORDER BY sold_at DESC LIMIT $1`, watchBatch)
	rooms, err := pgx.CollectRows(rows, pgx.RowToStructByPos[soldRoom])
	surveyor := s.surveyor(s.Pool)
	var sold []master.PropertyID
	for _, room := range rooms {
		if failed := surveyor.examine(ctx, room); failed != nil {
			err = errors.Join(err, fmt.Errorf("examine room %s: %w", room.ID, failed))
		}
		if !room.Nights.Empty() && !slices.Contains(sold, room.Property) {
			sold = append(sold, room.Property)
		}
	}
	if len(sold) > 0 {
		_, paceErr := s.setPace(ctx, sold) // SetPaces comes back to any that it skips.
		err = errors.Join(err, paceErr)
	}
	return err
}

func (s surveyor) examine(ctx context.Context, room soldRoom) error {
	// What the sites have heard is read first, so that a fetch made meanwhile is not missed.
	rows, _ := s.Pool.Query(ctx, `
		SELECT c.id, coalesce(e.nights, '{}'), coalesce(e.alerted, '{}'), e.since,
			coalesce((SELECT heard FROM hearing WHERE connection_id = c.id), 0)
		FROM connections c LEFT JOIN exposures e ON e.connection_id = c.id AND e.room_id = $2
		WHERE c.property_id = $1 AND (c.room_id IS NULL OR e.room_id IS NOT NULL OR c.room_id IN (
			SELECT id FROM rooms WHERE property_id = $1 AND parts && (SELECT parts FROM rooms WHERE id = $2)))`, room.Property, room.ID)
	records, err := pgx.CollectRows(rows, pgx.RowToStructByPos[record])
	if err != nil {
		return err
	}
	nights := room.Nights
	for _, r := range records {
		nights = nights.Union(r.Nights)
	}
	sv, selling, err := s.sitesSelling(ctx, room, nights)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		for _, r := range records {
			if site, ok := selling[r.Connection]; ok {
				err = storeExposure(ctx, tx, sv, site, r)
			} else if r.Since != nil {
				err = deleteExposure(ctx, tx, room, r)
			}
			if err != nil {
				return err
			}
		}
		_, err := tx.Exec(ctx, `UPDATE sold_rooms SET unexamined = unexamined - $2, grace_until = nightbook_now() + $3::interval WHERE room_id = $1`,
			room.ID, room.Nights, s.Feeds.Settings.EchoGrace)
		return err
	})
}

// sitesSelling returns the sites that are still selling some nights of a room's guests. A deleted room has none.
func (s surveyor) sitesSelling(ctx context.Context, room soldRoom, nights night.Set) (*survey, map[master.ConnectionID]Site, error) {
	sv, err := s.survey(ctx, room.Property, room.ID, nights)
	if err != nil {
		if _, missing := master.GetRoom(ctx, s.q, room.ID); refusal.CodeOf(missing) == refusal.NotFound {
			return nil, nil, nil
		}
		return nil, nil, err
	}
	selling := map[master.ConnectionID]Site{}
	guests := slices.DeleteFunc(sv.view.Stays(), func(stay master.Stay) bool {
		return stay.Room != sv.view.Room.ID || stay.State != master.Confirmed || stay.Kind == master.Block
	})
	for _, c := range sv.connections {
		st, err := sv.site(ctx, c, guests)
		if err != nil {
			return nil, nil, err
		}
		if st.State == Selling {
			selling[c.ID] = st.Site
		}
	}
	return sv, selling, nil
}

// storeExposure stores what a site is selling, and alerts the host to each pressing night once.
func storeExposure(ctx context.Context, tx pgx.Tx, sv *survey, site Site, old record) error {
	c, room := site.Connection, sv.view.Room.ID
	since, until := sv.view.Now, night.NextMidnightOrNoon(sv.view.Now, sv.view.Property.Zone)
	if old.Nights.Overlaps(site.Selling) {
		since = *old.Since
	}
	alert := c.Alert(AlertUnfetched, room.String(), refusal.Message{})
	alert.Room = c.Room
	switch due := since.Add(pushPatience); {
	case site.FetchSchedule.Replaced:
		alert.Detail, alert.Nights = channels.LinkReplaced, site.Selling.Intersect(sv.pressing)
	case site.Remedy == Refresh:
		alert.Nights = site.Selling.Intersect(sv.pressing)
	case site.Remedy == CloseByHand && due.After(sv.view.Now):
		alert.Kind, until = AlertUnsent, due
	case site.Remedy == CloseByHand:
		alert.Kind, alert.Room, alert.Nights = AlertUnsent, room, site.Selling.Intersect(sv.pressing)
	}
	if !old.Alerted.Empty() && !alert.Nights.Overlaps(old.Alerted) { // That one is over, so anything left is news.
		if err := master.ClearAlert(ctx, tx, alert); err != nil {
			return err
		}
	}
	tell := master.NarrowAlert
	if !alert.Nights.Minus(old.Alerted).Empty() {
		tell = master.RaiseAlert
	}
	if !alert.Nights.Equal(old.Alerted) {
		if err := tell(ctx, tx, alert); err != nil {
			return err
		}
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO exposures (room_id, connection_id, property_id, nights, alerted, since, until, heard) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (room_id, connection_id) DO UPDATE SET (nights, alerted, since, until, heard) = ($4, $5, $6, $7, $8)`,
		room, c.ID, c.Property, site.Selling, alert.Nights, since, until, old.Heard)
	return err
}

func deleteExposure(ctx context.Context, tx pgx.Tx, room soldRoom, old record) error {
	for _, kind := range []master.AlertKind{AlertUnfetched, AlertUnsent} {
		err := master.ClearAlert(ctx, tx, master.Alert{Kind: kind, Seller: master.Seller{ID: old.Connection}, Subject: room.ID.String()})
		if err != nil {
			return err
		}
	}
	_, err := tx.Exec(ctx, `DELETE FROM exposures WHERE room_id = $1 AND connection_id = $2`, room.ID, old.Connection)
	return err
}
