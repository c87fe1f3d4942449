package web

import (
	"nightbook/channels"
	"nightbook/channels/manual"
	"nightbook/internal/exposure"
	"nightbook/internal/notify"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// alertView is an alert, with the way to put it right.
type alertView struct {
	master.Alert

	Title, Text string
	// Fix is a form that settles it in one tap, and Link the page where it is dealt with. Either may be missing.
	Fix, Link link
}

// alertViews puts into words the alerts that are neither questions nor tasks, which Today shows in their own ways.
func (s *server) alertViews(v *visit, alerts []master.Alert) (views []alertView) {
	for _, a := range alerts {
		if manual.IsTask(a.Kind) || isQuestion(a) || len(views) == pageSize {
			continue
		}
		n := alertView{Alert: a, Title: notify.Title(v.Printer, s.app.Sites(), a), Text: notify.Words(v.Printer, s.app.Sites(), a)}
		n.Fix, n.Link = v.remedy(a)
		views = append(views, n)
	}
	return views
}

func (v *visit) remedy(a master.Alert) (fix, page link) {
	to := func(path, key string) link { return link{Path: path, Label: v.T(key)} }
	connection := connectionPath(a.Seller.ID)
	calendar := to(calendarPath(a.Property, a.Nights.Bounds().From), "today.open_calendar")
	switch a.Kind {
	case rescue.AlertOfferReceived, rescue.AlertOfferAccepted, rescue.AlertOfferUndone, rescue.AlertOfferChanged, rescue.AlertOfferCrowded:
		return link{}, to("/offers/"+a.Subject, "today.see_offer")
	case rescue.AlertAtRisk, rescue.AlertTooSmall, rescue.AlertChanged:
		return link{}, to("/rescues/"+a.Subject, "offer.see_case")
	case notify.FeedFailing, notify.FeedPartial:
		return to(connection+"/read", "today.read"), to(connection, "night.see_connection")
	case notify.NeverFetched, notify.FetchStopped:
		if v.mayManage() {
			return link{}, to(connection+"/setup", "today.copy_link")
		}
	case exposure.AlertUnfetched, exposure.AlertUnsent:
		return link{}, to("/exposures", "exposure.see")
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
