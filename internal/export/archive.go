// Package export writes what a host takes away: their data, in sheets that
// package importer reads, and the nights to block on each site when they leave.
package export

import (
	"archive/zip"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/internal/importer"
	"nightbook/internal/infra/spreadsheet"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/terms"
	"nightbook/reconcile/rescue"
)

// exporter gathers an account's sheets, property by property.
type exporter struct {
	q      master.Querier
	feeds  *feed.Service
	now    time.Time
	sheets map[string][][]string
}

// WriteArchive writes an account's data as a zip archive of CSV files. For them to
// agree, q must read one snapshot.
func WriteArchive(ctx context.Context, q master.Querier, drivers channels.Registry, account master.AccountID, w io.Writer) error {
	feeds, _ := channels.DriverAs[*feed.Service](drivers, feed.Kind)
	x := exporter{q: q, feeds: feeds, sheets: map[string][][]string{
		importer.RoomsFile:    {strings.Fields(roomHeadings)},
		importer.BookingsFile: {strings.Fields(bookingHeadings)},
		importer.NightsFile:   {strings.Fields(`property room first_night last_night price min_stay units closed max_stay closed_to_arrival closed_to_departure`)},
	}}
	properties, err := master.Properties(ctx, q, master.Scope{Account: account}, master.Page[master.Property]{})
	if err != nil {
		return err
	}
	if x.now, err = master.Now(ctx, q); err != nil {
		return err
	}
	taken := names{}
	for _, p := range properties {
		p.Name = taken.unique(p.Name)
		if err := x.property(ctx, p); err != nil {
			return fmt.Errorf("export property %s: %w", p.ID, err)
		}
	}
	var files []file
	add := func(name string, write func(io.Writer) error) { files = append(files, file{name, write}) }
	for _, name := range slices.Sorted(maps.Keys(x.sheets)) {
		add(name, func(w io.Writer) error { return spreadsheet.Write(w, x.sheets[name]) })
	}
	queries := maps.Clone(records)
	queries["connections.csv"] = connectionsRecord(drivers)
	for _, name := range slices.Sorted(maps.Keys(queries)) {
		add(name, func(w io.Writer) error { return writeRecord(ctx, q, name, queries[name], account, w) })
	}
	add("costs.csv", func(w io.Writer) error { return rescue.WriteStatement(ctx, q, account, night.Range{}, w) })
	add("settlements.csv", func(w io.Writer) error {
		return rescue.WriteLines(ctx, q, rescue.Books{Reader: account}, night.Range{}, w)
	})
	return writeZip(w, x.now, files)
}

// file is one file of an archive.
type file struct {
	name  string
	write func(io.Writer) error
}

func writeZip(w io.Writer, modified time.Time, files []file) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: modified})
		if err != nil {
			return err
		}
		if err := f.write(entry); err != nil {
			return fmt.Errorf("write %s: %w", f.name, err)
		}
	}
	return archive.Close()
}

// names numbers the names that repeat, since an import knows things by name alone.
type names map[string]bool

func (taken names) unique(name string) string {
	unique := strings.TrimSpace(name)
	for n := 2; taken[importer.NameKey(unique)]; n++ {
		unique = fmt.Sprintf("%s (%d)", name, n)
	}
	taken[importer.NameKey(unique)] = true
	return unique
}

func (x *exporter) add(file string, cells ...[]string) {
	x.sheets[file] = append(x.sheets[file], slices.Concat(cells...))
}

func (x *exporter) property(ctx context.Context, p master.Property) error {
	rooms, roomsErr := master.Rooms(ctx, x.q, p.ID, master.Page[master.Room]{})
	named, namesErr := master.RoomNames(ctx, x.q, p.ID)
	stays, staysErr := master.Stays(ctx, x.q, master.StayFilter{Scope: master.Scope{Property: p.ID}}, master.Page[master.Stay]{})
	overrides, overridesErr := master.NightOverrides(ctx, x.q, p.ID, p.Today(x.now))
	if err := cmp.Or(roomsErr, namesErr, staysErr, overridesErr); err != nil {
		return err
	}
	taken := names{}
	for _, r := range rooms {
		named[r.ID] = taken.unique(r.Name)
	}
	if err := x.bookings(ctx, p, stays, named); err != nil {
		return err
	}
	for _, n := range overrides {
		x.add(importer.NightsFile, []string{
			spreadsheet.Text(p.Name), spreadsheet.Text(named[n.Room]), n.Dates.From.String(), n.Dates.To.Add(-1).String(),
			ifSet(n.Price, inCurrency(p.Currency)),
			ifSet(n.MinStay, strconv.Itoa), ifSet(n.Units, strconv.Itoa), ifSet(n.Closed, spreadsheet.YesNo),
			ifSet(n.MaxStay, strconv.Itoa), ifSet(n.ClosedToArrival, spreadsheet.YesNo), ifSet(n.ClosedToDeparture, spreadsheet.YesNo),
		})
	}
	return x.rooms(ctx, p, rooms, named)
}

// listCell writes items in the form in which an import reads a list.
func listCell(items []string) string {
	cell := strings.Join(items, " | ")
	if len(items) == 1 && strings.ContainsAny(cell, ",;") {
		cell += " |"
	}
	return spreadsheet.Text(cell)
}

func major(minor terms.Money, code string) string { return spreadsheet.Amount(int64(minor), code) }

func ifSet[T any](value *T, format func(T) string) string {
	if value == nil {
		return ""
	}
	return format(*value)
}

func unlessZero[T comparable](value T, format func(T) string) string {
	var zero T
	if value == zero {
		return ""
	}
	return format(value)
}

func inCurrency(code string) func(terms.Money) string {
	return func(minor terms.Money) string { return major(minor, code) }
}
