package app

import (
	"cmp"
	"context"
	"errors"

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
	plan, err := a.importer.Plan(ctx, a.db(ctx), files, opts)
	if err != nil {
		return nil, err
	}
	return &importer.Import{Plan: plan, Report: plan.Report, DryRun: dryRun}, nil
}

var errDryRun = errors.New("a dry run is rolled back")

// Import goes on with the properties that are not done, for as long as more says so after each.
func (a *App) Import(ctx context.Context, who account.Token, im *importer.Import, more func() bool) error {
	if err := mayManage.check(who); err != nil {
		return err
	}
	defer im.Report.Sort()
	for im.Report.Done < im.Report.Total {
		report, err := write(ctx, a, func(ctx context.Context, tx pgx.Tx) (importer.Report, error) {
			report, err := a.importer.ImportNext(ctx, tx, who, *im)
			if err != nil || !im.DryRun {
				return report, err
			}
			return report, errDryRun
		})
		if err != nil && !errors.Is(err, errDryRun) {
			return err
		}
		im.Report = report
		if !more() {
			break
		}
	}
	if im.DryRun || im.Report.Done < im.Report.Total || !im.Report.Learns() {
		return nil
	}
	return a.inTransaction(ctx, func(ctx context.Context, tx pgx.Tx) error { return importer.RememberListings(ctx, tx, im) })
}

// Layouts returns those of the sites' downloads that an import can read.
func (a *App) Layouts() []*importer.Layout { return a.importer.Layouts.All }
