package importer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"nightbook/channels/manual"
	"nightbook/master"
	"nightbook/master/night"
)

// accountRooms is what one account has that says which room a listing is.
type accountRooms struct {
	rooms      []*accountRoom            // Those that are here, and those that the files add.
	remembered map[titleKey]listingRooms // Nil if they have all been deleted.
	stays      map[string][]codedStay    // Those with a code that is in the files, by that in capitals.
}

type titleKey struct{ site, title string }

type accountProperty struct {
	name, currency string
	planned        *Property // Nil until a row names it.
}

type accountRoom struct {
	property    *accountProperty
	name, words string
	units       int
}

func (r *accountRoom) choice() Choice {
	if r == noRoom {
		return Choice{Value: NoRoom}
	}
	return Choice{Value: r.property.name + "/" + r.name, Property: r.property.name, Room: r.name}
}

func choicesOf(rooms []*accountRoom) (choices []Choice) {
	seen := map[*accountRoom]bool{}
	for _, r := range rooms {
		if !seen[r] {
			seen[r], choices = true, append(choices, r.choice())
		}
	}
	return choices
}

// codedStay is a confirmed stay that has a reservation's code.
type codedStay struct {
	room    *accountRoom // The one that the site sold, if it is fed.
	source  string
	checkIn night.Night
	fed     bool // A connection reports it by that code.
}

func (a accountRooms) named(name string) []*accountRoom {
	key := NameKey(name)
	return slices.DeleteFunc(slices.Clone(a.rooms), func(r *accountRoom) bool { return NameKey(r.name) != key })
}

func (a accountRooms) inSeveralProperties() bool {
	return slices.ContainsFunc(a.rooms, func(r *accountRoom) bool { return r.property != a.rooms[0].property })
}

// chosen returns the one room that an answer names, or nil.
func (a accountRooms) chosen(answer string) *accountRoom {
	if sameName(answer, NoRoom) {
		return noRoom
	}
	if i := slices.IndexFunc(a.rooms, func(r *accountRoom) bool { return sameName(r.choice().Value, answer) }); i >= 0 {
		return a.rooms[i]
	}
	if named := a.named(answer); len(named) == 1 {
		return named[0]
	}
	return nil
}

// staysOf returns the stays with a reservation's code. Another site may use the same number for another guest.
func (a accountRooms) staysOf(res *reservation) []codedStay {
	return slices.DeleteFunc(slices.Clone(a.stays[strings.ToUpper(res.Reference)]), func(s codedStay) bool {
		return s.source != res.Source && s.checkIn != res.Dates.From
	})
}

// onlyRoomOf returns a stay with a reservation's code, if they are all in one room.
func (a accountRooms) onlyRoomOf(res *reservation) (first codedStay, ok bool) {
	for i, s := range a.staysOf(res) {
		if i > 0 && s.room != first.room {
			return codedStay{}, false
		}
		s.fed = s.fed || first.fed
		first, ok = s, true
	}
	return first, ok
}

// importingAccount returns the account of the rows that name none. It is zero if that has yet to be made.
func importingAccount(ctx context.Context, q master.Querier, given master.AccountID) (id master.AccountID, name string, _ error) {
	err := q.QueryRow(ctx, `SELECT id, name FROM accounts WHERE id = $1 OR $1::uuid IS NULL AND is_default`, given).Scan(&id, &name)
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return id, name, err
}

// loadAccountRooms reads nothing of any account but the plan's.
func (p *Plan) loadAccountRooms(ctx context.Context, q master.Querier) (accountRooms, error) {
	a := accountRooms{remembered: map[titleKey]listingRooms{}, stays: map[string][]codedStay{}}
	account, name, err := importingAccount(ctx, q, p.Account)
	if err != nil {
		return a, err
	}
	byID, err := a.loadRooms(ctx, q, account)
	if err != nil {
		return a, err
	}
	a.addPlanned(p, name)
	slices.SortStableFunc(a.rooms, func(x, y *accountRoom) int {
		return cmp.Or(cmp.Compare(NameKey(x.property.name), NameKey(y.property.name)), cmp.Compare(NameKey(x.name), NameKey(y.name)))
	})
	var codes []string
	for _, res := range p.reservations {
		if res.Reference != "" {
			codes = append(codes, strings.ToUpper(res.Reference))
		}
	}
	return a, errors.Join(a.loadRemembered(ctx, q, account, byID), a.loadStays(ctx, q, account, byID, codes))
}

