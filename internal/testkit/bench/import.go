//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"nightbook/internal/infra/spreadsheet"
	"nightbook/internal/testkit/rig"
)

const importTarget = 45 * time.Second // For the reference installation.

// linkColumns has a heading and a link for each of [siteLabels]. An import fetches none, and no daemon runs.
var linkColumns = [][2]string{
	{"Airbnb link", "https://airbnb.invalid/%d.ics"}, {"Vrbo link", "https://vrbo.invalid/%d.ics"},
	{"Booking.com link", "https://booking.invalid/%d.ics"}, {"Agoda link", "https://agoda.invalid/%d.ics"},
}

func (o options) timeImports(ctx context.Context, program, dir string) error {
	fmt.Println("| Work | Target | Result | | CPU for a property: command + database | Load average |\n|---|---|---|---|---|---|")
	for _, size := range o.Sizes {
		empty := filepath.Join(dir, fmt.Sprint("import-", size))
		if err := os.RemoveAll(empty); err != nil {
			return err
		}
		r, err := rig.Open(ctx, program, empty)
		if err != nil {
			return err
		}
		if err := errors.Join(timeImport(ctx, r, filepath.Join(empty, "rooms.csv"), size), r.Close()); err != nil {
			return err
		}
	}
	return nil
}

// timeImport imports one sheet of rooms and their links into an empty database.
func timeImport(ctx context.Context, r *rig.Rig, file string, size float64) error {
	villages := max(1, int(size*referenceVillages))
	rows := roomsSheet(villages)
	var sheet bytes.Buffer
	if err := errors.Join(spreadsheet.Write(&sheet, rows), os.WriteFile(file, sheet.Bytes(), 0o600), r.Harden(ctx)); err != nil {
		return err
	}
	postmaster, err := r.Postmaster()
	if err != nil {
		return err
	}
	before, began := postmaster.CPU(), time.Now()
	_, command, err := r.Run(ctx, "import", file)
	if err != nil {
		return err
	}
	took, database := time.Since(began), postmaster.CPU()-before
	var feeds int
	if err := r.Pool.QueryRow(ctx, `SELECT count(import_url) FROM feeds`).Scan(&feeds); err != nil {
		return err
	}
	properties, rooms, target := villages*len(village), len(rows)-1, time.Duration(size*float64(importTarget))
	result{
		work:   fmt.Sprintf("Importing %d properties, %d rooms and %d feeds", properties, rooms, feeds),
		target: fmt.Sprint("under ", target), figure: took.Round(100 * time.Millisecond).String(),
		met:  took < target && feeds == rooms*len(linkColumns),
		pace: pace{daemon: command / time.Duration(properties), database: database / time.Duration(properties)},
	}.print()
	return nil
}

// roomsSheet gives each property to a host of its own.
func roomsSheet(villages int) [][]string {
	rows := [][]string{{"Account", "Property", "Town", "Room", "Price"}}
	for _, column := range linkColumns {
		rows[0] = append(rows[0], column[0])
	}
	for house := range villages * len(village) {
		for room := range village[house%len(village)] {
			n := strconv.Itoa(house + 1)
			row := []string{"Host " + n, "House " + n, fmt.Sprint("Village ", house/len(village)+1), fmt.Sprint("Room ", room+1), "4200"}
			for _, column := range linkColumns {
				row = append(row, fmt.Sprintf(column[1], len(rows)))
			}
			rows = append(rows, row)
		}
	}
	return rows
}
