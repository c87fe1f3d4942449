package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/netip"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"nightbook/channels/feed"
	"nightbook/ical"
	"nightbook/internal/daemon"
	"nightbook/internal/infra/outbound"
	"nightbook/master"
	"nightbook/master/night"
)

// Reading is the flags that say how a feed is read.
type Reading struct {
	Zone           string `placeholder:"ZONE" help:"The property's time zone, such as Asia/Kolkata. By default this machine's."`
	Site           string `placeholder:"ID" help:"The site, for a feed that does not say."`
	EndIsLastNight bool   `help:"The feed ends a stay on its last night, not on check-out."`
	SitesFile      string `placeholder:"FILE" env:"NIGHTBOOK_SITES_FILE" help:"Site profiles to add to the built-in ones."`
	JSON           bool   `help:"Print JSON."`
}

func (r Reading) options() (ical.Options, error) {
	opts := ical.Options{Zone: time.Local, Site: r.Site, EndIsLastNight: r.EndIsLastNight}
	var err error
	if r.Zone != "" {
		if opts.Zone, err = master.LoadZone(r.Zone); err != nil {
			return opts, fmt.Errorf("--zone: %q is not a time zone name such as Asia/Kolkata", r.Zone)
		}
	}
	opts.Sites, err = daemon.LoadSites(r.SitesFile)
	return opts, err
}

type inspectCommand struct {
	Reading

	File  string       `arg:"" help:"A file, a link, or - for standard input."`
	Today *night.Night `placeholder:"YYYY-MM-DD" help:"The first of the 730 nights to show. By default today."`
}

type inspectedEntry struct {
	CheckIn  night.Night `json:"check_in"`
	CheckOut night.Night `json:"check_out"`
	Kind     ical.Kind   `json:"kind"`
	Code     string      `json:"code,omitempty"`
	Link     string      `json:"link,omitempty"`
	Guest    ical.Guest  `json:"guest,omitzero"`
	summary  string
}

// label is the summary, with the code if that is not in it.
func (e inspectedEntry) label() string {
	if strings.Contains(e.summary, e.Code) {
		return e.summary
	}
	return strings.TrimSpace(e.summary + " " + e.Code)
}

type inspection struct {
	Site     string           `json:"site"`
	Entries  []inspectedEntry `json:"entries"`
	Warnings []string         `json:"warnings"`
	Partial  bool             `json:"partial,omitempty"`
}

// Run prints the feed's entries, or fails if a poll would refuse it.
func (cmd *inspectCommand) Run(ctx context.Context, c console) error {
	opts, err := cmd.options()
	if err != nil {
		return err
	}
	today := night.At(time.Now(), opts.Zone)
	if cmd.Today != nil {
		today = *cmd.Today
	}
	opts.Window = night.Span(today, master.HorizonDays)
	body, err := cmd.read(ctx, c.in)
	if err != nil {
		return err
	}
	read, err := ical.Read(body, opts)
	if err != nil {
		return fmt.Errorf("the feed is refused: %w", err)
	}
	result := inspection{Site: read.Site, Entries: []inspectedEntry{}, Warnings: []string{}, Partial: read.Partial}
	for _, e := range read.Entries {
		shown := e.Nights.Intersect(opts.Window)
		result.Entries = append(result.Entries, inspectedEntry{shown.From, shown.To, e.Kind, e.Code, e.Link, e.Guest, e.Summary})
	}
	for _, w := range read.Warnings {
		result.Warnings = append(result.Warnings, w.String())
	}
	if cmd.JSON {
		return json.NewEncoder(c.out).Encode(result)
	}
	return result.print(c.out, today)
}

func (cmd *inspectCommand) read(ctx context.Context, stdin io.Reader) ([]byte, error) {
	switch {
	case cmd.File == "-":
		return readCapped(stdin)
	case !strings.Contains(cmd.File, "://"):
		return readFile(cmd.File)
	}
	link, err := feed.ParseLink(cmd.File)
	if err != nil {
		return nil, err
	}
	// The person at the keyboard chose this address, so no network is off limits.
	anywhere := []netip.Prefix{netip.PrefixFrom(netip.IPv4Unspecified(), 0), netip.PrefixFrom(netip.IPv6Unspecified(), 0)}
	return feed.Download(ctx, outbound.New(outbound.Options{Allow: anywhere, UserAgent: daemon.UserAgent()}), link)
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readCapped(file)
}

// readCapped reads just enough for a feed over the limit to be refused as such.
func readCapped(r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, ical.MaxBytes+1)) }

func (in inspection) print(out io.Writer, today night.Night) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "Site: %s\n\n", in.Site)
	if len(in.Entries) == 0 {
		fmt.Fprintf(w, "It closes none of the %d nights from %s.\n", master.HorizonDays, today)
	} else {
		fmt.Fprintln(w, "Check-in\tCheck-out\tNights\tKind\tLabel")
	}
	for _, e := range in.Entries {
		fmt.Fprintf(w, "%s\t%s\t%d\t%s\t%s\n", e.CheckIn, e.CheckOut, e.CheckOut.Sub(e.CheckIn), e.Kind, e.label())
	}
	for _, warning := range in.Warnings {
		fmt.Fprintln(w, "Warning:", warning)
	}
	if in.Partial {
		fmt.Fprintln(w, "Part of the feed is unreadable, so a poll would close these nights but reopen none.")
	}
	return w.Flush()
}
