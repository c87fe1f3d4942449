package web

import (
	"cmp"
	"strings"

	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// look is how a stay is shown wherever it appears.
type look struct {
	Title string // Who it is, as far as we know.
	What  string // Its kind and its site.
	Class string
	Icon  string // Empty for a guest.
}

func stayPath(id master.StayID) string { return "/stays/" + id.String() }

func (v *visit) look(s master.Stay) look {
	from := v.site(s.SoldBy())
	direct := s.SoldBy() == master.Direct
	switch {
	case s.Live() && s.WalkedAway():
		return v.walkedLook(s)
	case s.Live() && !s.Connection.IsZero() && s.Nights.Empty() && !s.EndedEarly():
		return look{v.T("stay.verdict_site_only", "Site", from), from.Name, "block", "block"}
	case s.Kind == master.Block && direct:
		return look{cmp.Or(s.Note, v.T("stay.block")), v.T("stay.block"), "block", "block"}
	case s.Kind == master.Block:
		return look{v.T("stay.block"), v.T("stay.block_on", "Site", from), "block", "block"}
	case s.State != master.Confirmed && s.State != master.Cancelled:
		return look{cmp.Or(s.Guest.Name, v.T("stay.hold")), v.T("stay.hold"), "hold", "clock"}
	case s.Kind == master.Unknown:
		return look{Title: cmp.Or(s.Guest.Name, from.Name), What: v.T("stay.unknown_on", "Site", from), Class: from.Class}
	case s.SoldByApp() && v.balanceOf(s.ID).Prepaid:
		return look{Title: cmp.Or(s.Guest.Name, v.T("stay.guest_of", "Site", from)), What: v.T("prepaid.through", "App", from), Class: from.Class}
	case !s.Replaces.IsZero():
		return look{Title: cmp.Or(s.Guest.Name, v.T("stay.guest")), What: v.T("stay.from_rescue"), Class: from.Class}
	case direct:
		return look{Title: cmp.Or(s.Guest.Name, v.T("stay.guest")), What: from.Name, Class: from.Class}
	}
	return look{Title: cmp.Or(s.Guest.Name, v.T("stay.guest_of", "Site", from)), What: v.T("stay.booked_on", "Site", from), Class: from.Class}
}

// walkedLook is for the nights on which a stay's guest sleeps elsewhere.
func (v *visit) walkedLook(s master.Stay) look {
	what := v.walkedLabel(s)
	switch {
	case s.Connection.IsZero():
	case s.TookRefund():
		what = v.T("stay.refunded_on", "Site", v.site(s.Source))
	default:
		what = v.T("stay.walked_on", "Site", v.site(s.Source))
	}
	return look{cmp.Or(s.Guest.Name, v.walkedLabel(s)), what, "block", "rescues"}
}

func (v *visit) walkedLabel(s master.Stay) string {
	if s.TookRefund() {
		return v.T("stay.refunded")
	}
	return v.T("stay.walked")
}

// note returns a stay's note, translated if the rescue desk wrote it.
func (v *visit) note(text string) string {
	if text == rescue.HeldNote {
		return v.T("stay.note_held")
	}
	if text == master.KeptClosedNote {
		return v.T("by_hand.block_note")
	}
	if home, ok := strings.CutPrefix(text, rescue.RescuedNote); ok && !strings.Contains(home, "\n") {
		return v.T("stay.note_rescued", "Home", strings.TrimSuffix(home, "."))
	}
	return text
}
