package terms

import (
	"math"
	"math/big"
	"strconv"

	"nightbook/master/refusal"
)

// Money is an amount in the minor unit of the property's currency.
type Money int64

// Percent is a rate such as 2.5. It counts to two decimal places.
type Percent float64

// whole is 100%, in the hundredths in which rates are worked.
const whole = 100 * 100

func (p Percent) hundredths() int64 { return int64(math.Round(float64(p) * 100)) }

// Check refuses a rate that is not from 0 to 100, or has more than two decimal places.
func (p Percent) Check(field string) error {
	if p >= 0 && p <= 100 && math.Abs(float64(p)*100-float64(p.hundredths())) < 1e-6 {
		return nil
	}
	return refusal.BadField(field, "tariff.bad_percent")
}

// Of returns that part of an amount, to the nearest minor unit.
func (p Percent) Of(amount Money) Money { return amount.Share(p.hundredths(), whole) }

func (p Percent) String() string { return strconv.FormatFloat(float64(p), 'f', -1, 64) }

// Share returns so many parts in total of an amount that is not negative. A half rounds up.
func (m Money) Share(parts, total int64) Money {
	product := new(big.Int).Mul(big.NewInt(int64(m)), big.NewInt(parts))
	product.Add(product, big.NewInt(total/2))
	return Money(product.Div(product, big.NewInt(total)).Int64())
}

// Spread divides an amount in proportion to the weights, or evenly if all are zero. The parts add up to it.
func (m Money) Spread(weights []Money) []Money {
	total := Sum(weights)
	parts := make([]Money, len(weights))
	var weighed, given Money
	for i, weight := range weights {
		weighed += weight
		due := m.Share(int64(i+1), int64(len(weights)))
		if total > 0 {
			due = m.Share(int64(weighed), int64(total))
		}
		parts[i], given = due-given, due
	}
	return parts
}

// Sum adds amounts.
func Sum(amounts []Money) Money {
	var total Money
	for _, amount := range amounts {
		total += amount
	}
	return total
}
