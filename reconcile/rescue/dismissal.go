package rescue

import (
	"context"

	"nightbook/master"
	"nightbook/master/ground"
)

// Dismissal is the answer that closed a case as having no second guest.
type Dismissal struct {
	Answer ground.Answer
	Stay   master.StayID // What it was said of.

	answered, closed, undone master.StayID // The trail's entries, as ids to compare with.
}

// Dismissal returns the answer that [Work.Undo] has just taken back.
func (w *Work) Dismissal(ctx context.Context) (d Dismissal, err error) {
	var about About
	err = w.tx.QueryRow(ctx, `
		WITH latest AS (SELECT DISTINCT ON (action) action, id, about FROM case_log WHERE case_id = $1 ORDER BY action, at DESC, id DESC)
		SELECT a.id, c.id, u.id, c.about FROM latest a, latest c, latest u
		WHERE (a.action, c.action, u.action) = ('answered', 'closed', 'undone')`, w.Case.ID).Scan(&d.answered, &d.closed, &d.undone, &about)
	d.Answer, d.Stay = ground.Answer(about.Answer), about.Stay
	return d, err
}

// Made reports whether a stay of the case's property was made by the answer, or by taking
// it back. Ids are in order of making, and both hold the property's lock throughout.
func (d Dismissal) Made(stay master.StayID) bool {
	return stay.Compare(d.answered) > 0 && stay.Compare(d.closed) < 0 || stay.Compare(d.undone) > 0
}
