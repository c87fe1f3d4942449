package master

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// appPrefix sets booking apps apart from sites, whose ids have no colon.
const appPrefix = "app:"

// SoldBy returns who sold the stay: [Direct], a site, or a booking app as [AppOf] reads it.
// An app's stay is made here, so its Source is Direct.
func (s Stay) SoldBy() string { return SoldBy(s.Source, s.App) }

// SoldBy is [Stay.SoldBy] for a stay with that source and app.
func SoldBy(source, app string) string {
	if app == "" || source != Direct {
		return source
	}
	return appPrefix + app
}

// SourceOf returns the Source of a stay with that [Stay.SoldBy].
func SourceOf(soldBy string) string {
	if _, byApp := AppOf(soldBy); byApp {
		return Direct
	}
	return soldBy
}

// AppOf returns the booking app that a result of [Stay.SoldBy] names, if it is one.
func AppOf(soldBy string) (app string, ok bool) {
	if app, ok = strings.CutPrefix(soldBy, appPrefix); !ok {
		return "", false
	}
	return app, true
}

// AppIsNamed is false for a booking app that is known only by the id of its token.
func AppIsNamed(app string) bool { return uuid.Validate(app) != nil }

// refuseIfKept refuses a booking app more nights at a property that is kept from apps. To the app they are taken.
func (p Property) refuseIfKept(nights night.Set) error {
	if !p.KeptFromApps || nights.Empty() {
		return nil
	}
	refused := refusal.New(refusal.NightsTaken, "property.not_for_apps")
	refused.Nights = nights
	return refused
}

// markPaidToApp is for a booking that its app has just made, since an app takes payment first.
func (s *Stay) markPaidToApp() { s.PaidToApp = new(s.Total()) }

// SetPaidToApp says how much a booking's guest paid its app, for all of that app's stays in its balance.
func (e *Editor) SetPaidToApp(ctx context.Context, id StayID, amount terms.Money) (Stay, error) {
	stay, err := e.Stay(ctx, id)
	if err != nil {
		return stay, err
	}
	b, err := e.balance(ctx, stay)
	switch {
	case err != nil:
		return stay, err
	case !stay.SoldByApp():
		return stay, refusal.BadField("paid_to_app", "prepaid.not_an_apps_booking")
	case b.AppRecords():
		return stay, refusal.New(refusal.Conflict, "prepaid.app_records").At("paid_to_app")
	}
	if err := checkBetween("paid_to_app", amount, 0, maxPrice); err != nil || b.SaidPaidToApp != nil && *b.SaidPaidToApp == amount {
		return stay, err
	}
	sold, cancelled := b.appsStays()
	for _, s := range cancelled {
		s.PaidToApp = new(min(amount, s.feePaidToApp()))
		amount -= *s.PaidToApp
		e.save(s)
	}
	for i, share := range amount.Spread(totalsOf(sold)) {
		sold[i].PaidToApp = &share
		e.save(sold[i])
	}
	e.recordMoney(stay, ActionPrepaidChanged)
	if err := e.flush(ctx); err != nil {
		return stay, err
	}
	return e.Stay(ctx, id)
}

// FollowAppsChange is for a change that a booking's own app has made to its total. The app settles
// that with a guest who pays it, whereas what a host adds is to pay at the house.
func (e *Editor) FollowAppsChange(ctx context.Context, stay Stay, by terms.Money) (Stay, error) {
	if by == 0 || !stay.SoldByApp() {
		return stay, nil
	}
	b, err := e.balance(ctx, stay)
	if err != nil || b.SaidPaidToApp == nil || *b.SaidPaidToApp == 0 {
		return stay, err
	}
	return e.SetPaidToApp(ctx, stay.ID, max(0, *b.SaidPaidToApp+by))
}

// SoldByApp reports whether the stay is, or was, a booking that an app made.
func (s Stay) SoldByApp() bool {
	return s.App != "" && s.Kind == Booking && (s.State == Confirmed || s.State == Cancelled)
}

// AppRecords reports whether a booking app has recorded any of the payments. Those are then all that it took.
func (b Balance) AppRecords() bool {
	return slices.ContainsFunc(b.Payments, func(p Payment) bool { return p.ByApp })
}

// appsStays returns the stays that a booking app sold, and apart from them any rooms that were cancelled while others stand.
func (b Balance) appsStays() (sold, cancelled []Stay) {
	for _, s := range b.Stays {
		switch {
		case !s.SoldByApp():
		case s.Live() || s.Superseded:
			sold = append(sold, s)
		default:
			cancelled = append(cancelled, s)
		}
	}
	if len(sold) == 0 {
		return cancelled, nil
	}
	return sold, cancelled
}

// feePaidToApp returns what a booking app keeps of a cancelled stay's money. The rest goes back, and pays for no other room.
func (s Stay) feePaidToApp() terms.Money {
	if s.PaidToApp == nil || s.CancellationFee == nil {
		return 0
	}
	return min(*s.PaidToApp, *s.CancellationFee)
}

// addPaidToApp counts what the guest paid a booking app, up to what is due on its stays. Anything
// beyond that is the app's to give back, so it never makes a refund at the house.
func (b *Balance) addPaidToApp(dueOnApps terms.Money) {
	sold, cancelled := b.appsStays()
	if len(sold) == 0 {
		return
	}
	b.App = sold[0].App
	taken := sumPaid(b.Payments, func(p Payment) bool { return p.ByApp })
	if !b.AppRecords() && slices.ContainsFunc(sold, func(s Stay) bool { return s.PaidToApp != nil }) {
		for _, s := range sold {
			if s.PaidToApp != nil {
				taken += *s.PaidToApp
			}
		}
		for _, s := range cancelled {
			taken += s.feePaidToApp()
		}
		b.SaidPaidToApp = new(taken)
		// A payment through the site is the app passing the same money on.
		passedOn := sumPaid(paymentsOn(slices.Concat(sold, cancelled), b.Payments), func(p Payment) bool { return p.Method == ThroughSite })
		b.PaidToApp = max(0, min(min(taken, dueOnApps)-passedOn, b.ToPay()))
	}
	b.Prepaid = dueOnApps > 0 && taken >= dueOnApps && b.ToPay() == 0
}

// TakenByApp returns what the guest paid a booking app, as it has said or recorded.
func (b Balance) TakenByApp() terms.Money {
	if b.SaidPaidToApp != nil {
		return *b.SaidPaidToApp
	}
	return sumPaid(b.Payments, func(p Payment) bool { return p.ByApp })
}
