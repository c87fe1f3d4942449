package app

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/importer"
)

// PlanImport reads files for an import. The error may be an [*importer.Unreadable] or [*importer.Questions].
func (a *App) PlanImport(ctx context.Context, who account.Token, files []importer.File, opts importer.Options, dryRun bool) (*importer.Import, error) {
	opts.Account = cmp.Or(opts.Account, who.Account)
	if err := a.checkAccountIfAny(ctx, who, mayManage, opts.Account); err != nil {
		return nil, err
	}
	leave, err := a.planners.Enter(ctx, opts.Account) // So that no account fills the queue for workbooks, or the memory.
	if err != nil {
		return nil, err
	}
	defer leave()
	plan, err := a.importer.Plan(ctx, a.db(ctx), files, opts)
	if err != nil {
		return nil, err
	}
	return &importer.Import{Plan: plan, Report: plan.Report, DryRun: dryRun}, nil
}

var errDryRun = errors.New("a dry run is rolled back")

// Import goes on with the properties that are not done, for as long as more says so after each step.
func (a *App) Import(ctx context.Context, who account.Token, im *importer.Import, more func() bool) error {
	if err := mayManage.check(who); err != nil {
		return err
	}
	defer im.Report.Sort()
	for im.Report.Done < im.Report.Total {
		if err := a.importParts(ctx, who, im); err != nil {
			return err
		}
		if !more() {
			break
		}
	}
	if im.DryRun || im.Report.Done < im.Report.Total || !im.Report.Learns() {
		return nil
	}
	return a.inTransaction(ctx, func(ctx context.Context, tx pgx.Tx) error { return importer.RememberListings(ctx, tx, im) })
}

// importParts imports the next few properties side by side. If one fails, the import goes on
// from there, and finds that any later one is here already.
func (a *App) importParts(ctx context.Context, who account.Token, im *importer.Import) error {
	parts := im.NextParts()
	reports, errs := make([]importer.Report, len(parts)), make([]error, len(parts))
	run := func(i int) {
		reports[i], errs[i] = write(ctx, a, func(ctx context.Context, tx pgx.Tx) (importer.Report, error) {
			report, err := a.importer.ImportNext(ctx, tx, who, parts[i])
			if err != nil || !im.DryRun {
				return report, err
			}
			return report, errDryRun
		})
	}
	var others sync.WaitGroup
	for i := 1; i < len(parts); i++ {
		others.Go(func() { run(i) })
	}
	run(0) // Here, where a request or a job can recover from a panic.
	others.Wait()
	for i, err := range errs {
		if err != nil && !errors.Is(err, errDryRun) {
			return err
		}
		im.Report.Add(reports[i])
	}
	return nil
}

// Layouts returns those of the sites' downloads that an import can read.
func (a *App) Layouts() []*importer.Layout { return a.importer.Layouts.All }
