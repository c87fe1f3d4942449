package importer

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

func (m *propertyImport) importNights(ctx context.Context) error {
	if len(m.planned.Nights) == 0 {
		return nil
	}
	today := m.property.Today(m.now)
	overrides, err := master.NightOverrides(ctx, m.tx, m.property.ID, today)
	if err != nil {
		return err
	}
	for _, n := range m.planned.Nights {
		if !n.Dates.Empty() && n.Dates.To <= today {
			m.report.Nights.Count(Skipped)
			continue
		}
		err := m.rowWithDetails(ctx, n.Place, &m.report.Nights, n.details, func(tx pgx.Tx, e *master.Editor, said details) (Outcome, error) {
			n.details = said
			return m.importRun(ctx, tx, e, n, overrides)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *propertyImport) importRun(ctx context.Context, tx pgx.Tx, e *master.Editor, n Nights, overrides []master.NightOverride) (Outcome, error) {
	room, err := m.roomNamed("room", n.Room)
	if err != nil {
		return 0, err
	}
	values := master.NightValues{MinStay: n.MinStay, Units: n.Units, Closed: n.Closed, NightRestrictions: readNightRestrictions(m.reader(n.details))}
	price, err := n.Price.In(m.property.Currency)
	if err != nil {
		return 0, err
	}
	if n.Price.Given() {
		values.Price = &price
	}
	coming := night.Range{From: max(n.Dates.From, m.property.Today(m.now)), To: n.Dates.To}
	tag, err := tx.Exec(ctx, `INSERT INTO imported_rows (property_id, key) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		m.property.ID, m.Box.Fingerprint(fmt.Append(nil, room.ID, n.Dates, values)))
	if err != nil {
		return 0, err
	}
	saysTheSame := func(s master.NightOverride) bool {
		return s.Room == room.ID && s.Dates == coming && s.String() == values.String()
	}
	if tag.RowsAffected() == 0 || slices.ContainsFunc(overrides, saysTheSame) {
		return Known, nil
	}
	var tooFew bool
	err = tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM nights WHERE room_id = $1 AND night >= $2 AND night < $3 AND booked + held > $4)`,
		room.ID, coming.From, coming.To, n.Units).Scan(&tooFew)
	if err != nil {
		return 0, err
	}
	if tooFew {
		return 0, refusal.BadField("units", "import.fewer_than_booked")
	}
	_, err = e.EditNights(ctx, room.ID, master.NightsEdit{NightValues: values, Dates: n.Dates, ExtraUnits: true})
	return Added, err
}
