package feed

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"nightbook/channels"
	"nightbook/internal/infra/secret"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile"
)

// Options are a feed connection's settings. A nil field is left as it is.
type Options struct {
	// ImportURL is the site's feed, or empty to publish only. Replacing it keeps
	// the connection's stays, which the new feed then confirms or releases.
	ImportURL *string
	// IgnoreBlocks makes what the site labels a block close that site only.
	IgnoreBlocks *bool
	// EndIsLastNight is for feeds that end a stay on its last night, not on check-out.
	EndIsLastNight *bool
	Echoing        *reconcile.Echoing
	Listing        reconcile.ListingOptions
}

// applyTo gives a memory the options that it keeps.
func (o Options) applyTo(m reconcile.Memory) reconcile.Memory {
	if o.Echoing != nil {
		m = m.WithEchoing(*o.Echoing)
	}
	return m.WithOptions(o.Listing)
}

func checkListingOptions(o reconcile.ListingOptions) error {
	if days := o.WindowDays; days != nil && *days != 0 && (*days < reconcile.MinWindowDays || *days > master.HorizonDays) {
		return refusal.BadField("window_days", "connection.bad_window", "Least", reconcile.MinWindowDays, "Most", master.HorizonDays)
	}
	if days := o.NoticeDays; days != nil && (*days < 0 || *days > reconcile.MaxNoticeDays) {
		return refusal.BadField("notice_days", "input.not_between", "Least", 0, "Most", reconcile.MaxNoticeDays)
	}
	return nil
}

// Connect adds a connection to one of the locked property's rooms, from c's room,
// kind, site and name. A link that does not answer yet is accepted; its first poll
// is due at once.
func (s *Service) Connect(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, opts Options) (channels.Connection, error) {
	room, err := e.Room(c.Room)
	if err != nil {
		return c, err
	}
	if err := checkListingOptions(opts.Listing); err != nil {
		return c, err
	}
	var link storedLink
	if opts.ImportURL != nil && *opts.ImportURL != "" {
		if link, err = s.acceptLink(ctx, tx, *opts.ImportURL, room, master.ConnectionID{}); err != nil {
			return c, err
		}
	}
	if c, err = channels.CreateWithRemote(ctx, tx, e.Property(), c, link.host); err != nil {
		return c, err
	}
	memory, err := json.Marshal(opts.applyTo(reconcile.Memory{})) // With no entries yet, there is nothing to decide.
	if err != nil {
		return c, err
	}
	token := secret.NewToken()
	_, err = tx.Exec(ctx, `
		INSERT INTO feeds (connection_id, property_id, ignore_blocks, end_is_last_night, token, token_hash, import_url, import_fingerprint, memory)
		VALUES ($1, $2, coalesce($3, false), coalesce($4, false), $5, $6, $7, $8, $9)`,
		c.ID, c.Property, opts.IgnoreBlocks, opts.EndIsLastNight, s.Vault.Seal([]byte(token)), secret.HashToken(token), link.sealed, link.fingerprint, memory)
	if err != nil {
		return c, orLinkInUse(err)
	}
	return c, e.Record(ctx, master.HistoryLine{Action: master.ActionConnectionAdded, Room: c.Room, Detail: refusal.Verbatim(c.Site)})
}

// Configure changes a feed connection's settings.
func (s *Service) Configure(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, opts Options) error {
	if opts == (Options{}) {
		return nil
	}
	if err := s.configure(ctx, tx, e, c, opts); err != nil {
		return err
	}
	return e.Record(ctx, master.HistoryLine{Action: master.ActionConnectionChanged, Room: c.Room, Detail: refusal.Verbatim(c.Site)})
}

