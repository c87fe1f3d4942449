package master

import (
	"reflect"

	"nightbook/master/terms"
)

// FromSite says which of a stay's values its site's download gave, and so may replace.
type FromSite struct {
	Total, Payout, Commission bool
	Party                     int // Its size, or zero.
}

// FromSite returns those of a stay from [Balance.AsOneStay], whose values may be of any that is merged with it.
func (b Balance) FromSite(one Stay) (from FromSite) {
	has := one.siteAmounts()
	gave := func(filled, has *terms.Money) bool { return has != nil && reflect.DeepEqual(filled, has) }
	for _, s := range b.ChargeOf(one.ID).merged {
		known := s.fromDownload
		from.Total = from.Total || gave(known.Filled.Total, has.Total)
		from.Payout = from.Payout || gave(known.Filled.Payout, has.Payout)
		from.Commission = from.Commission || gave(known.Filled.Commission, has.Commission)
		if known.Party == one.Guest.Party {
			from.Party = known.Party
		}
	}
	return from
}

// markSites lets downloads replace those of the facts that came from one.
func (f StayFacts) markSites(_ *Editor, s *Stay) error {
	if f.FromSite.Party != 0 && f.FromSite.Party == s.Guest.Party {
		s.fromDownload.Party = f.FromSite.Party
	}
	filled := &s.fromDownload.Filled
	mark := func(isSites bool, filled **terms.Money, said, has *terms.Money) bool {
		isSites = isSites && said != nil && reflect.DeepEqual(said, has)
		if isSites {
			*filled = said
		}
		return isSites
	}
	has := s.siteAmounts()
	total := mark(f.FromSite.Total, &filled.Total, f.Total, has.Total)
	payout := mark(f.FromSite.Payout, &filled.Payout, f.Payout, has.Payout)
	commission := mark(f.FromSite.Commission, &filled.Commission, f.Commission, has.Commission)
	if (total || payout || commission) && (f.TotalNights == 0 || f.TotalNights == s.Dates.Len()) {
		filled.Dates = s.Dates
	}
	return nil
}
