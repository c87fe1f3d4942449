package master

import (
	"slices"

	"nightbook/master/night"
	"nightbook/master/terms"
)

// Balance is what a guest should pay, and has paid. Stays share one if they are merged or
// superseded, are of one group, or if one replaces another in the same property.
type Balance struct {
	// Lead is the stay under which it is counted. Those that share a balance have the same one,
	// which does not change when a stay is cancelled.
	Lead     StayID
	Stays    []Stay // Oldest first, in whatever state.
	Payments []Payment
	Due      *terms.Money // Nil if nobody has told us.
	// PaidToSite is what a payout shows that the guest has paid a site, beyond the payments.
	PaidToSite terms.Money
	// App is the booking app that sold its stays, if one did. SaidPaidToApp is the sum of their [StayMoney.PaidToApp],
	// where that applies, and PaidToApp as much of it as counts beyond the payments.
	App           string
	SaidPaidToApp *terms.Money
	PaidToApp     terms.Money
	// Prepaid says that the guest paid that app for all that it sold, and owes nothing at the house.
	Prepaid bool
	// Unrecorded says that it has no payments, and that this does not show that the guest has not paid.
	Unrecorded bool
}

// OfGroup reports whether the balance is for several rooms side by side.
func (b Balance) OfGroup() bool { return sideBySide(b.Stays) }

// Recorded returns the sum of the payments, less refunds.
func (b Balance) Recorded() terms.Money {
	return sumPaid(b.Payments, func(Payment) bool { return true })
}

// Paid returns all that the guest has paid, to the house, a site or an app, less refunds.
func (b Balance) Paid() terms.Money { return b.Recorded() + b.PaidToSite + b.PaidToApp }

// Owed returns what is still to pay, which is negative if money should go back, and nil if it is not known.
func (b Balance) Owed() *terms.Money {
	if b.Due == nil {
		return nil
	}
	return new(*b.Due - b.Paid())
}

// ToPay returns what the total leaves to pay after the payments, if it is known.
func (b Balance) ToPay() terms.Money {
	if b.Due == nil {
		return 0
	}
	return max(0, *b.Owed())
}

// ToCollect is [Balance.ToPay], unless the guest may well have paid without our being told.
func (b Balance) ToCollect() terms.Money {
	if b.Unrecorded {
		return 0
	}
	return b.ToPay()
}

// ToRefund returns what is known to be owed to the guest.
func (b Balance) ToRefund() terms.Money {
	if b.Due == nil {
		return 0
	}
	return max(0, -*b.Owed())
}

// Refund is [Balance.ToRefund], but nil if money has been paid and it is not known what is due.
func (b Balance) Refund() *terms.Money {
	if b.Due == nil && b.Recorded() > 0 {
		return nil
	}
	return new(b.ToRefund())
}

// IfCancelled returns the balance as it would be with one of its stays cancelled for a fee.
func (b Balance) IfCancelled(id StayID, fee terms.Money) Balance {
	stays := slices.Clone(b.Stays)
	for i := range stays {
		if stays[i].ID == id {
			stays[i].State, stays[i].CancellationFee = Cancelled, &fee
		}
	}
	return newBalance(stays, b.Payments)
}

// OfApp returns the balance of those of the stays that a booking app made, of which there
// must be one. The app knows what it took, so only payments count as paid. With no app it returns the whole.
func (b Balance) OfApp(app string) Balance {
	if app == "" {
		return b
	}
	sold := slices.DeleteFunc(slices.Clone(b.Stays), func(s Stay) bool { return s.App != app })
	stays := slices.Clone(sold)
	for i := range stays {
		stays[i].PaidToApp = nil
	}
	own := newBalance(stays, paymentsOn(stays, b.Payments))
	own.Stays, own.SaidPaidToApp, own.Prepaid = sold, b.SaidPaidToApp, own.Prepaid || b.Prepaid
	return own
}

func paymentsOn(stays []Stay, payments []Payment) []Payment {
	return slices.DeleteFunc(slices.Clone(payments), func(p Payment) bool {
		return !slices.ContainsFunc(stays, func(s Stay) bool { return s.ID == p.Stay })
	})
}

