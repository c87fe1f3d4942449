package master_test

import (
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/internal/testkit/pgtest"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// today is a Monday. Tests name nights by their distance from it.
var today = night.Date(2027, 3, 1)

var holdTerms = master.HoldTerms{For: 10 * time.Minute, PerShopper: 2}

func days(from, to int) night.Range { return night.Range{From: today.Add(from), To: today.Add(to)} }

func set(from, to int) night.Set { return night.SetOf(days(from, to)) }

// house is a property in a database of its own, at one in the afternoon.
type house struct {
	*pgtest.DB

	t  *testing.T
	id master.PropertyID
}

func newHouse(t *testing.T) *house {
	t.Parallel()
	db := pgtest.New(t)
	db.SetNow(t, time.Date(2027, 3, 1, 7, 30, 0, 0, time.UTC))
	return (&house{DB: db, t: t}).neighbour(master.PropertyDetails{Name: "Deodar House", Town: "Mussoorie"})
}

func (h *house) neighbour(d master.PropertyDetails) *house {
	d.Timezone, d.Currency = "Asia/Kolkata", "INR"
	other := &house{DB: h.DB, t: h.t}
	h.ok(pgx.BeginFunc(h.t.Context(), h.Pool, func(tx pgx.Tx) error {
		account, err := master.DefaultAccount(h.t.Context(), tx)
		h.ok(err)
		p, err := master.CreateProperty(h.t.Context(), tx, account.ID, d)
		other.id = p.ID
		return err
	}))
	return other
}

func (h *house) ok(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *house) refused(err error, code refusal.Code) refusal.Error {
	h.t.Helper()
	refused, ok := errors.AsType[*refusal.Error](err)
	if !ok || refused.Code != code {
		h.t.Fatalf("got %v, want a %s refusal", err, code)
	}
	return *refused
}

func editOn[T any](h *house, pool *pgxpool.Pool, f func(*master.Editor) (T, error)) (result T, err error) {
	err = pgx.BeginFunc(h.t.Context(), pool, func(tx pgx.Tx) error {
		e, err := master.Lock(h.t.Context(), tx, h.id, "test")
		if err == nil {
			result, err = f(e)
		}
		return err
	})
	return result, err
}

func edit[T any](h *house, f func(*master.Editor) (T, error)) (T, error) { return editOn(h, h.Pool, f) }

func (h *house) do(f func(*master.Editor) error) error {
	_, err := edit(h, func(e *master.Editor) (struct{}, error) { return struct{}{}, f(e) })
	return err
}

func details(units int, contains ...master.RoomID) master.RoomDetails {
	return master.RoomDetails{Name: "Room", Price: 1000, MinStay: 1, Sleeps: 2, Units: units, Grade: 3, Contains: contains}
}

func (h *house) room(units int, contains ...master.RoomID) master.RoomID {
	h.t.Helper()
	r, err := edit(h, func(e *master.Editor) (master.Room, error) {
		return e.AddRoom(h.t.Context(), details(units, contains...))
	})
	h.ok(err)
	return r.ID
}

func claim(room master.RoomID, from, to int) master.Claim {
	return master.Claim{Room: room, Dates: days(from, to), Units: 1}
}

func (h *house) tryBook(c master.Claim) (master.Stay, error) {
	return edit(h, func(e *master.Editor) (master.Stay, error) { return e.Book(h.t.Context(), c) })
}

func (h *house) book(room master.RoomID, from, to int) master.Stay {
	h.t.Helper()
	s, err := h.tryBook(claim(room, from, to))
	h.ok(err)
	return s
}

func (h *house) tryHold(c master.Claim) (master.Stay, error) {
	return edit(h, func(e *master.Editor) (master.Stay, error) { return e.Hold(h.t.Context(), c, holdTerms) })
}

func (h *house) hold(room master.RoomID, from, to int) master.Stay {
	h.t.Helper()
	s, err := h.tryHold(claim(room, from, to))
	h.ok(err)
	return s
}

func (h *house) confirm(id master.StayID) (master.Stay, error) {
	return edit(h, func(e *master.Editor) (master.Stay, error) {
		return e.Confirm(h.t.Context(), id, master.Confirmation{})
	})
}

func (h *house) cancel(id master.StayID) error {
	_, err := edit(h, func(e *master.Editor) (master.Stay, error) { return e.Cancel(h.t.Context(), id) })
	return err
}

func (h *house) move(id master.StayID, room master.RoomID, from, to int) (master.Stay, error) {
	return edit(h, func(e *master.Editor) (master.Stay, error) {
		return e.Move(h.t.Context(), id, master.Move{Room: room, Dates: days(from, to)})
	})
}

func (h *house) editNights(room master.RoomID, change master.NightsEdit) {
	h.t.Helper()
	_, err := edit(h, func(e *master.Editor) (night.Set, error) { return e.EditNights(h.t.Context(), room, change) })
	h.ok(err)
}

func newSeller(site string) master.Seller {
	return master.Seller{ID: master.NewID[master.Connection](), Site: site}
}

func sale(ref string, room master.RoomID, kind master.Kind, from, to int) master.Sale {
	opens := ground.Findings{ground.Absent: set(0, 1000).Minus(set(from, to))}
	return master.Sale{Ref: ref, Room: room, Kind: kind, Dates: days(from, to), Nights: set(from, to), Opens: opens, Units: 1}
}

// sell imports a sale and returns its stay.
func (h *house) sell(seller master.Seller, s master.Sale) master.Stay {
	h.t.Helper()
	h.ok(h.do(func(e *master.Editor) error { return e.RecordSales(h.t.Context(), seller, []master.Sale{s}, nil) }))
	stays, err := master.Stays(h.t.Context(), h.Pool, master.StayFilter{Connection: seller.ID, Merged: true}, master.Page[master.Stay]{})
	h.ok(err)
	for _, stay := range stays {
		if stay.SellerRef == s.Ref {
			return stay
		}
	}
	h.t.Fatalf("sale %s made no stay", s.Ref)
	return master.Stay{}
}

func (h *house) withdraw(seller master.Seller, ref string) {
	h.t.Helper()
	h.ok(h.do(func(e *master.Editor) error {
		return e.RecordSales(h.t.Context(), seller, nil, []master.Withdrawal{{Ref: ref, From: e.Property().Today(e.Now()), Rule: ground.Absent}})
	}))
}

func (h *house) stay(id master.StayID) master.Stay {
	h.t.Helper()
	s, err := master.GetStay(h.t.Context(), h.Pool, id)
	h.ok(err)
	return s
}

func (h *house) view(room master.RoomID, from, to int) *master.View {
	h.t.Helper()
	v, err := master.ReadView(h.t.Context(), h.Pool, h.id, room, set(from, to))
	h.ok(err)
	return v
}

// wantFree checks the units available on each night, beginning with from.
func (h *house) wantFree(room master.RoomID, from int, want ...int) {
	h.t.Helper()
	for i, state := range h.view(room, from, from+len(want)).Nights() {
		if state.Available != want[i] {
			h.t.Fatalf("night %d has %d available, want %d", from+i, state.Available, want[i])
		}
	}
}

func (h *house) wantCases(n int) []master.Case {
	h.t.Helper()
	open, err := master.Cases(h.t.Context(), h.Pool, master.CaseFilter{Scope: master.Scope{Property: h.id}, Open: true}, master.Page[master.Case]{})
	h.ok(err)
	if len(open) != n {
		h.t.Fatalf("%d cases are open, want %d: %+v", len(open), n, open)
	}
	return open
}