func (s *Service) configure(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, opts Options) error {
	if err := checkListingOptions(opts.Listing); err != nil {
		return err
	}
	if opts.ImportURL != nil {
		if err := s.setLink(ctx, tx, e, c, *opts.ImportURL); err != nil {
			return err
		}
	}
	if err := channels.PollBy(ctx, tx, c.ID, e.Now()); err != nil {
		return err
	}
	if _, err := lockState(ctx, tx, c.ID); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `
		UPDATE feeds SET ignore_blocks = coalesce($2, ignore_blocks), end_is_last_night = coalesce($3, end_is_last_night),
			settled_version = NULL
		WHERE connection_id = $1`, c.ID, opts.IgnoreBlocks, opts.EndIsLastNight)
	if err != nil {
		return err
	}
	return s.redecide(ctx, tx, e, c, func(m reconcile.Memory, l reconcile.Listing, cal reconcile.Calendar) (reconcile.Plan, error) {
		if opts.ImportURL != nil {
			m = m.Relinked(cal.Now)
		}
		return opts.applyTo(m).Refresh(l, cal), nil
	})
}

// storedLink is a site's link as the database keeps it. The zero value is none.
type storedLink struct {
	sealed, fingerprint []byte
	host                string
}

// acceptLink checks a pasted link for one of a room's connections, or for a new one.
func (s *Service) acceptLink(ctx context.Context, tx pgx.Tx, pasted string, room master.Room, id master.ConnectionID) (storedLink, error) {
	link, err := ParseLink(pasted)
	if err != nil {
		return storedLink{}, err
	}
	if err := s.checkLink(ctx, tx, link, room, id); err != nil {
		return storedLink{}, err
	}
	return storedLink{s.Vault.Seal([]byte(link.text)), s.Vault.Fingerprint([]byte(link.Identity())), link.host()}, nil
}

func (s *Service) setLink(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, pasted string) error {
	var link storedLink
	if pasted != "" {
		room, err := e.Room(c.Room)
		if err != nil {
			return err
		}
		if link, err = s.acceptLink(ctx, tx, pasted, room, c.ID); err != nil {
			return err
		}
	} else if err := s.checkNothingHeld(ctx, tx, e, c); err != nil {
		return err
	}
	if err := channels.SetRemote(ctx, tx, c.ID, link.host); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `
		UPDATE feeds SET import_url = $2, import_fingerprint = $3, etag = '', last_modified = '', body = NULL, warnings = '{}'
		WHERE connection_id = $1`, c.ID, link.sealed, link.fingerprint)
	return orLinkInUse(err)
}

// orLinkInUse explains the failure of a link that another transaction has just taken.
func orLinkInUse(err error) error {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.ConstraintName == "one_connection_per_link" {
		return errLinkInUse
	}
	return err
}

// checkNothingHeld refuses to stop reading a site whose closures nothing else
// could then end.
func (s *Service) checkNothingHeld(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection) error {
	st, err := lockState(ctx, tx, c.ID)
	if err != nil {
		return err
	}
	status := st.memory.Status(e.Property().Today(e.Now()))
	if held := status.Held.Minus(status.SiteOnly).Union(status.Echoes); !held.Empty() {
		refused := refusal.New(refusal.HasStays, "feed_link.still_closes_nights")
		refused.Nights = held
		return refused.At("import_url")
	}
	return nil
}

// Refresh works out the connection's claims again, after its room has changed.
func (s *Service) Refresh(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection) error {
	return s.configure(ctx, tx, e, c, Options{})
}

// Rotate gives the connection a new feed link. The old one stops working at once.
func (s *Service) Rotate(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection) error {
	token := secret.NewToken()
	_, err := tx.Exec(ctx, `UPDATE feeds SET token = $2, token_hash = $3, fetch_times = '{}' WHERE connection_id = $1`,
		c.ID, s.Vault.Seal([]byte(token)), secret.HashToken(token))
	if err != nil {
		return err
	}
	return e.Record(ctx, master.HistoryLine{Action: master.ActionConnectionRotated, Room: c.Room, Detail: refusal.Verbatim(c.Site)})
}
