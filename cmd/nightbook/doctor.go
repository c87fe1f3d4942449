package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"nightbook/internal/daemon"
	"nightbook/internal/doctor"
)

type doctorCommand struct {
	Mend   bool `help:"First repair the calendars that have faults, taking their stays as the truth."`
	Strict bool `help:"Exit with 1 on a warning too."`

	Installation
}

func (cmd *doctorCommand) Run(ctx context.Context, c console) error {
	report, opened := doctor.CheckSettings(cmd.Settings), false
	err := cmd.with(ctx, c, func(d *daemon.Daemon) error {
		opened = true
		if cmd.Mend {
			mended, err := d.App.RepairCalendars(ctx, commandLine)
			if err != nil {
				return err
			}
			report = append(report, doctor.Finding{Check: "mend", Level: doctor.OK, Detail: fmt.Sprintf("Properties mended: %d.", mended)})
		}
		// The address is the operator's own, so it needs no guard.
		report = append(report, doctor.Examine(ctx, d, http.DefaultClient)...)
		return nil
	})
	if !opened {
		report, err = append(report, doctor.Unopened(err)...), nil
	}
	var words strings.Builder
	for _, f := range report {
		fmt.Fprintf(&words, "%-4s  %-20s %s\n", f.Level, f.Check, f.Detail)
		if f.Mend != "" {
			fmt.Fprintf(&words, "%27sTo mend: %s\n", "", f.Mend)
		}
	}
	failures, warnings := report.Count(doctor.Fail), report.Count(doctor.Warn)
	if err == nil && (failures > 0 || cmd.Strict && warnings > 0) {
		err = fmt.Errorf("failures: %d, warnings: %d", failures, warnings)
	}
	return errors.Join(cmd.print(c, map[string]any{"ok": err == nil, "items": report}, words.String()), err)
}
