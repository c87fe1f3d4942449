package master

import (
	"fmt"

	"nightbook/master/ground"
	"nightbook/master/night"
)

// reopen is the only way in which sync, an import or an adoption takes nights from
// a stay. It records the rule for each, and leaves closed any that has none.
func (e *Editor) reopen(stay *Stay, why ground.Findings) {
	for rule, nights := range why.Within(stay.Nights).All() {
		if rule.Kind() == "" {
			continue
		}
		stay.Nights = stay.Nights.Minus(nights)
		e.record(HistoryLine{Action: ActionVacated, Room: stay.Room, Stay: stay.ID, Nights: nights, Rule: rule})
	}
}

// withdraw opens a stay's nights from first on. It cancels the stay, or cuts it
// short if earlier nights were slept.
func (e *Editor) withdraw(stay *Stay, first night.Night, rule ground.Rule) error {
	if rule.Kind() == "" {
		return fmt.Errorf("stay %s cannot be withdrawn on %q, which is no ground", stay.ID, rule)
	}
	stay.Freed = stay.Freed.Before(first)
	slept := stay.Nights.Before(first).Within(stay.Dates)
	if slept.Empty() {
		stay.State = Cancelled
		e.record(HistoryLine{Action: ActionCancelled, Room: stay.Room, Stay: stay.ID, Nights: stay.Nights, Rule: rule})
	} else {
		e.reopen(stay, ground.Findings{rule: stay.Nights.Minus(slept)})
		stay.Dates.To = slept.Bounds().To
	}
	e.save(*stay)
	return nil
}

// mergeOnGround is the only way in which a stay is made one with another, or with a seller's sale.
func (e *Editor) mergeOnGround(stay Stay, action Action, rule ground.Rule) error {
	if rule.Kind() == "" {
		return fmt.Errorf("stay %s cannot be %s on %q, which is no ground", stay.ID, action, rule)
	}
	e.save(stay)
	e.record(HistoryLine{Action: action, Room: stay.Room, Stay: stay.ID, Nights: stay.Nights, Rule: rule})
	return nil
}
