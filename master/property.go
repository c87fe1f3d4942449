package master

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Small images have no zone files.

	"github.com/bojanz/currency"
	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/phone"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// PropertyDetails is what a host says about a property.
type PropertyDetails struct {
	PropertyTariff

	Name         string
	Timezone     string // An IANA name.
	Currency     string // An ISO 4217 code.
	Town         string
	Phone        string
	Latitude     *float64
	Longitude    *float64
	TakesRescues bool
	// RefuseUnchecked refuses a direct claim while one of the room's sites cannot be read.
	RefuseUnchecked bool
	// KeptFromApps refuses booking apps any more nights. What they have booked stays theirs to change or cancel.
	KeptFromApps bool

	Cancellation terms.Cancellation
}

// Property is one house, with one time zone and one currency.
type Property struct {
	PropertyDetails

	ID      PropertyID
	Account AccountID
	Zone    *time.Location
	Version int64       // Rises with every change to the calendar.
	Open    night.Range // The nights that have rows.
	Created time.Time
	Retired bool // Its host has left.
}

// Today returns the date at the property at that instant.
func (p Property) Today(now time.Time) night.Night { return night.At(now, p.Zone) }

// Tonight is the earliest night that still needs a bed: until noon, the one
// that began yesterday.
func (p Property) Tonight(now time.Time) night.Night { return night.Tonight(now, p.Zone) }

func (d PropertyDetails) check() error {
	if _, err := LoadZone(d.Timezone); err != nil {
		return err
	}
	if d.Currency == "" || !currency.IsValid(d.Currency) {
		return refusal.BadField("currency", "currency.unknown", "Currency", d.Currency)
	}
	return cmp.Or(CheckName("name", d.Name), CheckLine("town", d.Town), CheckLine("phone", d.Phone),
		checkPlace(d.Latitude, d.Longitude), d.checkTaxes(), d.checkDiscounts(), d.Cancellation.Check())
}

func checkPlace(latitude, longitude *float64) error {
	switch {
	case latitude == nil && longitude == nil:
		return nil
	case latitude == nil:
		return refusal.BadField("latitude", "property.latitude_needed")
	case longitude == nil:
		return refusal.BadField("longitude", "property.longitude_needed")
	}
	return cmp.Or(checkBetween("latitude", *latitude, -90, 90), checkBetween("longitude", *longitude, -180, 180))
}

var zones sync.Map // Name to *time.Location; loading one reads a file.

// LoadZone returns the zone with an IANA name. Unlike [time.LoadLocation] it
// refuses the names whose meaning depends on the machine.
func LoadZone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" || name[0] < 'A' || name[0] > 'Z' {
		return nil, refusal.BadField("timezone", "property.unknown_timezone", "Timezone", name)
	}
	zones.Store(name, zone)
	return zone, nil
}

func (d *PropertyDetails) columns() columns {
	return columns{
		{"name", &d.Name}, {"timezone", &d.Timezone}, {"currency", &d.Currency}, {"tariff", &d.PropertyTariff},
		{"cancellation_terms", &d.Cancellation},
		{"town", &d.Town}, {"phone", &d.Phone}, {"latitude", &d.Latitude}, {"longitude", &d.Longitude},
		{"takes_rescues", &d.TakesRescues}, {"refuse_unchecked", &d.RefuseUnchecked}, {"kept_from_apps", &d.KeptFromApps},
	}
}

func (p *Property) columns() columns {
	return append(p.PropertyDetails.columns(), columns{
		{"id", &p.ID}, {"account_id", &p.Account}, {"version", &p.Version}, {"first_night", &p.Open.From}, {"horizon", &p.Open.To},
		{"created_at", &p.Created}, {"retired", &p.Retired},
	}...)
}

var (
	propertyColumns = new(Property).columns().list("p.")
	selectProperty  = `SELECT ` + propertyColumns + ` FROM properties p WHERE id = $1 AND deleted_at IS NULL`
)

func scanProperty(row pgx.Row) (Property, error) {
	var p Property
	err := row.Scan(p.columns().fields()...)
	if err != nil {
		return Property{}, orMissing(err, "property")
	}
	p.Zone, err = LoadZone(p.Timezone)
	return p, err
}

