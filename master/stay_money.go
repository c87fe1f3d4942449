package master

import "nightbook/master/terms"

// StayMoney is what a stay earns, beside its quote. An amount that nobody has told us is nil.
type StayMoney struct {
	// CancellationFee is owed in place of the total, by a guest who did not stay.
	CancellationFee *terms.Money
	// Payout is what the stay's site passes on to the host, and Commission what it keeps.
	Payout, Commission *terms.Money
}

func (m *StayMoney) columns() columns {
	return columns{{"cancellation_fee", &m.CancellationFee}, {"payout", &m.Payout}, {"commission", &m.Commission}}
}
