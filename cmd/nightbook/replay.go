package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"nightbook/internal/daemon"
	"nightbook/internal/locale"
	"nightbook/internal/replay"
	"nightbook/internal/settings"
)

type replayCommand struct {
	Reading

	Dir string `arg:"" help:"A folder of polls of one feed, each named by its UTC fetch time, as in 20270310T081500Z.ics."`
}

// Run prints a line for each poll.
func (cmd *replayCommand) Run(c console) error {
	opts, err := cmd.options()
	if err != nil {
		return err
	}
	polls, skipped, err := replay.List(cmd.Dir)
	for _, name := range skipped {
		fmt.Fprintf(c.err, "nightbook: skipping %q, which is not named by a fetch time\n", name)
	}
	if err != nil {
		return err
	}
	out := bufio.NewWriter(c.out)
	encoder := json.NewEncoder(out)
	replay.Run(polls, opts, daemon.ReconcileSettings(settings.Defaults()), func(r replay.Result) {
		if cmd.JSON {
			_ = encoder.Encode(r) // Flush reports a failed write.
		} else {
			printReplayed(out, r)
		}
	})
	return out.Flush()
}

func printReplayed(w io.Writer, r replay.Result) {
	fmt.Fprintf(w, "%s  %d added, %d removed, %d nights closed\n", r.At.Format(time.RFC3339), r.Added, r.Removed, r.Status.Held.Len())
	for _, detail := range [][2]string{
		{"refused", r.Error}, {"closed", r.Status.Held.String()}, {"waiting to reopen", r.Status.Waiting.String()},
		{"this site only", r.Status.SiteOnly.String()}, {"warnings", strings.Join(r.Warnings, "; ")},
	} {
		if detail[1] != "" {
			fmt.Fprintf(w, "    %s: %s\n", detail[0], detail[1])
		}
	}
	for _, d := range r.Decided {
		fmt.Fprintf(w, "    open elsewhere: %s. %s\n", d.Nights, d.Why)
	}
	for _, topic := range r.Asks {
		fmt.Fprintf(w, "    asks the host: %s\n", locale.Printer{Language: locale.English}.T("alert."+string(topic)+".text", "Site", r.SiteName))
	}
}
