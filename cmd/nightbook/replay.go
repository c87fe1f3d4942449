package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"nightbook/channels/feed"
	"nightbook/ical"
	"nightbook/internal/daemon"
	"nightbook/internal/locale"
	"nightbook/internal/settings"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/reconcile"
)

type replayCommand struct {
	Reading

	Dir string `arg:"" help:"A folder of polls of one feed, each named by its UTC fetch time, as in 20270310T081500Z.ics."`
}

// savedPoll is one file of the folder, read.
type savedPoll struct {
	at      time.Time
	path    string
	feed    ical.Feed
	refusal error
}

// replayed is what one poll did.
type replayed struct {
	At       time.Time         `json:"at"`
	Closed   [][2]night.Night  `json:"closed"`
	Added    int               `json:"added"`
	Removed  int               `json:"removed"`
	Error    string            `json:"error,omitempty"`
	Warnings []string          `json:"warnings,omitempty"`
	Decided  []decided         `json:"decided,omitempty"`
	Asks     []reconcile.Topic `json:"asks,omitempty"`
	status   reconcile.Status
	site     string
}

// decided is nights that a poll opened, or began to take for this site only.
type decided struct {
	Nights night.Set   `json:"nights"`
	Rule   ground.Rule `json:"rule"`
	Ground ground.Kind `json:"ground"`
	Why    string      `json:"why"`
}

// Run prints a line for each poll.
func (cmd *replayCommand) Run(c console) error {
	opts, err := cmd.options()
	if err != nil {
		return err
	}
	polls, err := listPolls(cmd.Dir, c.err)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(c.out)
	encoder := json.NewEncoder(out)
	listing := reconcile.Listing{Settings: daemon.ReconcileSettings(settings.Defaults()), Units: 1}
	var memory reconcile.Memory
	var ticket reconcile.Ticket
	var lastWhole time.Time
	failed := false
	for p := range readPolls(polls, opts) {
		line, today := replayed{At: p.at, Closed: [][2]night.Night{}}, night.At(p.at, opts.Zone)
		if p.refusal != nil {
			line.Error = p.refusal.Error()
		} else {
			ticket++
			listing.Site, _ = opts.Sites.Get(p.feed.Site)
			line.site = listing.Site.Name
			plan := memory.Poll(listing, reconcile.Calendar{Now: p.at, Zone: opts.Zone, Version: int64(ticket)},
				reconcile.Poll{Feed: p.feed, Ticket: ticket, AfterFailure: failed, Previous: lastWhole})
			line.count(plan, p.feed)
			line.explain(plan)
			if memory = plan.Memory; !p.feed.Partial {
				lastWhole = p.at
			}
		}
		failed, line.status = p.refusal != nil, memory.Status(today)
		for _, run := range line.status.Held.Within(night.Span(today, master.HorizonDays)).Runs() {
			line.Closed = append(line.Closed, [2]night.Night{run.From, run.To})
		}
		if cmd.JSON {
			_ = encoder.Encode(line) // Flush reports a failed write.
		} else {
			line.print(out)
		}
	}
	return out.Flush()
}

// listPolls returns the folder's polls in order.
func listPolls(dir string, warnings io.Writer) ([]savedPoll, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var polls []savedPoll
	for _, file := range files {
		if at, err := time.Parse(feed.EvidenceName, file.Name()); err == nil {
			polls = append(polls, savedPoll{at: at, path: filepath.Join(dir, file.Name())})
		} else if !strings.HasPrefix(file.Name(), ".") {
			fmt.Fprintf(warnings, "nightbook: skipping %q, which is not named by a fetch time\n", file.Name())
		}
	}
	if len(polls) == 0 {
		return nil, fmt.Errorf("%s has no file named by a UTC fetch time, as in 20270310T081500Z.ics", dir)
	}
	return polls, nil
}

// readPolls parses ahead of the reconciler, on another core.
func readPolls(polls []savedPoll, opts ical.Options) <-chan savedPoll {
	read := make(chan savedPoll, 16)
	go func() {
		defer close(read)
		for _, p := range polls {
			opts.Window = feed.Window(p.at, opts.Zone)
			var body []byte
			if body, p.refusal = readFile(p.path); p.refusal == nil {
				p.feed, p.refusal = ical.Read(body, opts)
			}
			read <- p
		}
	}()
	return read
}

func (r *replayed) count(plan reconcile.Plan, read ical.Feed) {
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
func (r *replayed) explain(plan reconcile.Plan) {
	for rule, nights := range plan.Decided.All() {
		r.Decided = append(r.Decided, decided{nights, rule, rule.Kind(), locale.Printer{Language: locale.English}.T("rule." + string(rule))})
	}
	for _, q := range plan.Questions {
		if q.New && !q.Nights.Empty() {
			r.Asks = append(r.Asks, q.Topic)
		}
	}
}

func (r *replayed) print(w io.Writer) {
	fmt.Fprintf(w, "%s  %d added, %d removed, %d nights closed\n", r.At.Format(time.RFC3339), r.Added, r.Removed, r.status.Held.Len())
	for _, detail := range [][2]string{
		{"refused", r.Error}, {"closed", r.status.Held.String()}, {"waiting to reopen", r.status.Waiting.String()},
		{"this site only", r.status.SiteOnly.String()}, {"warnings", strings.Join(r.Warnings, "; ")},
	} {
		if detail[1] != "" {
			fmt.Fprintf(w, "    %s: %s\n", detail[0], detail[1])
		}
	}
	for _, d := range r.Decided {
		fmt.Fprintf(w, "    open elsewhere: %s. %s\n", d.Nights, d.Why)
	}
	for _, topic := range r.Asks {
		fmt.Fprintf(w, "    asks the host: %s\n", locale.Printer{Language: locale.English}.T("alert."+string(topic)+".text", "Site", r.site))
	}
}
