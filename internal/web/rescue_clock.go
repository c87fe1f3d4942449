package web

import (
	"time"

	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// countdown is the time left, as a badge. Live pages keep it true to the minute.
type countdown struct{ Text, Tone string }

func (v *visit) countdown(deadline time.Time) countdown {
	left := deadline.Sub(v.Now)
	span := v.Span(max(left.Abs(), time.Minute))
	switch {
	case left <= 0:
		return countdown{v.T("rescue.overdue", "Span", span), "bad"}
	case left <= 30*time.Minute:
		return countdown{v.T("rescue.left", "Span", span), "warn"}
	}
	return countdown{Text: v.T("rescue.left", "Span", span)}
}

func (v *visit) caseClock(c master.Case) countdown {
	switch {
	case c.Closed != nil:
		return countdown{v.T("rescue.closed_ago", "Ago", v.Ago(*c.Closed)), "good"}
	case !c.Review.IsZero():
		return countdown{Text: v.T("rescue.to_review")}
	case rescue.Snoozed(c, v.Now):
		return countdown{Text: v.T("rescue.snoozed", "Span", v.Span(c.Due.Sub(v.Now)))}
	}
	return v.countdown(c.Due)
}
