package main

import (
	"fmt"
	"io"

	"nightbook/internal/importer"
)

type changeJSON struct {
	remarkJSON

	Applied bool `json:"applied"`
}

func changesJSON(changes []importer.Change) []changeJSON {
	all := []changeJSON{}
	for _, c := range changes {
		all = append(all, changeJSON{inEnglish([]importer.Remark{c.Remark})[0], c.Applied})
	}
	return all
}

func (cmd *importCommand) printChanges(w io.Writer, changes []changeJSON) {
	label := "changed:"
	if !cmd.ApplyChanges {
		label = "not changed:"
	} else if cmd.DryRun {
		label = "to change:"
	}
	for _, c := range changes {
		fmt.Fprintln(w, label, c.remarkJSON)
	}
	if len(changes) > 0 && !cmd.ApplyChanges {
		fmt.Fprintln(w, "If the file is the site's latest, run this again with --apply-changes.")
	}
}
