package main

import (
	"fmt"
	"io"

	"nightbook/internal/importer"
	"nightbook/internal/locale"
)

type fileJSON struct {
	File       string                `json:"file"`
	Site       string                `json:"site,omitempty"`
	Read       int                   `json:"rows_read"`
	Added      int                   `json:"added"`
	Updated    int                   `json:"updated"`
	Waiting    int                   `json:"waiting"`
	Known      int                   `json:"already_here"`
	PassedOver []importer.PassedRows `json:"passed_over"`
	LeftOut    []int                 `json:"left_out"`
}

func filesJSON(files []importer.FileRows) []fileJSON {
	all := []fileJSON{}
	for _, f := range files {
		all = append(all, fileJSON{
			f.File, f.Site, f.Read, f.Added, f.Updated, f.Waiting, f.Known, append([]importer.PassedRows{}, f.ByReason()...), append([]int{}, f.LeftOut...),
		})
	}
	return all
}

type listingJSON struct {
	Site     string `json:"site"`
	Title    string `json:"title"`
	Property string `json:"property,omitempty"`
	Room     string `json:"room,omitempty"`
}

func listingsJSON(listings []importer.Listing) []listingJSON {
	all := []listingJSON{}
	for _, l := range listings {
		for _, room := range l.Rooms {
			all = append(all, listingJSON{l.Site, l.Title, room.Property, room.Room})
		}
	}
	return all
}

// printRows says which rooms each listing was taken for, and what became of each file's rows.
func printRows(w io.Writer, r *importer.Report) {
	english := locale.Printer{Language: locale.English}
	for _, l := range r.Listings {
		for _, room := range l.Rooms {
			fmt.Fprintf(w, "listing: %s=%s\n", l.Subject, room.Value)
		}
	}
	for _, f := range r.Files {
		fmt.Fprintf(w, "%s: %s\n", f.File, f.Sum(english))
		for _, passed := range f.ByReason() {
			fmt.Fprintf(w, "  %s: %s\n", english.T("import.reason."+string(passed.Reason)), rowsInWords(passed.Rows))
		}
	}
}
