package app

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/partner"
	"nightbook/internal/account"
	"nightbook/master"
)

// connectPusher creates a property's connection with its rules, under the lock.
func (a *App) connectPusher(ctx context.Context, who account.Token, property master.PropertyID, rules *channels.Rules,
	create func(context.Context, pgx.Tx, *master.Editor) (channels.Connection, error),
) (Connection, error) {
	return edit(ctx, a, who.Actor(), property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (Connection, error) {
		c, err := create(ctx, tx, e)
		if err != nil {
			return Connection{}, err
		}
		if rules != nil {
			if err := channels.SetRules(ctx, tx, e, c, *rules); err != nil {
				return Connection{}, err
			}
		}
		if err := a.restartHandoversFor(ctx, tx, e, c.ID); err != nil {
			return Connection{}, err
		}
		return a.current(ctx, tx, who, c.ID)
	})
}

// ConnectPartner connects a property to a partner that speaks our own API.
func (a *App) ConnectPartner(ctx context.Context, who account.Token, property master.PropertyID, site string, s ConnectionSettings) (Connection, error) {
	if _, err := a.property(ctx, who, mayManage, property); err != nil {
		return Connection{}, err
	}
	if err := s.check(a.drivers, partner.Kind); err != nil {
		return Connection{}, err
	}
	var token, secret string
	c, err := a.connectPusher(ctx, who, property, s.Rules, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (c channels.Connection, err error) {
		if c, secret, err = a.partners.Connect(ctx, tx, e, site, orEmpty(s.Name), orEmpty(s.Callback)); err != nil {
			return c, err
		}
		token, err = issuePartnerToken(ctx, tx, who, c)
		return c, err
	})
	c.Token, c.Secret = token, secret
	return c, err
}

func orEmpty(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

var errStale = errors.New("the message is stale")

// fromPartner applies a partner's message. If f finds it stale nothing is
// written, not even a new version.
func (a *App) fromPartner(ctx context.Context, who account.Token, id master.ConnectionID,
	f func(context.Context, pgx.Tx, *master.Editor, channels.Connection) (applied bool, err error),
) error {
	c, err := a.connection(ctx, who, mayPush, id, partner.Kind)
	if err != nil {
		return err
	}
	_, err = edit(ctx, a, who.Actor(), c.Property, func(ctx context.Context, tx pgx.Tx, e *master.Editor) (bool, error) {
		// It may have been deleted while we waited for the lock.
		if _, err := channels.Get(ctx, tx, id); err != nil {
			return false, err
		}
		applied, err := f(ctx, tx, e, c)
		if err != nil || applied {
			return applied, err
		}
		return false, errStale
	})
	if errors.Is(err, errStale) {
		return nil
	}
	return err
}

// PutPartnerBooking takes in a partner's booking, and reports whether it was newer than all before it.
func (a *App) PutPartnerBooking(ctx context.Context, who account.Token, id master.ConnectionID, b partner.Booking) (applied bool, err error) {
	err = a.fromPartner(ctx, who, id, func(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection) (_ bool, err error) {
		applied, err = partner.PutBooking(ctx, tx, e, c, b)
		return applied, err
	})
	return applied, err
}

// PutPartnerAvailability takes in a partner's capacity, prices and restrictions.
func (a *App) PutPartnerAvailability(ctx context.Context, who account.Token, id master.ConnectionID,
	updates []partner.Update,
) (tally partner.Tally, err error) {
	err = a.fromPartner(ctx, who, id, func(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection) (_ bool, err error) {
		tally, err = partner.PutAvailability(ctx, tx, e, c, updates)
		return tally.Applied > 0, err
	})
	return tally, err
}

// State is all that a partner needs to catch up.
type State struct {
	channels.Snapshot

	Rooms []master.Room
	// Stays are the coming bookings made here or by this partner, from just after the snapshot.
	Stays []master.Stay
	// Shared is empty unless the partner is trusted with guests.
	Shared map[master.StayID]partner.Shared
}

// FullState returns the calendar as a connection is offered it.
func (a *App) FullState(ctx context.Context, who account.Token, id master.ConnectionID) (State, error) {
	c, err := a.connection(ctx, who, mayPush, id, channels.KindsOf[channels.Pusher](a.drivers)...)
	if err != nil {
		return State{}, err
	}
	if who.Role == account.Partner { // It would sell from this as it would from a push.
		if err := a.refuseIfPaused(ctx); err != nil {
			return State{}, err
		}
	}
	var s State
	if s.Snapshot, err = channels.FullState(ctx, a.pool, c, c.Property); err != nil {
		return s, err
	}
	if s.Rooms, err = master.Rooms(ctx, a.pool, c.Property, master.Page[master.Room]{}); err != nil {
		return s, err
	}
	if s.Stays, err = partner.ComingBookings(ctx, a.pool, c, s.Property, s.Today); err != nil {
		return s, err
	}
	if trusted, err := channels.SharesGuests(ctx, a.pool, id); err != nil || !trusted {
		return s, err
	}
	s.Shared, err = partner.Share(ctx, a.pool, s.Stays)
	return s, err
}

// Resend resumes pushing and sends the connection its whole calendar.
func (a *App) Resend(ctx context.Context, who account.Token, id master.ConnectionID) (Connection, error) {
	return a.editConnection(ctx, who, mayPush, id, func(ctx context.Context, tx pgx.Tx, _ *master.Editor, c channels.Connection) error {
		return a.resend(ctx, tx, c)
	}, channels.KindsOf[channels.Pusher](a.drivers)...)
}

func (a *App) resend(ctx context.Context, tx pgx.Tx, c channels.Connection) error {
	if err := channels.PollNow(ctx, tx, c.ID); err != nil {
		return err
	}
	if err := channels.Resume(ctx, tx, c); err != nil {
		return err
	}
	pusher, _ := channels.DriverAs[channels.Pusher](a.drivers, c.Kind)
	return channels.Resend(ctx, tx, c.ID, pusher.CalendarStreams()...)
}
