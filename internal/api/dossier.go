package api

import (
	"strings"
	"time"

	"nightbook/internal/app"
	"nightbook/internal/explain"
	"nightbook/master/terms"
	"nightbook/reconcile/rescue"
)

var adviceWords = map[rescue.Reason]string{
	rescue.BookedLater:  "This booking was seen later.",
	rescue.BookedDirect: "This guest booked with us, so no site can object or charge.",
	rescue.CostsLeast:   "This guest's site is likely to charge least.",
	rescue.OtherArrived: "The other guest is already in the room.",
	rescue.Cancelled:    "This booking has been cancelled, but the guest may be on the road. Phone them first.",
	rescue.AllArrived:   "Every guest seems to be in the room already. Ask the host who is there.",
}

// causeWords says what happened, and what would have prevented it.
var causeWords = map[rescue.Cause][2]string{
	rescue.SyncGap: {"{site} sold the nights before it had heard that they were taken.",
		"Refreshing the calendar on {site} straight after the first sale, or reaching it by push."},
	rescue.DeadFeed:        {"{site} could not be reached, so one of us heard of a sale late.", "Mending the connection when it began to fail."},
	rescue.StoppedFetching: {"{site} had stopped reading our feed.", "Checking that {site} still imports our link."},
	rescue.NotApplied: {"{site} had fetched the closure before we saw its sale. It applied it late or not at all, or exported the sale late.",
		"Nothing on our side. Take this timeline to {site}."},
	rescue.AlreadySold: {"Both stays were sold before {site} was connected.", "Connecting the sites sooner."},
	rescue.Unknown:     {"The connection to {site} has been deleted, and its records with it.", "Not known."},
	rescue.FewerBeds:   {"The room was left with fewer beds than it had guests.", "Moving a guest before taking beds away."},
}

type playbookJSON struct {
	AsOf        string   `json:"as_of,omitempty"`
	Source      string   `json:"source,omitempty"`
	Steps       []string `json:"steps"`
	WhoPays     string   `json:"who_pays"`
	MayRelocate bool     `json:"may_relocate" doc:"The site is known to let a host move its guest to another property."`
}

type partyJSON struct {
	Stay           stayJSON     `json:"stay"`
	Arrived        *bool        `json:"arrived,omitempty"`
	Paid           *terms.Money `json:"paid,omitempty" doc:"As an agent recorded it, or else from the stay's payments and payout."`
	Missing        []string     `json:"missing" doc:"The facts still to ask the host for, or to read from the stay's link."`
	Evidence       string       `json:"evidence,omitempty" doc:"Where the site's saved polls are, if it has a feed."`
	Playbook       playbookJSON `json:"playbook"`
	PenaltyPercent *int         `json:"penalty_percent,omitempty" doc:"What the site is likely to charge if the host cancels now."`
	Penalty        *terms.Money `json:"penalty,omitempty"`
}

func partyOf(p rescue.Party) partyJSON {
	b := p.Playbook
	out := partyJSON{
		Stay: stayOf(p.Stay), Arrived: p.Arrived, Paid: p.Paid, Missing: append([]string{}, p.Missing...),
		Playbook: playbookJSON{b.AsOf, b.Source, b.Steps, b.WhoPays, b.MayRelocate}, PenaltyPercent: p.PenaltyPercent, Penalty: p.Penalty(),
	}
	if !p.Connection.IsZero() {
		out.Evidence = "/v1/connections/" + p.Connection.String() + "/evidence"
	}
	return out
}

type adviceJSON struct {
	Stay   string        `json:"stay,omitempty" doc:"Who should move."`
	Reason rescue.Reason `json:"reason"`
	Why    string        `json:"why"`
}

type chargeJSON struct {
	At           time.Time   `json:"at"`
	Kind         rescue.Cost `json:"kind"`
	Amount       terms.Money `json:"amount"`
	HostPays     terms.Money `json:"host_pays"`
	PlatformPays terms.Money `json:"platform_pays"`
	Currency     string      `json:"currency"`
	Note         string      `json:"note,omitempty"`
}

type eventJSON struct {
	At     time.Time     `json:"at"`
	Actor  string        `json:"actor"`
	Action rescue.Action `json:"action"`
	Detail string        `json:"detail,omitempty"`
}

func eventOf(e rescue.Entry) eventJSON { return eventJSON{e.At, e.Actor, e.Action, e.Detail} }

type dossierJSON struct {
	Rescue

	PropertyName string       `json:"property_name"`
	HostPhone    string       `json:"host_phone"`
	Plan         planJSON     `json:"plan" doc:"As it stood when the case opened."`
	Parties      []partyJSON  `json:"parties"`
	Advice       adviceJSON   `json:"advice"`
	Offers       []offerJSON  `json:"offers"`
	Ledger       []chargeJSON `json:"ledger"`
	Trail        []eventJSON  `json:"trail" doc:"Every action on the case, notes included."`
}

func dossierOf(d app.Dossier) dossierJSON {
	return dossierJSON{
		Rescue: rescueOf(d.Case), PropertyName: d.Property.Name, HostPhone: d.Property.Phone, Plan: planOf(d.Plan), Parties: each(d.Parties, partyOf),
		Advice: adviceJSON{idText(d.Advice.Stay), d.Advice.Reason, adviceWords[d.Advice.Reason]}, Offers: each(d.Offers, offerOf),
		Ledger: each(d.Ledger, func(c rescue.Charge) chargeJSON {
			return chargeJSON{c.At, c.Kind, c.Amount, c.HostShare, c.Amount - c.HostShare, c.Currency, c.Note}
		}),
		Trail: each(d.Trail, eventOf),
	}
}

type timelineJSON struct {
	Cause       rescue.Cause `json:"cause" doc:"The likeliest. A site does not say when it made a sale, only we when we saw it."`
	Explanation string       `json:"explanation"`
	Prevention  string       `json:"prevention"`
	Events      []eventJSON  `json:"events"`
}

func (s *server) timelineOf(t explain.Timeline) timelineJSON {
	words, site := causeWords[t.Cause], strings.NewReplacer("{site}", s.siteName(t.Site))
	return timelineJSON{t.Cause, site.Replace(words[0]), site.Replace(words[1]), each(t.Events, eventOf)}
}
