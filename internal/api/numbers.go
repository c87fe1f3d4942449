package api

import (
	"context"
	"io"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/casereport"
	"nightbook/master"
	"nightbook/master/cause"
	"nightbook/master/night"
	"nightbook/master/terms"
)

// CaseFiguresJSON is what the numbers say of all the cases, and of each part of them.
type CaseFiguresJSON struct {
	Cases       int            `json:"cases" doc:"Without those in left_out."`
	Possible    int            `json:"possible" doc:"Those of them that are only suspected."`
	Open        int            `json:"open"`
	Met         int            `json:"deadlines_met" doc:"Closed by a person before the first deadline. Snoozing, taking over and undoing do not move that."`
	Missed      int            `json:"deadlines_missed" doc:"Open at the first deadline, or reopened and open after it."`
	ToBed       *timeToBedJSON `json:"time_to_bed,omitempty" doc:"From opening to closing, of the cases that ended rehoused or outside."`
	Costs       []caseCostJSON `json:"costs" doc:"One for each currency. It includes what was spent on the cases in left_out."`
	CostUnknown int            `json:"cost_unknown" doc:"Cases whose cost is not all known, since nobody has said what the guest's first booking was worth."`
}

type timeToBedJSON struct {
	Cases   int `json:"cases"`
	Median  int `json:"median_seconds"`
	Slow    int `json:"p90_seconds"`
	Longest int `json:"longest_seconds"`
}

type caseCostJSON struct {
	Currency string      `json:"currency"`
	Amount   terms.Money `json:"amount"`
	Host     terms.Money `json:"host_share"`
	Platform terms.Money `json:"platform_share"`
}

func wholeSeconds(d time.Duration) int { return int(d / time.Second) }

func caseFiguresOf(f casereport.Figures) CaseFiguresJSON {
	out := CaseFiguresJSON{
		Cases: f.Cases, Possible: f.Possible, Open: f.Open, Met: f.Met, Missed: f.Missed, CostUnknown: f.CostUnknown,
		Costs: each(f.Costs, func(c casereport.Cost) caseCostJSON { return caseCostJSON{c.Currency, c.Total(), c.Host, c.Platform} }),
	}
	if f.Housed() > 0 {
		out.ToBed = &timeToBedJSON{f.Housed(), wholeSeconds(f.MedianToBed()), wholeSeconds(f.SlowToBed()), wholeSeconds(f.LongestToBed())}
	}
	return out
}

type nightNumbersJSON struct {
	CaseFiguresJSON

	Date date `json:"date"`
}

type siteNumbersJSON struct {
	CaseFiguresJSON

	Site string `json:"site,omitempty" doc:"The one that the cause blames, if it blames any."`
}

type causeNumbersJSON struct {
	CaseFiguresJSON

	Cause cause.Cause `json:"cause"`
	Worst string      `json:"worst_property,omitempty" doc:"The one with the most of these cases."`
}

type outcomeNumbersJSON struct {
	CaseFiguresJSON

	Outcome master.Outcome `json:"outcome,omitempty" doc:"The open cases have none."`
}

type hostNumbersJSON struct {
	CaseFiguresJSON

	Account string `json:"account"`
	Name    string `json:"name"`
}

type propertyNumbersJSON struct {
	CaseFiguresJSON

	Property string `json:"property"`
	Name     string `json:"name"`
	Deleted  bool   `json:"deleted,omitempty"`
}

type leftOutJSON struct {
	FalseAlarms int `json:"false_alarms" doc:"Dismissed, or opened by hand and withdrawn."`
	Unconfirmed int `json:"unconfirmed" doc:"Only suspected, and ended by themselves."`
	Joined      int `json:"joined" doc:"Grew into another case, which is counted."`
	Reviews     int `json:"reviews" doc:"Never left a set-up review."`
}

type waitBandJSON struct {
	From  int `json:"from_seconds"`
	To    int `json:"to_seconds,omitempty" doc:"Not itself included. The last band has no end."`
	Cases int `json:"cases"`
}

