package export

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"nightbook/internal/importer"
	"nightbook/internal/infra/spreadsheet"
	"nightbook/master"
	"nightbook/master/night"
)

const bookingHeadings = `property room check_in check_out kind status units guest phone guests site reference total note email
	tax_in_total tax_rates payments payout commission cancellation_terms cancellation_fee
	checked_in_at checked_out_at unit_names no_show left_on group_id moves_from sold_room earlier_rooms walked merged_with nights_in_total unanswered
	from_site app paid_to_app`

// bookings adds a row for each guest in each room, with the money of all the stays that stand for them.
func (x *exporter) bookings(ctx context.Context, p master.Property, stays []master.Stay, named map[master.RoomID]string) error {
	balances, err := master.Balances(ctx, x.q, stays)
	if err != nil {
		return err
	}
	unanswered, err := x.unanswered(ctx, p)
	if err != nil {
		return err
	}
	groups := map[master.StayID]string{} // By their balance's lead.
	for _, s := range stays {
		b := balances[s.ID]
		if groups[b.Lead] == "" && len(b.Charges()) > 1 {
			groups[b.Lead] = "G" + strconv.Itoa(len(groups)+1)
		}
		var movesFrom string
		if earlier, moves := s.Previous(b.Stays); moves {
			movesFrom = named[earlier.Room]
		}
		one, payments := b.AsOneStay(s.ID)
		if one.ID != s.ID { // It has outlived a cancelled stay, whose row has the money.
			one, payments = s, nil
		}
		if s.Live() && s.Nights.Empty() && !s.EndedEarly() { // Walked, or a closure of its own site alone.
			one.State, one.CancellationFee = master.Released, one.Gross()
		}
		x.add(importer.BookingsFile, stayCells(p, one, named[s.Room]), moneyCells(p, one, payments), deskCells(p, one),
			[]string{groups[b.Lead], spreadsheet.Text(movesFrom)}, importer.MovesCells(one, named),
			[]string{importer.MergedCell(entriesMergedWith(one, b.Stays), named), nightsInTotal(one), unanswered[s.ID], importer.FromSiteCell(b.FromSite(one))},
			appCells(p, one, b))
	}
	return nil
}

// unanswered returns which side each stay is of an open question of [master.SameGuest].
func (x *exporter) unanswered(ctx context.Context, p master.Property) (map[master.StayID]string, error) {
	open, err := master.Alerts(ctx, x.q, master.Scope{Property: p.ID}, false, master.Page[master.Alert]{})
	sides := map[master.StayID]string{}
	for _, q := range open {
		if q.Kind == master.SameGuest {
			sides[q.Stay], sides[q.OtherStay()] = importer.UnansweredGuest, importer.UnansweredEntry
		}
	}
	return sides, err
}

// entriesMergedWith returns the sites' entries that a stay stands for, less one whose site and code its row has taken.
func entriesMergedWith(lead master.Stay, stays []master.Stay) []master.Stay {
	return slices.DeleteFunc(slices.Clone(stays), func(s master.Stay) bool {
		inRow := lead.SoldRoom.IsZero() && s.Source == lead.Source && s.Code == lead.Code
		return s.MergedInto != lead.ID || !s.Live() || s.Source == master.Direct || inRow
	})
}

func stayCells(p master.Property, s master.Stay, room string) []string {
	var total string
	if s.Quote != nil {
		total = major(s.Total(), p.Currency)
	}
	return []string{
		spreadsheet.Text(p.Name), spreadsheet.Text(room), s.Dates.From.String(), s.Dates.To.String(), string(s.Kind), string(s.State), strconv.Itoa(s.Units),
		spreadsheet.Text(s.Guest.Name), spreadsheet.Text(s.Guest.Phone), strconv.Itoa(s.Guest.Party), spreadsheet.Text(s.Source),
		spreadsheet.Text(cmp.Or(s.Code, s.Reference)), total, spreadsheet.Text(s.Note), spreadsheet.Text(s.Guest.Email),
	}
}

// appCells leaves out what was paid to a booking app if the payments say it.
func appCells(p master.Property, s master.Stay, b master.Balance) []string {
	if b.AppRecords() {
		s.PaidToApp = nil
	}
	return []string{spreadsheet.Text(s.App), ifSet(s.PaidToApp, inCurrency(p.Currency))}
}

// nightsInTotal is empty unless the dates alone would not say how many nights the total is for.
func nightsInTotal(s master.Stay) string {
	if s.Quote == nil || s.LeftOn == 0 && len(s.Quote.Prices) == s.Dates.Len() {
		return ""
	}
	return strconv.Itoa(len(s.Quote.Prices))
}

func moneyCells(p master.Property, s master.Stay, payments []master.Payment) []string {
	var tax, rates string
	if q := s.Quote; q != nil && len(q.Tariff.Taxes)+len(p.Taxes) > 0 {
		tax, rates = cmp.Or(importer.TaxLinesCell(*q, p.Currency), importer.NoTax), importer.TaxesCell(q.Tariff.Taxes, p.Currency)
	}
	amount := inCurrency(p.Currency)
	return []string{
		tax, rates, importer.PaymentsCell(payments, p.Currency), ifSet(s.Payout, amount), ifSet(s.Commission, amount),
		importer.CancellationCell(s.CancellationTerms), ifSet(s.CancellationFee, amount),
	}
}

func deskCells(p master.Property, s master.Stay) []string {
	moment := func(t time.Time) string { return t.In(p.Zone).Format(importer.MomentLayout) }
	return []string{
		ifSet(s.CheckedIn, moment), ifSet(s.CheckedOut, moment), listCell(s.UnitNames),
		unlessZero(s.NoShow, spreadsheet.YesNo), unlessZero(s.LeftOn, night.Night.String),
	}
}
