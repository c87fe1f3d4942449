package app

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/master"
	"nightbook/master/refusal"
)

// Import is a plan being carried out. Each property has a transaction of its own,
// and each row a savepoint, so a refused row or a run cut short loses nothing. It
// adds what is missing and changes nothing else, so it can be repeated. It reads no site.
type Import struct {
	Plan   *importer.Plan
	Report importer.Report
	// DryRun does all the same work, and rolls it back.
	DryRun bool
}

// PlanImport reads files for an import.
func (a *App) PlanImport(ctx context.Context, who account.Token, files []importer.File, opts importer.Options, dryRun bool) (*Import, error) {
	err := mayManage.check(who)
	if opts.Account = cmp.Or(opts.Account, who.Account); err == nil && !opts.Account.IsZero() {
		_, err = a.account(ctx, who, mayManage, opts.Account)
	}
	if err != nil {
		return nil, err
	}
	plan, err := importer.Read(files, a.Sites(), opts)
	if err != nil {
		return nil, err
	}
	return &Import{plan, plan.Report, dryRun}, nil
}

var errDryRun = errors.New("a dry run is rolled back")

// Import goes on with the properties that are not done, for as long as more says so after each.
func (a *App) Import(ctx context.Context, who account.Token, im *Import, more func() bool) error {
	if err := mayManage.check(who); err != nil {
		return err
	}
	defer im.Report.Sort()
	for im.Report.Done < im.Report.Total {
		var m mover
		_, err := write(ctx, a, func(tx pgx.Tx) (struct{}, error) {
			// The report is a copy, which counts only if the transaction does.
			m = mover{App: a, who: who, tx: tx, dryRun: im.DryRun, opts: im.Plan.Options, house: im.Plan.Houses[im.Report.Done], report: im.Report}
			err := m.moveIn(ctx)
			if err == nil && im.DryRun {
				err = errDryRun
			}
			return struct{}{}, err
		})
		if err != nil && !errors.Is(err, errDryRun) {
			return err
		}
		im.Report = m.report
		if im.Report.Done++; !more() {
			break
		}
	}
	return nil
}

// mover imports one property.
type mover struct {
	*App

	who      account.Token
	tx       pgx.Tx
	dryRun   bool
	opts     importer.Options
	house    *importer.House
	report   importer.Report
	property master.Property
	rooms    []master.Room
	now      time.Time
	editor   *master.Editor // Nil until a row needs one.
}

func (m *mover) moveIn(ctx context.Context) error {
	var outcome importer.Outcome
	err := pgx.BeginFunc(ctx, m.tx, func(tx pgx.Tx) (err error) {
		outcome, err = m.findProperty(ctx, tx)
		return importer.Rename(err, "name", "property")
	})
	if refusal.CodeOf(err) != "" {
		for _, at := range m.house.Places() {
			_ = m.report.Refused(at, err)
		}
		return nil
	} else if err != nil {
		return err
	}
	if m.house.Listed {
		m.report.Properties.Count(outcome)
	}
	for _, step := range []func(context.Context) error{m.importRooms, m.importFeeds, m.importNights, m.importBookings} {
		m.editor = nil // So that a connection sees the later steps as a later version.
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// findProperty finds the house's property or makes it, and locks it.
func (m *mover) findProperty(ctx context.Context, tx pgx.Tx) (outcome importer.Outcome, err error) {
	h := m.house
	// Two imports at once must not each make the same account or property.
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('import'), hashtext($1))`, strings.ToLower(cmp.Or(h.Account, h.Name))); err != nil {
		return 0, err
	}
	account, err := m.findAccount(ctx, tx)
	if err != nil {
		return 0, err
	}
	found, err := master.PropertiesNamed(ctx, tx, account, h.Name)
	switch {
	case err != nil:
	case len(found) == 1 && h.Town != "" && found[0].Town != "" && !importer.SameName(h.Town, found[0].Town):
		err = refusal.BadField("town", "import.other_town", "Property", h.Name, "Town", found[0].Town)
	case len(found) == 1 && cmp.Or(h.Currency, found[0].Currency) != found[0].Currency:
		err = refusal.BadField("currency", "import.other_currency", "Property", h.Name, "Currency", found[0].Currency)
	case len(found) == 1:
		m.property, outcome = found[0], importer.Known
	case h.Name == "":
		err = refusal.BadField("property", "import.property_needed")
	case len(found) > 1:
		err = refusal.BadField("property", "import.ambiguous_name", "Name", h.Name)
	case !h.Listed:
		err = refusal.BadField("property", "import.unknown_property", "Property", h.Name)
	default:
		d := h.PropertyDetails
		d.Timezone, d.Currency = cmp.Or(d.Timezone, m.opts.Timezone), cmp.Or(d.Currency, m.opts.Currency)
		m.property, err = master.CreateProperty(ctx, tx, account, d)
	}
	if err != nil {
		return 0, err
	}
	e, err := master.Lock(ctx, tx, m.property.ID, m.who.Actor())
	if err == nil {
		m.property = e.Property()
		m.now = e.Now()
		m.rooms, err = master.Rooms(ctx, tx, m.property.ID, master.Page[master.Room]{})
	}
	return outcome, cmp.Or(err, m.property.CheckActive())
}

func (m *mover) findAccount(ctx context.Context, tx pgx.Tx) (master.AccountID, error) {
	name := m.house.Account
	if name == "" && m.opts.Account.IsZero() {
		account, err := master.DefaultAccount(ctx, tx)
		return account.ID, err
	} else if name == "" {
		return m.opts.Account, nil
	}
	if m.who.Role == account.Host {
		own, err := master.GetAccount(ctx, tx, m.who.Account)
		if err == nil && !importer.SameName(own.Name, name) {
			err = refusal.BadField("account", "import.foreign_account", "Account", own.Name)
		}
		return own.ID, err
	}
	found, err := master.AccountsNamed(ctx, tx, name)
	switch {
	case err != nil:
		return master.AccountID{}, err
	case len(found) == 1:
		return found[0].ID, nil
	case len(found) > 1:
		return master.AccountID{}, refusal.BadField("account", "import.ambiguous_name", "Name", name)
	case !m.house.Listed:
		return master.AccountID{}, refusal.BadField("account", "import.unknown_account", "Account", name)
	}
	account, err := master.CreateAccount(ctx, tx, name)
	return account.ID, err
}

// row runs f all or nothing, and counts its outcome. A refusal becomes the row's problem.
// Rows share an editor until one fails: each lock leaves a dead version of the
// property's row, which every later query of the transaction has to step over.
func (m *mover) row(ctx context.Context, at importer.Place, tally *importer.Tally, f func(pgx.Tx, *master.Editor) (importer.Outcome, error)) (err error) {
	if m.editor == nil {
		if m.editor, err = master.Lock(ctx, m.tx, m.property.ID, m.who.Actor()); err != nil {
			return err
		}
	}
	var outcome importer.Outcome
	notes := m.report.Notes
	err = pgx.BeginFunc(ctx, m.tx, func(tx pgx.Tx) (err error) {
		outcome, err = f(tx, m.editor)
		return err
	})
	if err != nil {
		m.report.Notes, m.editor = notes, nil
		return m.report.Refused(at, err)
	}
	tally.Count(outcome)
	return nil
}