type numbersJSON struct {
	CaseFiguresJSON

	LeftOut     leftOutJSON           `json:"left_out"`
	LongestOpen int                   `json:"longest_open_seconds"`
	Waits       []waitBandJSON        `json:"by_time_to_bed"`
	Nights      []nightNumbersJSON    `json:"by_night" doc:"By a case's first night, in order. Nights with none are left out. The lists below begin with the most cases."`
	Sites       []siteNumbersJSON     `json:"by_site"`
	Causes      []causeNumbersJSON    `json:"by_cause"`
	Outcomes    []outcomeNumbersJSON  `json:"by_outcome"`
	Hosts       []hostNumbersJSON     `json:"by_host"`
	Properties  []propertyNumbersJSON `json:"by_property"`
}

func numbersOf(n casereport.Numbers) numbersJSON {
	return numbersJSON{
		CaseFiguresJSON: caseFiguresOf(n.Figures), LeftOut: leftOutJSON(n.LeftOut), LongestOpen: wholeSeconds(n.LongestOpen),
		Waits: each(n.Waits, func(b casereport.WaitBand) waitBandJSON {
			return waitBandJSON{wholeSeconds(b.From), wholeSeconds(b.To), b.Cases}
		}),
		Nights: each(n.Nights, func(p casereport.Part[night.Night]) nightNumbersJSON {
			return nightNumbersJSON{caseFiguresOf(p.Figures), dateOf(p.Key)}
		}),
		Sites: each(n.Sites, func(p casereport.Part[string]) siteNumbersJSON {
			return siteNumbersJSON{caseFiguresOf(p.Figures), p.Key}
		}),
		Causes: each(n.Causes, func(p casereport.CausePart) causeNumbersJSON {
			return causeNumbersJSON{caseFiguresOf(p.Figures), p.Key, idText(p.Worst.ID)}
		}),
		Outcomes: each(n.Outcomes, func(p casereport.Part[master.Outcome]) outcomeNumbersJSON {
			return outcomeNumbersJSON{caseFiguresOf(p.Figures), p.Key}
		}),
		Hosts: each(n.Hosts, func(p casereport.Part[*casereport.Host]) hostNumbersJSON {
			return hostNumbersJSON{caseFiguresOf(p.Figures), p.Key.ID.String(), p.Key.Name}
		}),
		Properties: each(n.Properties, func(p casereport.Part[*casereport.Property]) propertyNumbersJSON {
			return propertyNumbersJSON{caseFiguresOf(p.Figures), p.Key.ID.String(), p.Key.Name, p.Key.Deleted}
		}),
	}
}

type numbersQuery struct {
	From     date   `query:"from" doc:"Only cases whose first night is this one or later."`
	To       date   `query:"to" doc:"Only cases whose first night is before this one."`
	Account  string `query:"account"`
	Property string `query:"property"`
}

func (in *numbersQuery) filter() master.CasePart {
	scope := master.Scope{Account: idOf[master.Account](in.Account), Property: idOf[master.Property](in.Property)}
	return master.CasePart{Scope: scope, From: in.From.night(), To: in.To.night()}
}

func (s *server) numbersRoutes() {
	handle(s, operation{
		id: "get-numbers", route: "GET /v1/rescue-numbers", summary: "Add up cases: how many, why, how quickly and at what cost",
		detail: "A host gets their own account's. With no dates it covers every case.",
	}, func(ctx context.Context, who account.Token, in *numbersQuery) (numbersJSON, error) {
		n, err := s.app.Numbers(ctx, who, in.filter())
		return numbersOf(n), err
	})

	download(s, operation{id: "get-numbers-csv", route: "GET /v1/rescue-numbers.csv", summary: "Add up cases, as CSV"}, csvType,
		func(ctx context.Context, who account.Token, in *numbersQuery, w io.Writer) (string, error) {
			n, err := s.app.Numbers(ctx, who, in.filter())
			if err != nil {
				return "", err
			}
			return "double-bookings.csv", n.WriteCSV(w, func(id string) string { return id })
		})
}
