package importer

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/bill"
	"nightbook/master"
)

// withTerms returns a property's details with the taxes, discounts and cancellation terms that the sheet gives.
func (m *propertyImport) withTerms(d master.PropertyDetails, said details) master.PropertyDetails {
	r := detailReader{said, &master.Property{PropertyDetails: d}, &m.report}
	setDetail(r, "taxes", &d.Taxes, cell.taxes)
	setDetail(r, "stay_discounts", &d.StayDiscounts, cell.discounts)
	setDetail(r, "cancellation", &d.Cancellation, cell.cancellation)
	return d
}

func setIssuer(r detailReader, i *bill.Issuer) {
	setDetail(r, "legal_name", &i.LegalName, cell.words)
	setDetail(r, "address", &i.Address, cell.words)
	setDetail(r, "gstin", &i.GSTIN, cell.words)
}

func (c cell) series() (bill.Series, error) {
	series, ok := bill.ParseSeries(c.text)
	if !ok {
		return 0, c.refuseUnlike("T/26-27/0042")
	}
	return series, nil
}

// importBilling says who a new property's bills are from. Any property is kept from the numbers that it used elsewhere.
func (m *propertyImport) importBilling(ctx context.Context, tx pgx.Tx, e *master.Editor, said details, outcome Outcome) error {
	if len(said) == 0 {
		return nil
	}
	r := m.reader(said)
	if last := readDetail(r, "invoice_series", cell.series); last != nil {
		if err := bill.MarkSeriesUsed(ctx, tx, m.property.ID, *last); err != nil {
			return err
		}
	}
	if outcome == Known {
		return m.noteOtherTerms(ctx, tx, said)
	}
	_, err := bill.UpdateIssuer(ctx, tx, e, func(i *bill.Issuer) { setIssuer(r, i) })
	return err
}

// noteOtherTerms says so if a property that is here already keeps other terms than the sheet's.
func (m *propertyImport) noteOtherTerms(ctx context.Context, tx pgx.Tx, said details) error {
	kept, err := bill.GetIssuer(ctx, tx, m.property.ID)
	if err != nil {
		return err
	}
	issuer, p := kept, m.property
	setIssuer(m.reader(said), &issuer)
	d := m.withTerms(p.PropertyDetails, said)
	if issuer != kept || !slices.Equal(d.Taxes, p.Taxes) || !slices.Equal(d.StayDiscounts, p.StayDiscounts) || !slices.Equal(d.Cancellation, p.Cancellation) {
		m.report.Note(m.planned.Place, "", "import.note.other_terms", "Property", p.Name)
	}
	return nil
}

// setRoomTerms gives a room the tariff, restrictions and unit names that the sheet does.
func setRoomTerms(r detailReader, d *master.RoomDetails) {
	setDetail(r, "included_guests", &d.IncludedGuests, cell.count)
	setDetail(r, "extra_guest_price", &d.ExtraGuestPrice, cell.amount)
	setDetail(r, "max_stay", &d.MaxStay, cell.count)
	setDetail(r, "notice_days", &d.Notice.Days, cell.count)
	setDetail(r, "cut_off", &d.Notice.CutOff, cell.clock)
	setDetail(r, "preparation_nights", &d.PreparationNights, cell.count)
	setDetail(r, "unit_names", &d.UnitNames, cell.names)
}

func readNightRestrictions(r detailReader) master.NightRestrictions {
	return master.NightRestrictions{
		MaxStay:           readDetail(r, "max_stay", cell.count),
		ClosedToArrival:   readDetail(r, "closed_to_arrival", cell.flag),
		ClosedToDeparture: readDetail(r, "closed_to_departure", cell.flag),
	}
}
