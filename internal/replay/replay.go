// Package replay runs a folder of one feed's saved polls through the reconciler, with no database.
package replay

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"nightbook/channels/feed"
	"nightbook/ical"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/reconcile"
)

// Poll is one file of the folder.
type Poll struct {
	at   time.Time
	path string
	feed ical.Feed // Once it has been read.
	err  error
}

// Result is what one poll did.
type Result struct {
	At       time.Time         `json:"at"`
	Closed   [][2]night.Night  `json:"closed"`
	Added    int               `json:"added"`
	Removed  int               `json:"removed"`
	Error    string            `json:"error,omitempty"`
	Warnings []string          `json:"warnings,omitempty"`
	Decided  []Decision        `json:"decided,omitempty"`
	Asks     []reconcile.Topic `json:"asks,omitempty"`
	Status   reconcile.Status  `json:"-"`
	SiteName string            `json:"-"`
}

// Decision is nights that a poll opened, or began to take for this site only.
type Decision struct {
	Nights night.Set   `json:"nights"`
	Rule   ground.Rule `json:"rule"`
	Ground ground.Kind `json:"ground"`
	Why    string      `json:"why"`
}

// List returns the folder's polls in order, and the names of the other files in it.
func List(dir string) (polls []Poll, skipped []string, err error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, err
	}
	for _, file := range files {
		if strings.HasPrefix(file.Name(), ".") {
			continue
		}
		at, err := time.Parse(feed.EvidenceName, file.Name())
		if err != nil {
			skipped = append(skipped, file.Name())
			continue
		}
		polls = append(polls, Poll{at: at, path: filepath.Join(dir, file.Name())})
	}
	if len(polls) == 0 {
		return nil, skipped, fmt.Errorf("%s has no file named by a UTC fetch time, as in 20270310T081500Z.ics", dir)
	}
	return polls, skipped, nil
}

// Run applies the polls in turn to a room of one unit, and reports what each did.
func Run(polls []Poll, opts ical.Options, settings reconcile.Settings, report func(Result)) {
	listing := reconcile.Listing{Settings: settings, Units: 1}
	var memory reconcile.Memory
	var ticket reconcile.Ticket
	var lastWhole time.Time
	failed := false
	for p := range readAhead(polls, opts) {
		result, today := Result{At: p.at, Closed: [][2]night.Night{}}, night.At(p.at, opts.Zone)
		if p.err != nil {
			result.Error = p.err.Error()
		} else {
			ticket++
			listing.Site, _ = opts.Sites.Get(p.feed.Site)
			result.SiteName = listing.Site.Name
			plan := memory.Poll(listing, reconcile.Calendar{Now: p.at, Zone: opts.Zone, Version: int64(ticket)},
				reconcile.Poll{Feed: p.feed, Ticket: ticket, AfterFailure: failed, Previous: lastWhole})
			result.count(plan, p.feed)
			result.explain(plan)
			memory = plan.Memory
			if !p.feed.Partial {
				lastWhole = p.at
			}
		}
		failed, result.Status = p.err != nil, memory.Status(today)
		for _, run := range result.Status.Held.Within(night.Span(today, master.HorizonDays)).Runs() {
			result.Closed = append(result.Closed, [2]night.Night{run.From, run.To})
		}
		report(result)
	}
}

// readAhead parses ahead of the reconciler, on another core.
func readAhead(polls []Poll, opts ical.Options) <-chan Poll {
	read := make(chan Poll, 16)
	go func() {
		defer close(read)
		for _, p := range polls {
			opts.Window = feed.Window(p.at, opts.Zone)
			p.feed, p.err = readFeed(p.path, opts)
			read <- p
		}
	}()
	return read
}

func readFeed(path string, opts ical.Options) (ical.Feed, error) {
	file, err := os.Open(path)
	if err != nil {
		return ical.Feed{}, err
	}
	defer file.Close()
	body, err := io.ReadAll(io.LimitReader(file, ical.MaxBytes+1)) // Just enough to be refused as too large.
	if err != nil {
		return ical.Feed{}, err
	}
	return ical.Read(body, opts)
}

func (r *Result) count(plan reconcile.Plan, read ical.Feed) {
	r.Removed = len(plan.Withdrawn)
	for _, claim := range plan.Changed {
		if claim.New {
			r.Added++
		}
	}
	for _, w := range read.Warnings {
		r.Warnings = append(r.Warnings, w.String())
	}
}

// explain names the rules that the poll acted on, and the questions that it raised.
func (r *Result) explain(plan reconcile.Plan) {
	for rule, nights := range plan.Decided.All() {
		r.Decided = append(r.Decided, Decision{nights, rule, rule.Kind(), locale.Printer{Language: locale.English}.T("rule." + string(rule))})
	}
	for _, q := range plan.Questions {
		if q.New && !q.Nights.Empty() {
			r.Asks = append(r.Asks, q.Topic)
		}
	}
}
