package master

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"nightbook/master/terms"
)

// TakeSiteFee makes what a site has paid for a cancelled stay its cancellation fee, payout and commission.
// Like other amounts from a download, it replaces none that a person entered or a later file gave.
func (e *Editor) TakeSiteFee(ctx context.Context, id StayID, d Download) (Stay, Learned, error) {
	old, err := e.Stay(ctx, id)
	if err != nil {
		return old, Learned{}, err
	}
	s := old
	l := Learned{LeftOut: s.takeDetails(d.StayDetails)}
	e.takeFee(&s, d.SiteAmounts, &l)
	l.Was, l.Is = SiteValues{SiteAmounts: old.siteAmounts(), Fee: old.CancellationFee}, SiteValues{SiteAmounts: s.siteAmounts(), Fee: s.CancellationFee}
	l.Changed = old.StayDetails != s.StayDetails || !reflect.DeepEqual(l.Was, l.Is)
	e.saveLearned(old, s)
	return s, l, e.flush(ctx)
}

// SitePaysFee reports whether a download has given that payout as what the stay's site pays for its cancellation.
func (s Stay) SitePaysFee(payout *terms.Money) bool {
	return slices.ContainsFunc(s.fromDownload.Fees, func(fee SiteAmounts) bool { return reflect.DeepEqual(fee.Payout, payout) })
}

// feePaidToSite reports whether the stay's cancellation fee is one that its site has collected.
func (s Stay) feePaidToSite() bool { return len(s.fromDownload.Fees) > 0 }

// gross returns what the guest paid for amounts that have a payout.
func (a SiteAmounts) gross() terms.Money {
	return *cmp.Or(a.Total, new(*a.Payout+*cmp.Or(a.Commission, new(terms.Money))))
}

func (e *Editor) takeFee(s *Stay, said SiteAmounts, l *Learned) {
	known, has := s.fromDownload, s.siteAmounts()
	var last SiteAmounts
	if n := len(known.Fees); n > 0 {
		last = known.Fees[n-1]
	}
	samePayout := reflect.DeepEqual(said.Payout, last.Payout)
	switch fee := s.CancellationFee; {
	case reflect.DeepEqual(said, last), samePayout && said.Total == nil:
		return
	case !samePayout && s.SitePaysFee(said.Payout):
		l.KeptNewer = true
		return
	case fee != nil && *fee > 0 && *fee != said.gross() && (last.Payout == nil || *fee != last.gross()):
		l.KeptTyped = true
		return
	}
	if said.Commission == nil && reflect.DeepEqual(said.Payout, has.Payout) { // The site pays all that it would have.
		said.Commission = has.Commission
	}
	filled := known.Filled
	take := func(has, filled **terms.Money, said *terms.Money) {
		if *has == nil || reflect.DeepEqual(*has, *filled) {
			*has, *filled = said, said
		} else if !reflect.DeepEqual(*has, said) {
			l.KeptTyped = true
		}
	}
	take(&has.Payout, &filled.Payout, said.Payout)
	take(&has.Commission, &filled.Commission, said.Commission)
	if has.Total == nil || *has.Total < said.gross() { // The fee's taxes are worked out from a total.
		take(&has.Total, &filled.Total, said.Total)
	}
	with, err := e.withAmounts(*s, has, false)
	with.CancellationFee = new(said.gross())
	if err := cmp.Or(err, with.checkFee(with.CancellationFee)); err != nil {
		l.LeftOut = append(l.LeftOut, err)
		return
	}
	with.fromDownload.Filled, with.fromDownload.Fees = filled, append(slices.Clip(known.Fees), said)
	*s = with
}

// forgetSiteFee is for a stay that is back. It drops the amounts that were the fee's, for the next download to fill in.
func (s *Stay) forgetSiteFee() {
	if !s.feePaidToSite() {
		return
	}
	fee, filled := s.fromDownload.Fees[len(s.fromDownload.Fees)-1], &s.fromDownload.Filled
	if reflect.DeepEqual(s.siteAmounts().Total, fee.Total) {
		s.Quote, filled.Total = nil, nil
	}
	if reflect.DeepEqual(s.Payout, fee.Payout) {
		s.Payout, filled.Payout = nil, nil
	}
	if reflect.DeepEqual(s.Commission, fee.Commission) {
		s.Commission, filled.Commission = nil, nil
	}
	s.fromDownload.Fees = nil
}
