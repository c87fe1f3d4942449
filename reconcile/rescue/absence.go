package rescue

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/refusal"
)

// ActionAbsent records that a guest did not come, or could not be reached. Its outcome says which.
const ActionAbsent Action = "absent"

// MayBeAbsent reports whether the party was due by now, and nobody has seen them.
func (b Brief) MayBeAbsent(p Party) bool { return b.checkMayBeAbsent(p) == nil }

func (b Brief) checkMayBeAbsent(p Party) error {
	switch {
	case p.Arrived != nil && *p.Arrived:
		return refusal.New(refusal.Conflict, "absent.has_arrived")
	case p.Dates.From > b.Property.Today(b.now): // Closing it sooner would only hide a guest who has no bed.
		return refusal.New(refusal.Conflict, "absent.not_due", "CheckIn", p.Dates.From)
	}
	return nil
}

// endAbsent takes a guest out of the case without giving them a bed. A no-show's nights are
// freed, on the agent's word. An unreachable guest may yet come, and so keeps them all.
func (w *Work) endAbsent(ctx context.Context, stay master.StayID, outcome master.Outcome) error {
	b, party, err := w.mover(ctx, stay)
	if err != nil {
		return err
	}
	if err := b.checkMayBeAbsent(party); err != nil {
		return err
	}
	for _, o := range w.openOffers(party.ID) {
		if err := w.drop(ctx, o, Withdrawn); err != nil {
			return err
		}
	}
	switch {
	case !party.Live(): // Its nights have gone already.
	case outcome == NoShow:
		err = w.markNoShow(ctx, b, party)
	default:
		err = w.home.MarkUnreached(ctx, party.ID, w.Case)
	}
	if err != nil {
		return err
	}
	if err := w.Log(ctx, Entry{Action: ActionAbsent, About: About{Stay: party.ID, Outcome: outcome}}); err != nil {
		return err
	}
	return w.CloseIfEnded(ctx, "", About{Outcome: outcome})
}

// markNoShow charges no fee to a guest who was to go elsewhere: the advised one, or any who has had an offer.
func (w *Work) markNoShow(ctx context.Context, b Brief, p Party) error {
	if _, err := w.home.MarkNoShow(ctx, p.ID); err != nil {
		return err
	}
	if b.Advice.Stay != p.ID && !slices.ContainsFunc(w.offers, func(o Offer) bool { return o.Stay == p.ID }) {
		return nil
	}
	return w.home.WaiveNoShowFee(ctx, p.ID)
}

// lastAbsence returns what the case's latest decision was about, if that is a no-show or an
// unreachable guest whose stay still says so. Otherwise it is zero.
func lastAbsence(ctx context.Context, q master.Querier, id master.CaseID) (about About, err error) {
	err = q.QueryRow(ctx, `
		SELECT l.about FROM case_log l JOIN stays s ON s.id = (l.about->>'stay')::uuid
		WHERE l.case_id = $1 AND l.action = $2 AND s.state = 'confirmed'
			AND CASE l.about->>'outcome' WHEN $3 THEN s.no_show ELSE NOT isempty(s.unreached) END
			AND NOT EXISTS (SELECT FROM walks k WHERE k.case_id = $1 AND NOT k.undone AND k.id > l.id)
		ORDER BY l.id DESC LIMIT 1`, id, ActionAbsent, NoShow).Scan(&about)
	if errors.Is(err, pgx.ErrNoRows) {
		return about, nil
	}
	return about, err
}

// movedNobody reports whether the case's latest decision was an absence or a withdrawal.
func movedNobody(ctx context.Context, q master.Querier, c master.Case) (bool, error) {
	if c.Outcome != "" {
		return Ending{Outcome: c.Outcome}.movesNobody(), nil
	}
	absence, err := lastAbsence(ctx, q, c.ID)
	return !absence.Stay.IsZero(), err
}

// expectAgain takes back an absence or a withdrawal, once its case has been reopened.
func (w *Work) expectAgain(ctx context.Context) error {
	absence, err := lastAbsence(ctx, w.tx, w.Case.ID)
	switch {
	case err != nil:
	case absence.Outcome == NoShow:
		err = w.home.UndoNoShow(ctx, absence.Stay)
	case absence.Outcome == Unreachable:
		err = w.home.MarkReached(ctx, absence.Stay)
	case w.Case.ByHand:
		err = w.home.ResumeCaseByHand(ctx, w.Case)
	}
	if err != nil {
		return err
	}
	return w.reload(ctx)
}

// expectGuest has a guest who could not be reached, and has come, need a bed again.
func (w *Work) expectGuest(ctx context.Context, stay master.StayID) error {
	if err := w.home.MarkReached(ctx, stay); err != nil {
		return err
	}
	return w.reload(ctx)
}
