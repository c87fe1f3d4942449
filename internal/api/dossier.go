package api

import (
	"time"

	"nightbook/internal/app"
	"nightbook/master/terms"
	"nightbook/reconcile/rescue"
)

var adviceWords = map[rescue.Reason]string{
	rescue.BookedLater:  "This booking was seen later.",
	rescue.BookedDirect: "This guest booked with us, so no site can object or charge.",
	rescue.CostsLeast:   "This guest's site is likely to charge least.",
	rescue.OtherArrived: "The other guest is already in the room.",
	rescue.Cancelled:    "This booking has been cancelled, but the guest may be on the road. Phone them first.",
	rescue.CannotStay:   "This guest cannot stay in their room.",
	rescue.AllArrived:   "Every guest seems to be in the room already. Ask the host who is there.",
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

type eventJSON struct {
	At       time.Time     `json:"at"`
	Actor    string        `json:"actor"`
	Action   rescue.Action `json:"action"`
	Detail   string        `json:"detail,omitempty"`
	Internal bool          `json:"internal,omitempty" doc:"No host sees it."`
}

func eventOf(e rescue.Entry) eventJSON {
	return eventJSON{e.At, e.Actor, e.Action, e.Detail, e.Internal}
}

type dossierJSON struct {
	Rescue

	PropertyName string        `json:"property_name"`
	HostPhone    string        `json:"host_phone"`
	Plan         planJSON      `json:"plan" doc:"As it stood when the case opened."`
	Parties      []partyJSON   `json:"parties"`
	Advice       adviceJSON    `json:"advice"`
	Offers       []offerJSON   `json:"offers"`
	Outside      []outsideJSON `json:"outside" doc:"The places outside the system that guests have been sent to."`
	KeptClosed   []date        `json:"kept_closed" doc:"The nights on which a case by hand keeps its room off sale."`
	Ledger       []chargeJSON  `json:"ledger" doc:"Its costs and refunds. GET /v1/settlements has who pays whom."`
	Moves        []moveJSON    `json:"moves" doc:"The beds with a price that its guests have in other houses."`
	Trail        []eventJSON   `json:"trail" doc:"Every action on the case, notes included."`
}

func dossierOf(d app.Dossier) dossierJSON {
	return dossierJSON{
		Rescue: rescueOf(d.Case), PropertyName: d.Property.Name, HostPhone: d.Property.Phone, Plan: planOf(d.Plan), Parties: each(d.Parties, partyOf),
		Advice: adviceJSON{idText(d.Advice.Stay), d.Advice.Reason, adviceWords[d.Advice.Reason]}, Offers: each(d.Offers, offerOf),
		Outside: each(d.Outside, outsideOf), KeptClosed: datesOf(d.KeptClosed),
		Ledger: ledgerOf(d.Ledger), Moves: each(d.Moves, moveOf),
		Trail: each(d.Trail, eventOf),
	}
}
