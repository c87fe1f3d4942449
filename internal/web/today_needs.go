package web

import (
	"slices"

	"nightbook/channels"
	"nightbook/channels/manual"
	"nightbook/internal/exposure"
	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/reconcile"
	"nightbook/reconcile/rescue"
)

// need is an alert, with the way to put it right.
type need struct {
	master.Alert

	Title, Text string
	// Fix is a form that settles it in one tap, and Link the page where it is dealt with. Either may be missing.
	Fix, Link link
	Doubted   []master.Stay // The entries to check, if it asks for that.
}

func (s *server) needs(v *visit, property master.PropertyID) ([]need, error) {
	alerts, err := s.app.Alerts(v.ctx, v.who, property, false, master.Page[master.Alert]{Limit: pageSize})
	// Today shows the tasks themselves, which cannot be dismissed.
	alerts = slices.DeleteFunc(alerts, func(a master.Alert) bool { return manual.IsTask(a.Kind) })
	needs := make([]need, len(alerts))
	for i := 0; i < len(alerts) && err == nil; i++ {
		a := alerts[i]
		needs[i] = need{Alert: a, Title: notify.Title(v.Printer, s.app.Sites(), a), Text: notify.Words(v.Printer, s.app.Sites(), a)}
		needs[i].Fix, needs[i].Link = v.remedy(a)
		needs[i].Doubted, err = s.app.Doubted(v.ctx, v.who, a)
	}
	return needs, err
}

func (v *visit) remedy(a master.Alert) (fix, page link) {
	to := func(path, key string) link { return link{Path: path, Label: v.T(key)} }
	connection := connectionPath(a.Seller.ID)
	calendar := to(calendarPath(a.Property, a.Nights.Bounds().From), "today.open_calendar")
	switch a.Kind {
	case rescue.AlertOfferReceived, rescue.AlertOfferAccepted, rescue.AlertOfferUndone:
		return link{}, to("/offers/"+a.Subject, "today.see_offer")
	case master.AlertKind(reconcile.MassRelease):
		return to(connection+"/release", "today.release"), calendar
	case master.AlertKind(reconcile.LinkedRoom), master.AlertKind(reconcile.LongClosure):
		return link{}, to(nightPath(a.Room, a.Nights.Bounds().From), "today.see_nights")
	case notify.FeedFailing:
		return to(connection+"/read", "today.read"), to(connection, "night.see_connection")
	case notify.NeverFetched, notify.FetchStopped:
		if v.mayManage() {
			return link{}, to(connection+"/setup", "today.copy_link")
		}
	case exposure.AlertUnfetched, exposure.AlertUnsent:
		return link{}, to("/exposures", "exposure.see")
	case master.TakenForGuest, master.TakenForBlock:
		return link{}, calendar
	case master.CalendarBroken:
		return link{}, to("/health", "nav.health")
	case channels.AlertHandoverStuck:
		return link{}, to(propertyPath(a.Property)+"/festivals", "today.see_handover")
	}
	switch {
	case a.Property.IsZero():
		return link{}, to("/subscriptions", "night.see_connection")
	case !a.Stay.IsZero():
		return link{}, to(stayPath(a.Stay), "night.see_stay")
	case !a.Seller.ID.IsZero():
		return link{}, to(connection, "night.see_connection")
	}
	return link{}, calendar
}
