package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"nightbook/internal/importer"
	"nightbook/internal/locale"
)

// linksPrinted is the most links that are worth a terminal.
const linksPrinted = 50

type remarkJSON struct {
	File    string `json:"file"`
	Row     int    `json:"row,omitempty"`
	Column  string `json:"column,omitempty"`
	Message string `json:"message"`
}

func (r remarkJSON) String() string {
	place := r.File
	if r.Row > 0 {
		place += fmt.Sprintf(", row %d", r.Row)
	}
	if r.Column != "" {
		place += ", " + r.Column
	}
	return place + ": " + r.Message
}

func inEnglish(remarks []importer.Remark) []remarkJSON {
	all := []remarkJSON{}
	for _, r := range remarks {
		all = append(all, remarkJSON{r.File, r.Row, r.Column, strings.ReplaceAll(r.Wording[locale.English], "\u00a0", " ")})
	}
	return all
}

func (cmd *importCommand) report(c console, r *importer.Report) error {
	problems, notes := inEnglish(r.Problems), inEnglish(r.Notes)
	var words strings.Builder
	for _, note := range notes {
		fmt.Fprintln(&words, "note:", note)
	}
	for _, problem := range problems {
		fmt.Fprintln(&words, "left out:", problem)
	}
	changes := changesJSON(r.Changes)
	cmd.printChanges(&words, changes)
	printRows(&words, r)
	table, added := tabwriter.NewWriter(&words, 0, 0, 2, ' ', 0), "ADDED"
	if cmd.DryRun {
		added = "TO ADD"
	}
	if len(r.Listed()) == 0 {
		fmt.Fprintln(table, "There is nothing to add.")
	} else {
		fmt.Fprintf(table, "\t%s\tALREADY HERE\tPAST OR CANCELLED\tUPDATED\tCHANGE NOT APPLIED\n", added)
	}
	for _, t := range r.Listed() {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\n", t.Name, t.Added, t.Known, t.Skipped, t.Updated, t.Waiting)
	}
	var err error
	switch {
	case cmd.DryRun:
		fmt.Fprintln(table, "\nThis was a dry run. Nothing was changed.")
	case cmd.Links != "":
		var file bytes.Buffer
		if err = errors.Join(r.WriteLinks(&file), os.WriteFile(cmd.Links, file.Bytes(), 0o600)); err != nil {
			err = fmt.Errorf("the import is done, but its links were not saved; run it again to save them: %w", err)
			break
		}
		fmt.Fprintf(table, "\nThe %d links to paste into each site's \"import calendar\" are in %s.\n", len(r.Links), shortPath(cmd.Links))
	case len(r.Links) > linksPrinted:
		fmt.Fprintf(table, "\nThere are %d links to paste into the sites. Run this again with --links FILE to save them.\n", len(r.Links))
	case len(r.Links) > 0:
		fmt.Fprintln(table, "\nPaste each link into its site's \"import calendar\":")
		for _, l := range r.Links {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", l.Property, l.Room, l.Site, l.URL)
		}
	}
	err = errors.Join(err, table.Flush(), cmd.print(c, struct {
		DryRun   bool             `json:"dry_run"`
		Counts   importer.Tallies `json:"counts"`
		Files    []fileJSON       `json:"files"`
		Listings []listingJSON    `json:"listings"`
		Changes  []changeJSON     `json:"changes"`
		Problems []remarkJSON     `json:"problems"`
		Notes    []remarkJSON     `json:"notes"`
		Links    []importer.Link  `json:"links"`
	}{cmd.DryRun, r.Tallies, filesJSON(r.Files), listingsJSON(r.Listings), changes, problems, notes, append([]importer.Link{}, r.Links...)}, words.String()))
	if err != nil || len(problems) == 0 {
		return err
	}
	return fmt.Errorf("%s; put the rows right and run it again", locale.Printer{Language: locale.English}.T("import.problem_count", "Count", len(problems)))
}