func (a *accountRooms) addRoom(property *accountProperty, name string, units int) *accountRoom {
	a.rooms = append(a.rooms, &accountRoom{property: property, name: name, words: plainWords(name), units: units})
	return a.rooms[len(a.rooms)-1]
}

func (a *accountRooms) loadRooms(ctx context.Context, q master.Querier, account master.AccountID) (map[master.RoomID]*accountRoom, error) {
	properties, byID := map[master.PropertyID]*accountProperty{}, map[master.RoomID]*accountRoom{}
	var propertyID master.PropertyID
	var property accountProperty
	var id master.RoomID
	var name string
	var units int
	rows, _ := q.Query(ctx, `
		SELECT p.id, p.name, p.currency, r.id, r.name, r.units FROM properties p JOIN rooms r ON r.property_id = p.id
		WHERE p.account_id = $1 AND p.deleted_at IS NULL AND r.deleted_in IS NULL ORDER BY r.id`, account)
	_, err := pgx.ForEachRow(rows, []any{&propertyID, &property.name, &property.currency, &id, &name, &units}, func() error {
		if properties[propertyID] == nil {
			properties[propertyID] = new(property)
		}
		byID[id] = a.addRoom(properties[propertyID], name, units)
		return nil
	})
	return byID, err
}

// addPlanned adds the rooms that the same import is about to make in the account.
func (a *accountRooms) addPlanned(p *Plan, accountName string) {
	properties := map[string]*accountProperty{}
	for _, r := range a.rooms {
		properties[NameKey(r.property.name)] = r.property
	}
	if len(properties) == 1 && !slices.ContainsFunc(p.Properties, func(planned *Property) bool { return planned.Name != "" }) {
		a.rooms[0].property.planned = p.byName[[2]string{}] // Rows that name no property are the only one's too.
	}
	for _, planned := range p.Properties {
		if planned.Name == "" || planned.Account != "" && !sameName(planned.Account, accountName) {
			continue
		}
		property := cmp.Or(properties[NameKey(planned.Name)], &accountProperty{name: planned.Name, currency: cmp.Or(planned.Currency, p.Currency)})
		property.planned = planned
		for _, room := range planned.Rooms {
			if !slices.ContainsFunc(a.rooms, func(r *accountRoom) bool { return r.property == property && sameName(r.name, room.Name) }) {
				a.addRoom(property, room.Name, cmp.Or(room.Units, 1))
			}
		}
	}
}

func (a *accountRooms) loadStays(ctx context.Context, q master.Querier, account master.AccountID, byID map[master.RoomID]*accountRoom, codes []string) error {
	var code, ref string
	var room master.RoomID
	var s codedStay
	rows, _ := q.Query(ctx, `
		SELECT c.code, CASE WHEN s.seller_id IS NULL THEN s.room_id ELSE coalesce(s.sold_room_id, s.room_id) END, s.source, s.check_in,
			s.seller_id IS NOT NULL AND NOT s.from_download ? 'gave_code', s.seller_ref
		FROM stays s JOIN properties p ON p.id = s.property_id, upper(coalesce(nullif(s.code, ''), s.reference)) c (code)
		WHERE p.account_id = $1 AND s.state = 'confirmed' AND c.code = ANY($2) ORDER BY s.id`, account, codes)
	_, err := pgx.ForEachRow(rows, []any{&code, &room, &s.source, &s.checkIn, &s.fed, &ref}, func() error {
		s.fed = s.fed && !manual.Recorded(master.Stay{SellerRef: ref})
		if s.room = byID[room]; s.room != nil {
			a.stays[code] = append(a.stays[code], s)
		}
		return nil
	})
	return err
}