// newBalance adds up what each room's guest owes, once however many stays stand for them.
func newBalance(stays []Stay, payments []Payment) Balance {
	b := Balance{Stays: stays, Payments: payments, Due: new(terms.Money(0))}
	b.Lead = stays[max(0, slices.IndexFunc(stays, func(s Stay) bool { return s.MergedInto.IsZero() }))].ID
	var dueOnApps terms.Money
	for _, merged := range linked(stays, func(s Stay) []StayID { return []StayID{s.MergedInto} }) {
		due, toSite := b.dueFrom(merged)
		if due != nil && !toSite && slices.ContainsFunc(merged, Stay.SoldByApp) {
			dueOnApps += *due
		}
		if slices.ContainsFunc(merged, Stay.TakesPayout) {
			// What went through a site is the site's to refund, and is not paid a second time by the payout.
			// On a booking app's stay, that method means the app.
			notOfApps := slices.DeleteFunc(slices.Clone(merged), func(s Stay) bool { return s.App != "" })
			recorded := sumPaid(paymentsOn(notOfApps, payments), func(p Payment) bool { return p.Method == ThroughSite })
			if due != nil {
				due = new(max(*due, recorded))
			}
			if toSite {
				b.PaidToSite += *due - max(0, recorded)
			}
		}
		if due == nil || b.Due == nil {
			b.Due = nil
			continue
		}
		*b.Due += *due
	}
	b.addPaidToApp(dueOnApps)
	return b
}

// dueFrom returns what the guest of some merged stays should pay, and whether a site has collected it.
func (b Balance) dueFrom(merged []Stay) (due *terms.Money, toSite bool) {
	standing := standingFor(merged)
	if len(standing) == 0 {
		var fee terms.Money
		for _, s := range merged {
			if s.CancellationFee != nil {
				fee = max(fee, *s.CancellationFee)
			}
		}
		return &fee, slices.ContainsFunc(merged, Stay.feePaidToSite)
	}
	var free night.Set
	for _, s := range standing {
		free = free.Union(s.Refunded)
	}
	if i := slices.IndexFunc(standing, func(s Stay) bool { return s.TakesPayout() && s.PaidToSite() }); i >= 0 {
		return new(standing[i].grossWithout(free)), true
	}
	if i := slices.IndexFunc(standing, func(s Stay) bool { return s.CancellationFee != nil }); i >= 0 {
		return standing[i].CancellationFee, false
	}
	i := slices.IndexFunc(standing, func(s Stay) bool { return s.Quote != nil })
	if i < 0 {
		return nil, false
	}
	priced := standing[i]
	if priced.Replaces.IsZero() {
		return new(priced.grossWithout(free)), false
	}
	first := slices.IndexFunc(b.Stays, func(s Stay) bool { return s.ID == priced.Replaces })
	if first < 0 { // The house that sent the guest settles it.
		return nil, false
	}
	if b.Stays[first].Live() || b.Stays[first].Superseded {
		free = free.Union(night.SetOf(b.Stays[first].Dates))
	}
	return new(priced.grossWithout(free)), false
}

// standingFor returns those of a guest's merged stays whose amounts count: the lead, the other live ones,
// and then those that they superseded. It returns none if the guest is not coming. An unlabelled entry
// that outlives a cancelled booking is only its copy.
func standingFor(merged []Stay) []Stay {
	cancelled := slices.ContainsFunc(merged, func(s Stay) bool { return s.Kind == Booking && !s.Live() && !s.Superseded })
	var leads, others, superseded []Stay
	for _, s := range merged {
		switch {
		case s.Superseded:
			superseded = append(superseded, s)
		case !s.Live(), cancelled && s.Kind != Booking:
		case s.MergedInto.IsZero():
			leads = append(leads, s)
		default:
			others = append(others, s)
		}
	}
	if len(leads)+len(others) == 0 {
		return nil
	}
	return slices.Concat(leads, others, superseded)
}

// grossWithout returns the part of a known [Stay.Gross] that is left without some nights, by what each cost.
func (s Stay) grossWithout(nights night.Set) terms.Money {
	gross := *s.Gross()
	if nights.Empty() {
		return gross
	}
	weights := make([]terms.Money, s.Dates.Len())
	if s.Quote != nil {
		weights = s.Quote.NetByNight(s.Dates.Len())
	}
	for i, part := range gross.Spread(weights) {
		if nights.Contains(s.Dates.From.Add(i)) {
			gross -= part
		}
	}
	return gross
}
