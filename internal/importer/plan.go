// Package importer reads a host's spreadsheets and the sites' downloads into a plan, and carries
// it out: for a command, or a few seconds at a time for an upload.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightbook/ical"
	"nightbook/internal/infra/spreadsheet"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// The files of an export that an import reads.
const (
	RoomsFile    = "rooms.csv"
	BookingsFile = "bookings.csv"
	NightsFile   = "nights.csv"
)

// The time zone and currency of a property when nothing says otherwise.
const (
	DefaultTimezone = "Asia/Kolkata"
	DefaultCurrency = "INR"
)

// File is a CSV file, a workbook, or an export's archive.
type File struct {
	Name string
	Data []byte
}

// Options settle what the files leave open.
type Options struct {
	// Account is for the rows that name none. Zero is the caller's, or the default one.
	Account            master.AccountID
	Timezone, Currency string    // For new properties that give none.
	Dates              DateOrder // For the host's own sheets, and for any download that does not show its order.
	Answers            Answers
	Approval           Approval
	// Uploaded files are read by the daemon, and so have limits that the command's have not.
	Uploaded bool
}

// Plan is what the files ask for.
type Plan struct {
	Options

	Properties []*Property
	// Report has what was found in reading.
	Report Report

	sites   *ical.Sites
	layouts Layouts
	// earliestNight is the earliest that can be in progress, in any zone.
	earliestNight night.Night

	byName       map[[2]string]*Property
	links        map[string]*Room  // By identity.
	siteIDs      map[string]string // By the cell that names the site.
	reservations []*reservation
	questions    Questions
	// The rows that belong to a property, and those in which reading found a problem. A row of rooms can be both.
	planned, faulty map[Place]bool
}

// Property is a property with all that the files say of it.
type Property struct {
	Place // Where it is first named.
	master.PropertyDetails

	Account string
	// Listed says that a sheet of rooms has it. Otherwise it must exist already,
	// and with no name it is the account's only property.
	Listed   bool
	Rooms    []*Room
	Nights   []Nights
	Bookings []Booking

	rows    []Place // All that depend on it.
	details details
}

// Unreadable is a file of which nothing can be taken.
type Unreadable struct {
	File   string
	Reason *refusal.Error
}

func (u *Unreadable) Error() string { return u.File + ": " + u.Reason.Message.String() }

// Plan makes a plan from files of any kinds, in any order. A bad row is a problem in
// the plan's report. The error may be an [*Unreadable] or [*Questions].
func (s Service) Plan(ctx context.Context, q master.Querier, files []File, opts Options) (*Plan, error) {
	now, err := master.Now(ctx, q)
	if err != nil {
		return nil, err
	}
	p := newPlan(s.Feeds.Sites, s.Layouts, now, opts)
	if err := p.read(ctx, files); err != nil {
		return nil, err
	}
	if len(p.reservations) > 0 {
		known, err := p.loadAccountRooms(ctx, q)
		if err != nil {
			return nil, fmt.Errorf("read the account's rooms: %w", err)
		}
		p.placeReservations(known)
	}
	p.countUnplanned()
	p.Report.Total = len(p.Properties)
	return p, p.openQuestions()
}

func newPlan(sites *ical.Sites, layouts Layouts, now time.Time, opts Options) *Plan {
	opts.Timezone, opts.Currency = cmp.Or(opts.Timezone, DefaultTimezone), cmp.Or(opts.Currency, DefaultCurrency)
	return &Plan{
		Options: opts, sites: sites, layouts: layouts, earliestNight: night.At(now, time.UTC).Add(-1),
		byName: map[[2]string]*Property{}, links: map[string]*Room{}, siteIDs: map[string]string{}, planned: map[Place]bool{}, faulty: map[Place]bool{},
	}
}

// read puts the rows of the host's own sheets under their properties, and gathers the downloads' reservations.
func (p *Plan) read(ctx context.Context, files []File) error {
	reader := &spreadsheet.Reader{Known: p.isHeading, Bounded: p.Uploaded}
	var sheets []*sheet
	for _, given := range files {
		opened, err := p.openFile(ctx, reader, given)
		if err != nil {
			return err
		}
		sheets = append(sheets, opened...)
	}
	slices.SortStableFunc(sheets, func(a, b *sheet) int { return cmp.Compare(a.kind, b.kind) })
	earnings := map[*Layout][]*sheet{}
	for _, s := range sheets {
		switch {
		case s.layout == nil:
			[]func(*sheet){ofRooms: p.readRooms, ofBookings: p.readBookings, ofNights: p.readNights}[s.kind](s)
		case len(s.layout.types) == 0:
			p.readDownload(s)
		default:
			earnings[s.layout] = append(earnings[s.layout], s)
		}
	}
	for _, l := range p.layouts.All {
		p.readEarnings(earnings[l])
	}
	return nil
}

func unreadable(file string, err error) error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return &Unreadable{file, refused}
	}
	return err
}

// sameName reports whether two names of a room or a property are one to a reader.
func sameName(a, b string) bool { return NameKey(a) == NameKey(b) }

// NameKey is equal for names that are one to a reader.
func NameKey(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }

// property returns the property that a row names, and gives it the row.
func (p *Plan) property(at Place, account, name string) *Property {
	if name == "" && account == "" && len(p.Properties) == 1 {
		return p.addRow(p.Properties[0], at)
	}
	return p.addRow(p.propertyNamed(at, account, name), at)
}

func (p *Plan) propertyNamed(at Place, account, name string) *Property {
	key := [2]string{NameKey(account), NameKey(name)}
	if p.byName[key] == nil {
		p.byName[key] = &Property{Place: at, Account: account, PropertyDetails: master.PropertyDetails{Name: name}, details: details{}}
		p.Properties = append(p.Properties, p.byName[key])
	}
	return p.byName[key]
}

func (p *Plan) addRow(planned *Property, at Place) *Property {
	planned.rows, p.planned[at] = append(planned.rows, at), true
	return planned
}
