package master

import (
	"cmp"
	"reflect"
	"slices"

	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// SiteAmounts are a stay's amounts as its site's download gives them. One that it does not give is nil.
type SiteAmounts struct {
	Total      *terms.Money `json:"total,omitzero"`
	Payout     *terms.Money `json:"payout,omitzero"`
	Commission *terms.Money `json:"commission,omitzero"`
}

// given tells one kind of file from another, such as reservations from earnings.
func (a SiteAmounts) given() [3]bool {
	return [3]bool{a.Total != nil, a.Payout != nil, a.Commission != nil}
}

// leavesRoomFor reports whether the amounts have a total and a blank commission, and the total would cover that one.
func (a SiteAmounts) leavesRoomFor(commission *terms.Money) bool {
	if a.Total == nil || a.Commission != nil || commission == nil {
		return false
	}
	return *cmp.Or(a.Payout, new(terms.Money))+*commission <= *a.Total
}

// datedAmounts are amounts with the dates that they were for.
type datedAmounts struct {
	SiteAmounts

	Dates night.Range `json:"dates,omitzero"`
}

func (s Stay) siteAmounts() SiteAmounts {
	a := SiteAmounts{Payout: s.Payout, Commission: s.Commission}
	if s.Quote != nil {
		a.Total = &s.Quote.Total
	}
	return a
}

// takeAmounts replaces the amounts that downloads gave, and none that a person entered. A file does not
// say when it was made, so amounts count as old once they have been seen.
func (e *Editor) takeAmounts(s *Stay, said datedAmounts, l *Learned) {
	if said.SiteAmounts == (SiteAmounts{}) || said.Dates.Empty() {
		return
	}
	known := s.fromDownload
	seen := slices.IndexFunc(known.Seen, func(a datedAmounts) bool { return reflect.DeepEqual(a, said) })
	if seen >= 0 && slices.ContainsFunc(known.Seen[seen+1:], func(later datedAmounts) bool { return later.given() == said.given() }) {
		l.KeptNewer = true
		return
	}
	has, filled, typed := s.siteAmounts(), known.Filled, false
	redated := filled.Dates != said.Dates // What this file leaves out was for other nights.
	take := func(has, filled **terms.Money, said *terms.Money) {
		switch {
		case !reflect.DeepEqual(*has, *filled):
			typed = typed || said != nil && !reflect.DeepEqual(*has, said)
		case *has == nil, seen < 0 && (said != nil || redated):
			*has, *filled = said, said
		}
	}
	take(&has.Total, &filled.Total, said.Total)
	take(&has.Payout, &filled.Payout, said.Payout)
	keepsCommission := said.leavesRoomFor(has.Commission)
	if !keepsCommission {
		take(&has.Commission, &filled.Commission, said.Commission)
	}
	with, err := e.withAmounts(*s, has, redated && filled.Total != nil)
	if err != nil {
		l.LeftOut = append(l.LeftOut, err)
		return
	}
	filled.Dates, l.KeptTyped, l.newAmounts = said.Dates, typed && seen < 0, seen < 0
	l.KeptCommission = keepsCommission && s.Quote != nil && with.Total() != s.Total()
	with.fromDownload.Filled = filled
	if seen < 0 {
		with.fromDownload.Seen = append(slices.Clip(known.Seen), said)
	}
	*s = with
}

// withAmounts returns the stay with those amounts. Its quote is made afresh if the total differs, or if asked.
func (e *Editor) withAmounts(s Stay, a SiteAmounts, requote bool) (_ Stay, err error) {
	s.Payout, s.Commission = a.Payout, a.Commission
	switch {
	case a.Total == nil:
		s.Quote = nil
	case s.Quote != nil && s.Quote.Total == *a.Total && !requote:
	case s.Dates.Len() > maxPricedNights:
		return s, refusal.BadField("total", "total.stay_too_long")
	default:
		tariff := cmp.Or(s.Quote, &terms.Quote{Tariff: e.Tariff(s.Room)}).Tariff
		if s.Quote, err = s.agreedQuoteFor(s.Dates.Len(), tariff, *a.Total); err != nil { // A site knows of no early departure.
			return s, err
		}
	}
	return s, s.checkPayout()
}

// handAmounts moves a site's amounts to another of its guest's stays, if that has none and is for the same dates.
// What downloads have said goes with them, so that a later one still tells its own from a person's.
func (s *Stay) handAmounts(to *Stay) (moved bool) {
	if !s.hasAmounts() || to.hasAmounts() || s.Dates != to.Dates || !s.TakesPayout() || !to.TakesPayout() {
		return false
	}
	to.Quote, to.Payout, to.Commission = s.Quote, s.Payout, s.Commission
	to.fromDownload.Seen, to.fromDownload.Filled = s.fromDownload.Seen, s.fromDownload.Filled
	s.Quote, s.Payout, s.Commission = nil, nil, nil
	s.fromDownload.Seen, s.fromDownload.Filled = nil, datedAmounts{}
	return true
}

// shareParty tells another of a guest's stays which size of party is a download's.
func (s Stay) shareParty(with *Stay) {
	if s.fromDownload.Party != 0 {
		with.fromDownload.Party, with.fromDownload.EarlierParties = s.fromDownload.Party, s.fromDownload.EarlierParties
	}
}
