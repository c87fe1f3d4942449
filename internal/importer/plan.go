// Package importer reads a host's spreadsheets into a plan, and carries it out: for a
// command, or a few seconds at a time for an upload.
package importer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"nightbook/ical"
	"nightbook/master"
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
	Timezone, Currency string // For new properties that give none.
	Dates              DateOrder
	Approval           Approval
}

// Plan is what the files ask for.
type Plan struct {
	Options

	Properties []*Property
	// Report has what was found in reading.
	Report Report

	sites  *ical.Sites
	byName map[[2]string]*Property
	links  map[string]*Room // By identity.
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

	details details
}

// Unreadable is a file of which nothing can be taken.
type Unreadable struct {
	File   string
	Reason *refusal.Error
}

func (u *Unreadable) Error() string { return u.File + ": " + u.Reason.Message.String() }

// Read makes a plan from files of any kinds, in any order. A bad row is a problem
// in the plan's report. The error is an [*Unreadable] or a [*AmbiguousDate].
func Read(files []File, sites *ical.Sites, opts Options) (*Plan, error) {
	opts.Timezone, opts.Currency = cmp.Or(opts.Timezone, DefaultTimezone), cmp.Or(opts.Currency, DefaultCurrency)
	p := &Plan{Options: opts, sites: sites, byName: map[[2]string]*Property{}, links: map[string]*Room{}}
	var sheets []*sheet
	for _, given := range files {
		opened, err := p.openFile(given)
		if err != nil {
			return nil, err
		}
		sheets = append(sheets, opened...)
	}
	slices.SortStableFunc(sheets, func(a, b *sheet) int { return cmp.Compare(a.kind, b.kind) })
	for _, s := range sheets {
		[]func(*sheet){ofRooms: p.readRooms, ofBookings: p.readBookings, ofNights: p.readNights}[s.kind](s)
	}
	p.Report.Total = len(p.Properties)
	return p, nil
}

func unreadable(file string, err error) error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return &Unreadable{file, refused}
	}
	return err
}

func (p *Plan) open(t table) (*sheet, error) {
	s, err := openSheet(t, p.sites)
	if err != nil {
		return nil, err
	}
	if len(s.unread) > 0 {
		p.Report.Note(Place{sheet: s}, "", "import.note.unread", "Columns", strings.Join(s.unread, ", "))
	}
	if s.order = p.Dates; s.order == "" {
		if err = s.detectDateOrder(); s.order != "" {
			p.Report.Note(Place{sheet: s}, "", "import.note."+string(s.order))
		}
	}
	return s, err
}

// sameName reports whether two names of a room or a property are one to a reader.
func sameName(a, b string) bool { return NameKey(a) == NameKey(b) }

// NameKey is equal for names that are one to a reader.
func NameKey(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }

// property returns the property that a row names.
func (p *Plan) property(at Place, account, name string) *Property {
	if name == "" && account == "" && len(p.Properties) == 1 {
		return p.Properties[0]
	}
	key := [2]string{NameKey(account), NameKey(name)}
	if p.byName[key] == nil {
		p.byName[key] = &Property{Place: at, Account: account, PropertyDetails: master.PropertyDetails{Name: name}, details: details{}}
		p.Properties = append(p.Properties, p.byName[key])
	}
	return p.byName[key]
}

// places returns the rows that depend on the property.
func (p *Property) places() []Place {
	var places []Place
	for _, r := range p.Rooms {
		places = append(places, r.Place)
	}
	for _, n := range p.Nights {
		places = append(places, n.Place)
	}
	for _, b := range p.Bookings {
		places = append(places, b.Place)
	}
	if !slices.Contains(places, p.Place) {
		places = append(places, p.Place)
	}
	return places
}
