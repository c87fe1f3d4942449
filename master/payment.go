package master

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/master/terms"
)

// PaymentMethod is how money changed hands.
type PaymentMethod string

// Payment is money that came in for a stay, or if negative, went back.
type Payment struct {
	ID         PaymentID
	Stay       StayID
	Amount     terms.Money
	Method     PaymentMethod
	Reference  string
	RecordedBy string
	RecordedAt time.Time
}

// Payments lists what has been recorded on the stays, oldest first.
func Payments(ctx context.Context, q Querier, stays []StayID) ([]Payment, error) {
	return collect(ctx, q, func(row pgx.Row) (p Payment, err error) {
		err = row.Scan(&p.ID, &p.Stay, &p.Amount, &p.Method, &p.Reference, &p.RecordedBy, &p.RecordedAt)
		return p, err
	}, `SELECT id, stay_id, amount, method, reference, recorded_by, recorded_at FROM payments WHERE stay_id = ANY($1) ORDER BY id`, stays)
}
