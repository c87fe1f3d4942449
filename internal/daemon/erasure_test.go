package daemon_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/testkit/apitest"
	"nightbook/master"
)

// tablesWith returns the tables in which any row has the text.
func tablesWith(t *testing.T, d *apitest.Daemon, text string) []string {
	t.Helper()
	rows, _ := d.Pool.Query(t.Context(), `
		SELECT table_name::text FROM information_schema.tables WHERE table_schema = current_schema AND table_type = 'BASE TABLE'
			AND query_to_xml(format('SELECT 1 AS found FROM %I t WHERE strpos(t::text, %L) > 0', table_name, $1::text), true, true, '')::text LIKE '%found%'
		ORDER BY 1`, text)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		t.Fatal(err)
	}
	return tables
}

func TestNoTableNamesAGuestAfterTheRetentionTime(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property)
	d.Partner(property, nil)
	guest := apitest.Body{"name": "Private", "phone": "Private", "email": "Private@example.com"}
	stay := d.With("Idempotency-Key", "1").Create("/v1/bookings", apitest.Dates(1, 3, apitest.Body{"room": room, "guest": guest, "note": "Private"})).ID()
	d.Create("/v1/stays/"+stay+"/payments", apitest.Body{"amount": 500, "method": "upi", "reference": "Private"})
	d.Create("/v1/stays/"+stay+"/bills", apitest.Body{"buyer": apitest.Body{"name": "Private", "address": "Private"}})
	d.OK("POST /v1/bookings/"+stay+"/cancel", apitest.Body{"by": "guest", "reason": "Private"})
	d.PushDue()
	d.RunJobs()
	if tables := tablesWith(t, d, "Private"); len(tables) != 3 {
		t.Errorf("the guest is in %v, want bills, payments and stays", tables)
	}

	d.Wait(d.Settings.GuestRetention + 5*24*time.Hour)
	d.RunJobs()
	if tables := tablesWith(t, d, "Private"); len(tables) > 0 {
		t.Errorf("the guest is still in %v", tables)
	}
	var replies int // They are encrypted, so the search would miss them.
	if err := d.Pool.QueryRow(t.Context(), `SELECT count(*) FROM idempotency_keys`).Scan(&replies); err != nil || replies > 0 {
		t.Errorf("%d replies are kept (%v)", replies, err)
	}
}

func TestOldHoldsArePrunedThoughOneIsFollowedByAnother(t *testing.T) {
	d, ctx := apitest.Start(t), t.Context()
	var property master.PropertyID
	var first, second master.RoomID
	id := d.Property()
	_ = property.UnmarshalText([]byte(id))
	_ = first.UnmarshalText([]byte(d.Room(id)))
	_ = second.UnmarshalText([]byte(d.Room(id)))
	err := pgx.BeginFunc(ctx, d.Pool, func(tx pgx.Tx) error {
		e, err := master.Lock(ctx, tx, property, "test")
		if err != nil {
			return err
		}
		rooms := []master.GroupRoom{{Room: first, Units: 1, Then: []master.RoomChange{{Room: second, From: apitest.Today.Add(2)}}}}
		holds, err := e.HoldGroup(ctx, master.GroupClaim{Claim: master.Claim{Dates: apitest.Days(1, 30)}, Rooms: rooms}, master.HoldTerms{For: time.Hour})
		if err != nil {
			return err
		}
		_, err = e.Release(ctx, holds[0].ID)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	d.RunJobs()
	for _, step := range []struct{ days, stays int }{{190, 2}, {30, 1}, {1, 0}} {
		d.Wait(time.Duration(step.days) * 24 * time.Hour)
		d.RunJobs()
		var stays int
		if err := d.Pool.QueryRow(ctx, `SELECT count(*) FROM stays`).Scan(&stays); err != nil || stays > step.stays {
			t.Errorf("after %d more days there are %d stays, want at most %d (%v)", step.days, stays, step.stays, err)
		}
	}
}
