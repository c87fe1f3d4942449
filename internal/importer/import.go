package importer

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/channels/feed"
	"nightbook/channels/manual"
	"nightbook/internal/account"
	"nightbook/internal/infra/secret"
	"nightbook/master"
	"nightbook/master/refusal"
)

// Service carries plans out, and keeps uploads.
type Service struct {
	Drivers channels.Registry
	Feeds   *feed.Service
	Manual  *manual.Service
	Box     *secret.Box
	Layouts Layouts
	// GuestRetention is how long after check-out a guest's details are kept.
	GuestRetention time.Duration
}

// Import is a plan being carried out. Each property has a transaction of its own,
// and each row a savepoint, so a refused row or a run cut short loses nothing. It
// can be repeated: a host's sheet only adds, and a site's download also updates. It reads no site.
type Import struct {
	Plan   *Plan
	Report Report
	// DryRun does all the same work, and rolls it back.
	DryRun bool
	// AtOnce is how many properties may be imported side by side, each on a connection of its own.
	AtOnce int
}

// ImportNext imports the first property that is not done, for one of [Import.NextParts]. The
// report holds unless tx fails to commit. For a dry run, roll tx back.
func (s Service) ImportNext(ctx context.Context, tx pgx.Tx, who account.Token, im Import) (Report, error) {
	m := propertyImport{
		Service: s, who: who, tx: tx, dryRun: im.DryRun, opts: im.Plan.Options, planned: im.Plan.Properties[im.Report.Done], report: im.Report,
		paid: map[master.StayID]bool{}, unconnected: map[siteRoom]bool{}, outcomes: rowOutcomes{},
	}
	if err := m.run(ctx); err != nil {
		return Report{}, fmt.Errorf("import property %q: %w", m.planned.Name, err)
	}
	m.countRows(im.Plan, m.report.Problems[len(im.Report.Problems):])
	m.report.Done++
	return m.report, nil
}

// propertyImport is the import of one property, in one transaction.
type propertyImport struct {
	Service

	who      account.Token
	tx       pgx.Tx
	dryRun   bool
	opts     Options
	planned  *Property
	report   Report
	outcomes rowOutcomes
	property master.Property
	rooms    []master.Room
	now      time.Time
	editor   *master.Editor         // Nil until a row needs one.
	paid     map[master.StayID]bool // The stays that were here, and have been given their rows' payments.
	// unconnected is where sites' stays have been added that no connection holds.
	unconnected map[siteRoom]bool
}

func (m *propertyImport) run(ctx context.Context) error {
	var outcome Outcome
	err := m.leavingOutRefused(m.planned.details, func(said details) error {
		return pgx.BeginFunc(ctx, m.tx, func(tx pgx.Tx) (err error) {
			outcome, err = m.lockProperty(ctx, tx, said)
			return renameField(err, "name", "property")
		})
	})
	if refusal.CodeOf(err) != "" {
		for _, at := range m.planned.rows {
			_ = m.report.addProblem(at, err)
		}
		return nil
	}
	if err != nil {
		return err
	}
	if m.planned.Listed {
		m.report.Properties.Count(outcome)
		m.outcomes.add(m.planned.Place, outcome)
	}
	for _, step := range []func(context.Context) error{m.importRooms, m.importFeeds, m.importNights, m.importBookings} {
		m.editor = nil // So that a connection sees the later steps as a later version.
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// lockProperty finds the planned property or makes it, and locks it.
func (m *propertyImport) lockProperty(ctx context.Context, tx pgx.Tx, said details) (Outcome, error) {
	// Two imports at once must not each make the same account or property.
	name := strings.ToLower(cmp.Or(m.planned.Account, m.planned.Name))
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('import'), hashtext($1))`, name); err != nil {
		return 0, err
	}
	p, outcome, err := m.findProperty(ctx, tx, said)
	if err != nil {
		return 0, err
	}
	e, err := master.Lock(ctx, tx, p.ID, m.who.Actor())
	if err != nil {
		return 0, err
	}
	m.property, m.now = e.Property(), e.Now()
	if m.rooms, err = master.Rooms(ctx, tx, p.ID, master.Page[master.Room]{}); err != nil {
		return 0, err
	}
	if err := m.property.CheckActive(); err != nil {
		return 0, err
	}
	return outcome, m.importBilling(ctx, tx, e, said, outcome)
}

func (m *propertyImport) findProperty(ctx context.Context, tx pgx.Tx, said details) (none master.Property, _ Outcome, _ error) {
	planned := m.planned
	accountID, err := m.findAccount(ctx, tx)
	if err != nil {
		return none, 0, err
	}
	found, err := master.PropertiesNamed(ctx, tx, accountID, planned.Name)
	switch {
	case err != nil:
		return none, 0, err
	case len(found) == 1 && planned.Town != "" && found[0].Town != "" && !sameName(planned.Town, found[0].Town):
		return none, 0, refusal.BadField("town", "import.other_town", "Property", planned.Name, "Town", found[0].Town)
	case len(found) == 1 && cmp.Or(planned.Currency, found[0].Currency) != found[0].Currency:
		return none, 0, refusal.BadField("currency", "import.other_currency", "Property", planned.Name, "Currency", found[0].Currency)
	case len(found) == 1:
		return found[0], Known, nil
	case planned.Name == "":
		return none, 0, refusal.BadField("property", "import.property_needed")
	case len(found) > 1:
		return none, 0, refusal.BadField("property", "import.ambiguous_name", "Name", planned.Name)
	case !planned.Listed:
		return none, 0, refusal.BadField("property", "import.unknown_property", "Property", planned.Name)
	}
	d := planned.PropertyDetails
	d.Timezone, d.Currency = cmp.Or(d.Timezone, m.opts.Timezone), cmp.Or(d.Currency, m.opts.Currency)
	p, err := master.CreateProperty(ctx, tx, accountID, m.withTerms(d, said))
	return p, Added, err
}

func (m *propertyImport) findAccount(ctx context.Context, tx pgx.Tx) (master.AccountID, error) {
	name := m.planned.Account
	if name == "" && m.opts.Account.IsZero() {
		fallback, err := master.DefaultAccount(ctx, tx)
		return fallback.ID, err
	}
	if name == "" {
		return m.opts.Account, nil
	}
	if m.who.Role == account.Host {
		own, err := master.GetAccount(ctx, tx, m.who.Account)
		if err != nil || sameName(own.Name, name) {
			return own.ID, err
		}
		return own.ID, refusal.BadField("account", "import.foreign_account", "Account", own.Name)
	}
	found, err := master.AccountsNamed(ctx, tx, name)
	switch {
	case err != nil:
		return master.AccountID{}, err
	case len(found) == 1:
		return found[0].ID, nil
	case len(found) > 1:
		return master.AccountID{}, refusal.BadField("account", "import.ambiguous_name", "Name", name)
	case !m.planned.Listed:
		return master.AccountID{}, refusal.BadField("account", "import.unknown_account", "Account", name)
	}
	made, err := master.CreateAccount(ctx, tx, name)
	return made.ID, err
}
