package app

import (
	"context"
	"errors"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/master"
	"nightbook/master/refusal"
)

// uploadWorkTime is how long an upload is worked on under one lease. Most need one, which their request takes.
const uploadWorkTime = 3 * time.Second

// AddUpload keeps files and begins their dry run. The error may be an [*importer.Unreadable].
func (a *App) AddUpload(ctx context.Context, who account.Token, files []importer.File, opts importer.Options) (importer.UploadID, error) {
	u := importer.Upload{ID: master.NewID[importer.Upload](), Stage: importer.Checking, Options: opts}
	_, err := a.PlanImport(ctx, who, files, opts, true)
	if errors.As(err, &u.Ambiguous) {
		u.Stage = importer.NeedsDateOrder
	} else if err != nil {
		return u.ID, err
	}
	if err := a.importer.AddUpload(ctx, a.pool, who.Person, u, files); err != nil {
		return u.ID, err
	}
	return u.ID, a.workOnUpload(ctx, u.ID)
}

// Upload returns one of the caller's uploads.
func (a *App) Upload(ctx context.Context, who account.Token, id importer.UploadID) (importer.Upload, error) {
	if err := mayManage.check(who); err != nil {
		return importer.Upload{}, err
	}
	return a.importer.Upload(ctx, a.pool, who.Person, id)
}

// SetUploadDateOrder says how to read an upload's dates, and begins its dry run.
func (a *App) SetUploadDateOrder(ctx context.Context, who account.Token, id importer.UploadID, order importer.DateOrder) error {
	if order != importer.DayFirst && order != importer.MonthFirst {
		return refusal.BadField("dates", "input.empty")
	}
	u, err := a.Upload(ctx, who, id)
	if err != nil {
		return err
	}
	u.Options.Dates = order
	if err := a.importer.RestartUpload(ctx, a.pool, u, importer.NeedsDateOrder, importer.Checking); err != nil {
		return err
	}
	return a.workOnUpload(ctx, id)
}

// ConfirmUpload begins the import of an upload whose dry run is over. Confirming twice changes nothing.
func (a *App) ConfirmUpload(ctx context.Context, who account.Token, id importer.UploadID) error {
	u, err := a.Upload(ctx, who, id)
	if err != nil {
		return err
	}
	if err := a.importer.RestartUpload(ctx, a.pool, u, importer.Checked, importer.Importing); err != nil {
		return err
	}
	return a.workOnUpload(ctx, id)
}

// WorkOnUploads goes on with the uploads under way, until none is left or half a minute is up.
func (a *App) WorkOnUploads(ctx context.Context) error {
	for began := time.Now(); time.Since(began) < 10*uploadWorkTime; {
		waiting, err := importer.UnleasedUploads(ctx, a.pool)
		if err != nil || len(waiting) == 0 {
			return err
		}
		err = forEach(waiting, "work on upload", func(id importer.UploadID) error { return a.workOnUpload(ctx, id) })
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *App) workOnUpload(ctx context.Context, id importer.UploadID) error {
	lease, err := a.importer.LeaseUpload(ctx, a.pool, id)
	if err != nil || lease == nil {
		return err
	}
	err = a.importAsUploader(ctx, lease)
	if refusal.CodeOf(err) != "" { // The person may no longer do this.
		return importer.DeleteUpload(ctx, a.pool, id)
	}
	// What was done stands even if the person has closed the page.
	return errors.Join(err, a.importer.ReleaseUpload(context.WithoutCancel(ctx), a.pool, lease))
}

// importAsUploader checks the uploader's access as it is now, and imports for [uploadWorkTime].
func (a *App) importAsUploader(ctx context.Context, lease *importer.UploadLease) error {
	p, err := account.GetPerson(ctx, a.pool, lease.Person)
	if err != nil {
		return err
	}
	im, err := a.PlanImport(ctx, p.Token(), lease.Files, lease.Options, lease.Stage == importer.Checking)
	if err != nil {
		return err
	}
	if lease.Report.Done > 0 {
		im.Report = lease.Report
	}
	began := time.Now()
	err = a.Import(ctx, p.Token(), im, func() bool { return time.Since(began) < uploadWorkTime })
	lease.SetReport(im.Report)
	return err
}