// CreateProperty adds a property, with no rooms yet, to an account.
func CreateProperty(ctx context.Context, tx pgx.Tx, account AccountID, d PropertyDetails) (Property, error) {
	if err := d.check(); err != nil {
		return Property{}, err
	}
	if err := checkNotLeft(ctx, tx, account); err != nil {
		return Property{}, err
	}
	now, err := Now(ctx, tx)
	if err != nil {
		return Property{}, err
	}
	zone, _ := LoadZone(d.Timezone)
	today := night.At(now, zone)
	d.Town = strings.TrimSpace(d.Town)
	p := Property{
		PropertyDetails: d, ID: NewID[Property](), Account: account, Zone: zone, Created: now,
		Open: night.Range{From: today.Add(-pastNights), To: today.Add(HorizonDays)},
	}
	_, err = tx.Exec(ctx, newTable("properties", p.columns().names()...).insert, p.columns().fields()...)
	return p, wrap(err, "add property", p.ID)
}

// GetProperty returns one property.
func GetProperty(ctx context.Context, q Querier, id PropertyID) (Property, error) {
	p, err := scanProperty(q.QueryRow(ctx, selectProperty, id))
	return p, wrap(err, "read property", id)
}

// Properties lists properties, oldest first.
func Properties(ctx context.Context, q Querier, scope Scope, page Page[Property]) ([]Property, error) {
	return list(ctx, q, scanProperty, `
		SELECT `+propertyColumns+` FROM properties p WHERE `+inScope+` AND ($3::uuid IS NULL OR p.id > $3)
		ORDER BY p.id LIMIT nullif($4, 0)`, scope.Account, scope.Property, page.After, page.Limit)
}

// FindProperties lists, by name, the properties that have the text in their name, town or phone.
func FindProperties(ctx context.Context, q Querier, scope Scope, text string, page Page[Property]) ([]Property, error) {
	if err := CheckLine("q", text); err != nil {
		return nil, err
	}
	return list(ctx, q, scanProperty, `
		SELECT `+propertyColumns+` FROM properties p
		WHERE `+inScope+` AND (strpos(lower(concat_ws(' ', p.name, p.town, p.phone)), lower($3)) > 0 OR `+hasPhone("p.phone", "$6")+`)
			AND ($4::uuid IS NULL OR (lower(p.name), p.id) > (SELECT lower(name), id FROM properties WHERE id = $4))
		ORDER BY lower(p.name), p.id LIMIT nullif($5, 0)`, scope.Account, scope.Property, text, page.After, page.Limit, phone.Sought(text))
}

// UpdateProperty replaces the property's details. The currency is fixed once
// any stay has been priced in it.
func (e *Editor) UpdateProperty(ctx context.Context, d PropertyDetails) (Property, error) {
	if err := d.check(); err != nil {
		return Property{}, err
	}
	if d.Currency != e.property.Currency {
		if err := e.restatePrices(ctx, d.Currency); err != nil {
			return Property{}, err
		}
		if err := e.restateTariffs(&d); err != nil {
			return Property{}, err
		}
	}
	d.Town = strings.TrimSpace(d.Town)
	details := d.columns()
	updated, err := scanProperty(e.tx.QueryRow(ctx, `
		UPDATE properties p SET (`+details.list("")+`) = (`+placeholders(2, len(details))+`) WHERE id = $1 RETURNING `+propertyColumns,
		append([]any{e.property.ID}, details.fields()...)...))
	if err != nil {
		return Property{}, err
	}
	regained := night.Range{From: updated.Tonight(e.now), To: e.tonight()}
	e.property = updated
	e.markRearranged()
	e.record(HistoryLine{Action: ActionPropertyChanged})
	if err := e.reclaimNights(ctx, regained); err != nil {
		return Property{}, err
	}
	return updated, e.followNotice(ctx)
}

// reclaimNights gives stays the nights of their dates that a corrected zone has brought
// back from the past. One that was first seen after such a night never took it.
func (e *Editor) reclaimNights(ctx context.Context, regained night.Range) error {
	if regained.Empty() {
		return e.flush(ctx)
	}
	stays, err := e.stays(ctx, selectLiveStays+` AND s.check_in < $2 AND upper(s.nights) > $3`, e.rooms.ids(), regained.To, regained.From)
	if err != nil {
		return err
	}
	for i := range stays {
		s := &stays[i]
		s.Nights = s.Nights.Union(night.SetOf(s.Dates.Intersect(regained)).Minus(s.Walked).Minus(s.Freed))
		e.save(*s)
	}
	return e.settle(ctx, changeOf(stays...))
}

// DeleteProperty removes a property that has no rooms left.
func (e *Editor) DeleteProperty(ctx context.Context) error {
	if len(e.rooms) > 0 {
		return refusal.New(refusal.Conflict, "property.has_rooms")
	}
	e.queue(`UPDATE properties SET deleted_at = $2 WHERE id = $1`, e.property.ID, e.now)
	e.record(HistoryLine{Action: ActionPropertyDeleted})
	return e.flush(ctx)
}
