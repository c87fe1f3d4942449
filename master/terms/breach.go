package terms

import (
	"slices"

	"nightbook/master/refusal"
)

// Rule names a restriction. The API shows its values.
type Rule string

// The restrictions.
const (
	NoticeRule    Rule = "notice"
	ArrivalRule   Rule = "closed_to_arrival"
	MinStayRule   Rule = "min_stay"
	MaxStayRule   Rule = "max_stay"
	DepartureRule Rule = "closed_to_departure"
	PartyRule     Rule = "sleeps"

	PreparationRule Rule = "preparation_nights"
)

// Breach is one restriction that a stay breaks.
type Breach struct {
	Rule    Rule
	Field   string // The input that would have to change.
	Message refusal.Message
}

// Breaches are all that one stay breaks.
type Breaches []Breach

// Has reports whether that rule is broken.
func (b Breaches) Has(rule Rule) bool {
	return slices.ContainsFunc(b, func(breach Breach) bool { return breach.Rule == rule })
}

// Refuse returns a refusal that names every breach which is not waived, or nil if all are.
func (b Breaches) Refuse(waive Waiver) error {
	var refused *refusal.Error
	for _, breach := range b {
		switch {
		case waive == WaiveAll, waive == WaiveMinStay && breach.Rule == MinStayRule:
		case refused != nil:
			refused.Code = refusal.Restricted
			refused.Message = refusal.NewMessage("restriction.both", "First", refused.Message, "Second", breach.Message)
		case breach.Rule == MinStayRule:
			refused = &refusal.Error{Code: refusal.MinimumStay, Field: breach.Field, Message: breach.Message}
		default:
			refused = &refusal.Error{Code: refusal.Restricted, Field: breach.Field, Message: breach.Message}
		}
	}
	if refused == nil {
		return nil
	}
	return refused
}
