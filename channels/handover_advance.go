package channels

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// AlertHandoverStuck says that allotted nights are on sale nowhere, because this
// connection has not been seen to stop selling them.
const AlertHandoverStuck master.AlertKind = "handover_stuck"

// stuckReminder is how long a dismissed [AlertHandoverStuck] stays closed.
const stuckReminder = 6 * time.Hour

// Handovers returns the handovers of some of a property's allotments.
func (r Registry) Handovers(ctx context.Context, q master.Querier, f master.AllotmentFilter, page master.Page[master.Allotment]) ([]Handover, error) {
	allotments, err := master.Allotments(ctx, q, f, page)
	if err != nil || len(allotments) == 0 {
		return nil, err
	}
	routes, err := r.Routes(ctx, q, f.Property)
	if err != nil {
		return nil, err
	}
	now, err := master.Now(ctx, q)
	if err != nil {
		return nil, err
	}
	handovers := make([]Handover, len(allotments))
	for i, a := range allotments {
		if handovers[i], err = routes.Handover(ctx, q, a, now); err != nil {
			return nil, fmt.Errorf("handover of allotment %s: %w", a.ID, err)
		}
	}
	return handovers, nil
}

func (r Registry) pendingHandovers(ctx context.Context, q master.Querier, property master.PropertyID) ([]Handover, error) {
	return r.Handovers(ctx, q, master.AllotmentFilter{Scope: master.Scope{Property: property}, Pending: true}, master.Page[master.Allotment]{})
}

// CheckHandovers does for a property's handovers what needs no lock: it asks for the polls
// that they wait on, notes acknowledgements and tells the host what is stuck. It
// reports whether [Registry.CompleteHandovers] has nights to open.
func (r Registry) CheckHandovers(ctx context.Context, tx pgx.Tx, property master.PropertyID) (ready bool, err error) {
	handovers, err := r.pendingHandovers(ctx, tx, property)
	if err != nil {
		return false, err
	}
	for _, h := range handovers {
		ready = ready || !h.ready().Empty()
		for _, holdup := range h.Holdups {
			health := holdup.Connection.Health
			switch {
			case holdup.Step == AwaitBookings:
				err = noteAck(ctx, tx, h.ID, holdup.Connection)
			case holdup.Step == AwaitRead && health.NextPoll != nil && health.NextPoll.After(holdup.Due) &&
				(health.LastSuccess == nil || health.LastSuccess.Before(holdup.Due)):
				err = PollBy(ctx, tx, holdup.Connection.ID, holdup.Due)
			}
			if err != nil {
				return false, err
			}
		}
	}
	return ready, alertStuck(ctx, tx, property, handovers)
}

// CompleteHandovers opens the locked property's pending nights that every other seller has
// stopped selling.
func (r Registry) CompleteHandovers(ctx context.Context, tx pgx.Tx, e *master.Editor) error {
	property := e.Property().ID
	for _, d := range DriversAs[HandoverPreparer](r) {
		if err := d.PrepareHandover(ctx, tx, property); err != nil {
			return err
		}
	}
	handovers, err := r.pendingHandovers(ctx, tx, property)
	if err != nil {
		return err
	}
	for _, h := range handovers {
		if err := e.CompleteHandover(ctx, h.Allotment, h.ready(), false); err != nil {
			return err
		}
	}
	return alertStuck(ctx, tx, property, handovers)
}

// alertStuck keeps one alert open for each site that holds up a handover. One that
// has been closed returns with a newer allotment, or as a reminder.
func alertStuck(ctx context.Context, tx pgx.Tx, property master.PropertyID, handovers []Handover) error {
	stuck, newest := map[string]master.Alert{}, map[string]time.Time{}
	for _, h := range handovers {
		for _, holdup := range h.Holdups {
			if site := holdup.Connection.Site; holdup.Stuck {
				stuck[site] = master.Alert{
					Property: property, Kind: AlertHandoverStuck, Seller: master.Seller{Site: site}, Subject: site,
					Nights: stuck[site].Nights.Union(holdup.Nights),
				}
				newest[site] = h.Created // They come oldest first.
			}
		}
	}
	open, err := master.Alerts(ctx, tx, master.Scope{Property: property}, false, master.Page[master.Alert]{})
	if err != nil {
		return err
	}
	for _, alert := range open {
		if _, still := stuck[alert.Subject]; alert.Kind == AlertHandoverStuck && !still {
			if err := master.ClearAlert(ctx, tx, alert); err != nil {
				return err
			}
		}
	}
	for site, alert := range stuck {
		quiet, err := master.AlertClosedWithin(ctx, tx, alert, newest[site], stuckReminder)
		if err != nil {
			return err
		}
		if quiet {
			continue
		}
		if err := master.RaiseAlert(ctx, tx, alert); err != nil {
			return err
		}
	}
	return nil
}
