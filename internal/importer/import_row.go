package importer

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
)

// row runs f all or nothing, and counts its outcome. A refusal becomes the row's problem.
func (m *propertyImport) row(ctx context.Context, at Place, tally *Tally, f func(pgx.Tx, *master.Editor) (Outcome, error)) error {
	return m.rowWithDetails(ctx, at, tally, nil, func(tx pgx.Tx, e *master.Editor, _ details) (Outcome, error) { return f(tx, e) })
}

// lock returns the editor that rows share.
func (m *propertyImport) lock(ctx context.Context) (_ *master.Editor, err error) {
	if m.editor == nil {
		m.editor, err = master.Lock(ctx, m.tx, m.property.ID, m.who.Actor())
	}
	return m.editor, err
}

// rowWithDetails is [propertyImport.row], but tries again without a detail that is refused.
// Rows share an editor until one fails: each lock leaves a dead version of the
// property's row, which every later query of the transaction has to step over.
func (m *propertyImport) rowWithDetails(ctx context.Context, at Place, tally *Tally, all details,
	f func(pgx.Tx, *master.Editor, details) (Outcome, error),
) error {
	var outcome Outcome
	notes := m.report.Notes
	err := m.leavingOutRefused(all, func(said details) (err error) {
		if _, err := m.lock(ctx); err != nil {
			return err
		}
		err = pgx.BeginFunc(ctx, m.tx, func(tx pgx.Tx) (err error) {
			outcome, err = f(tx, m.editor, said)
			return err
		})
		if err != nil {
			m.editor = nil
		}
		return err
	})
	if err != nil {
		m.report.Notes = notes
		return m.report.addProblem(at, err)
	}
	tally.Count(outcome)
	m.outcomes.add(at, outcome)
	return nil
}
