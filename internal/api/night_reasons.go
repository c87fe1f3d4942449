package api

import (
	"fmt"

	"nightbook/internal/explain"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/ground"
)

type reasonJSON struct {
	Cause   master.ClosureCause `json:"cause" enum:"past,beyond_horizon,closed,notice,stay,echo,set_aside,allotted,preparation"`
	Message string              `json:"message"`
	Room    string              `json:"room" doc:"Where the cause lies: this room, or one linked to it."`
	Stay    string              `json:"stay,omitempty"`
	// Connection is whose entry, echo or allotment it is.
	Connection string `json:"connection,omitempty"`
	Allotment  string `json:"allotment,omitempty"`
}

type shownJSON struct {
	Connection string      `json:"connection"`
	Rule       ground.Rule `json:"rule"`
	Message    string      `json:"message"`
}

func shownOf(s explain.Shown) shownJSON {
	return shownJSON{s.ID.String(), s.Rule, locale.Printer{Language: locale.English}.T("rule." + string(s.Rule))}
}

type explanationJSON struct {
	Night   nightJSON    `json:"night"`
	Reasons []reasonJSON `json:"reasons"`
	Shown   []shownJSON  `json:"shown,omitempty" doc:"The sites that show it closed, where that closes nothing else."`
	History []lineJSON   `json:"history" doc:"The latest changes to this night, newest first."`
}

func (s *server) reasonOf(r master.ClosureReason, n date) reasonJSON {
	out := reasonJSON{Cause: r.Cause, Room: r.Room.ID.String(), Stay: idText(r.Stay.ID), Connection: idText(r.Stay.Connection)}
	switch r.Cause {
	case master.CausePast:
		out.Message = "The night has passed."
	case master.CauseHorizon:
		out.Message = fmt.Sprintf("Nights are for sale only %d days ahead.", master.HorizonDays)
	case master.CauseClosed:
		out.Message = r.Room.Name + " is marked closed."
	case master.CauseNotice:
		out.Message = r.Room.Name + " needs more notice. A host may still book it, with ignore_restrictions."
	case master.CauseEcho:
		out.Connection = r.Seller.ID.String()
		out.Message = s.siteName(r.Seller.Site) + " still shows a closure that we have withdrawn, and could have sold the night unseen. " +
			"It reopens when that goes, or when you release it."
	case master.CauseSetAside:
		out.Connection = r.Seller.ID.String()
		out.Message = "Units of " + r.Room.Name + " are set aside for " + s.siteName(r.Seller.Site) + "."
	case master.CauseAllotted:
		out.Connection, out.Allotment = sellerText(r.Seller), r.Allotment.ID.String()
		out.Message = s.allotmentWords(r.Allotment, r.Room.Name, n.night())
	case master.CausePreparation:
		out.Message = fmt.Sprintf("It is kept empty for preparation, next to the stay in %s from %s.", r.Room.Name, r.Stay.StayedDates())
	case master.CauseStay:
		out.Message = s.stayWords(r.Stay, r.Room.Name, n)
	}
	return out
}

func (s *server) stayWords(stay master.Stay, room string, n date) string {
	what := map[master.Kind]string{master.Booking: "booked", master.Block: "blocked", master.Unknown: "booked or blocked"}[stay.Kind]
	where := "here"
	if stay.Source != master.Direct {
		where = "on " + s.siteName(stay.Source)
	} else if stay.App != "" {
		where = "on " + stay.App
	}
	switch {
	case stay.State == master.Held:
		return room + " is held while a guest pays."
	case stay.Walked.Contains(n.night()):
		return fmt.Sprintf("The guest %s %s has been sent elsewhere, but that site still shows them in %s.", what, where, room)
	case !stay.Dates.Contains(n.night()):
		return fmt.Sprintf("%s was %s %s. The night has left that feed, and reopens once that is certain.", room, what, where)
	default:
		return fmt.Sprintf("%s is %s %s, from %s.", room, what, where, stay.Dates)
	}
}

func (s *server) siteName(id string) string {
	if site, known := s.app.Sites().Get(id); known && id != "other" {
		return site.Name
	}
	if id == "other" {
		return "another site"
	}
	return id
}
