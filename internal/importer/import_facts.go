package importer

import (
	"cmp"
	"context"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// readFacts reads a row's money and arrival. A block has neither.
func (m *propertyImport) readFacts(b Booking) (f master.StayFacts) {
	if b.Kind == master.Block {
		return f
	}
	r := m.reader(b.details)
	setDetail(r, "guest.email", &f.Email, cell.words)
	f.Total = readDetail(r, "total", cell.amount)
	setDetail(r, "nights_in_total", &f.TotalNights, cell.count)
	setDetail(r, "taxes", &f.TaxRates, cell.taxes)
	setDetail(r, "tax", &f.TaxLines, cell.taxLines)
	f.Payout, f.Commission, f.Fee = readDetail(r, "payout", cell.amount), readDetail(r, "commission", cell.amount), readDetail(r, "fee", cell.amount)
	setDetail(r, "cancellation", &f.Cancellation, cell.cancellation)
	setDetail(r, "from_site", &f.FromSite, func(c cell) (master.FromSite, error) { return c.fromSite(b.Guest.Party) })
	f.Payments = readPayments(r, b)
	f.CheckedIn, f.CheckedOut = readDetail(r, "checked_in_at", cell.moment), readDetail(r, "checked_out_at", cell.moment)
	setDetail(r, "unit_names", &f.UnitNames, cell.names)
	return f
}

// readEarlyEnd reads whether a guest did not come, or when they left. A later room of theirs ends with the first.
func (m *propertyImport) readEarlyEnd(b Booking) (noShow bool, leftOn night.Night) {
	if b.Kind == master.Block {
		return false, 0
	}
	r := m.reader(b.details)
	setDetail(r, "no_show", &noShow, cell.flag)
	setDetail(r, "left_on", &leftOn, cell.date)
	_, laterRoom := b.details["moves_from"]
	switch {
	case !laterRoom && (noShow || leftOn != 0) && b.Dates.From > m.property.Today(m.now):
		field := "left_on"
		if noShow {
			field = "no_show"
		}
		m.report.noteLeftEmpty(b.Place, refusal.BadField(field, "stay.not_begun", "CheckIn", b.Dates.From))
		return false, 0
	case noShow:
		return true, 0
	case leftOn != 0 && (leftOn >= b.Dates.To || !laterRoom && leftOn <= b.Dates.From):
		m.report.noteLeftEmpty(b.Place, refusal.BadField("left_on", "stay.departure_outside", "CheckIn", b.Dates.From, "CheckOut", b.Dates.To))
		return false, 0
	}
	return false, leftOn
}

// addStay makes a row a stay of its own.
func (m *propertyImport) addStay(ctx context.Context, e *master.Editor, b Booking, room master.RoomID, moves moves, duplicates []master.Stay) (master.StayID, error) {
	existing := master.ExistingStay{
		Claim: master.Claim{Room: room, Dates: b.Dates, Units: b.Units, StayDetails: b.StayDetails, Reference: b.Reference},
		Kind:  b.Kind, Source: cmp.Or(b.Source, master.Direct), Facts: m.readFacts(b), Cancelled: b.Cancelled, PossibleDuplicates: duplicates,
		Sold: b.Downloaded || b.sheet.exported, SoldRoom: moves.soldRoom, Earlier: moves.earlier, Walked: moves.walked, Merged: moves.merged,
	}
	existing.NoShow, existing.LeftOn = m.readEarlyEnd(b)
	if b.sheet.exported { // In a host's own sheet, a column "App" may mean anything.
		r := m.reader(b.details)
		setDetail(r, "app", &existing.SoldByApp, cell.words)
		existing.PaidToApp = readDetail(r, "paid_to_app", cell.amount)
	}
	stay, leftOut, err := e.AddExisting(ctx, existing)
	if err != nil {
		return stay.ID, err
	}
	m.report.noteLeftEmpty(b.Place, leftOut...)
	m.awaitConnection(stay)
	return stay.ID, nil
}

// fillIn gives a stay that is here already what it lacks. A row that has been imported before
// says nothing of the guest's arrival, which the host may have taken back since.
func (m *propertyImport) fillIn(ctx context.Context, e *master.Editor, id master.StayID, b Booking, importedBefore bool) error {
	stay, err := e.Stay(ctx, id)
	if err != nil {
		return err
	}
	if stay, err = e.SetDetails(ctx, id, stay.Or(b.StayDetails)); err != nil {
		return err
	}
	facts := m.readFacts(b)
	if facts.Payments, err = m.paymentsToAdd(ctx, b.Place, stay, facts.Payments); err != nil {
		return err
	}
	noShow, leftOn := m.readEarlyEnd(b)
	if (noShow || leftOn != 0) && !stay.EndedEarly() && !importedBefore {
		m.report.Note(b.Place, "", "import.note.ended_early")
	}
	if importedBefore {
		facts.CheckedIn, facts.CheckedOut, facts.UnitNames = nil, nil, nil
	}
	if noShow && !stay.NoShow {
		facts.Fee = nil
	}
	leftOut, err := e.AddFacts(ctx, id, facts)
	m.report.noteLeftEmpty(b.Place, leftOut...)
	return err
}
