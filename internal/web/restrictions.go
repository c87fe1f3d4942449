package web

import (
	"fmt"
	"strconv"
	"strings"

	"nightbook/master"
	"nightbook/master/terms"
)

func (v *visit) roomRestrictions() master.RoomRestrictions {
	return master.RoomRestrictions{MaxStay: v.number("max_stay"), Notice: terms.Notice{Days: v.number("notice_days"), CutOff: v.text("cut_off")}}
}

// yesOrNo reads a select that can also leave a value as it is.
func (v *visit) yesOrNo(name string) *bool { return ifTyped(v, name, v.text(name) == "true") }

func (v *visit) nightRestrictions() master.NightRestrictions {
	return master.NightRestrictions{
		MaxStay:         ifTyped(v, "max_stay", v.number("max_stay")),
		ClosedToArrival: v.yesOrNo("closed_to_arrival"), ClosedToDeparture: v.yesOrNo("closed_to_departure"),
	}
}

// restrictionMarks are a night's restrictions, as a cell of the calendar has room for.
type restrictionMarks struct {
	Length                 string // Such as "2+" or "2–7".
	NoArrival, NoDeparture bool
}

// markRestrictions returns a night's marks, or nil if it has none, and the same in words.
func (v *visit) markRestrictions(r terms.Rate) (*restrictionMarks, []string) {
	marks := &restrictionMarks{NoArrival: r.ClosedToArrival, NoDeparture: r.ClosedToDeparture}
	var words []string
	if r.MinStay > 1 {
		marks.Length, words = strconv.Itoa(r.MinStay)+"+", append(words, v.T("room.min_stay_n", "Count", r.MinStay))
	}
	if r.MaxStay > 0 {
		marks.Length, words = fmt.Sprintf("%d–%d", r.MinStay, r.MaxStay), append(words, v.T("restrictions.at_most", "Count", r.MaxStay))
	}
	if r.ClosedToArrival {
		words = append(words, v.T("restrictions.no_arrival"))
	}
	if r.ClosedToDeparture {
		words = append(words, v.T("restrictions.no_departure"))
	}
	if len(words) == 0 {
		return nil, nil
	}
	return marks, words
}

// waivedNotice names the restrictions that a stay has just been allowed to break.
func (v *visit) waivedNotice(waived terms.Breaches) string {
	var sentences []string
	for _, b := range waived {
		sentences = append(sentences, v.Sentence(v.Message(b.Message)))
	}
	if v.waiver() == terms.WaiveNothing { // A host needs no waiver to fit in an extra bed.
		return strings.Join(sentences, " ")
	}
	return v.T("restrictions.waived", "Restrictions", strings.Join(sentences, " "))
}
