package app

import (
	"cmp"
	"context"
	"errors"
	"maps"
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
	opts.Uploaded = true
	u := importer.Upload{ID: master.NewID[importer.Upload](), Stage: importer.Checking, Options: opts}
	_, err := a.PlanImport(ctx, who, files, opts, true)
	if open, asks := errors.AsType[*importer.Questions](err); asks {
		u.Stage, u.Questions = importer.Asking, *open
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

// AnswerUpload answers an upload's questions, or puts right the room of a listing, and begins its dry run again.
// It changes nothing once the import has begun.
func (a *App) AnswerUpload(ctx context.Context, who account.Token, id importer.UploadID, answers importer.Answers) error {
	u, err := a.Upload(ctx, who, id)
	if err != nil || u.Stage != importer.Asking && u.Stage != importer.Checked {
		return err
	}
	all := importer.Answers{}
	maps.Copy(all, u.Options.Answers)
	maps.Copy(all, answers)
	u.Options.Answers, u.Options.Approval = all, importer.Approval{}
	return a.checkUploadAgain(ctx, u)
}

func (a *App) checkUploadAgain(ctx context.Context, u importer.Upload) error {
	if _, err := a.importer.RestartUpload(ctx, a.pool, u, importer.Checking); err != nil {
		return err
	}
	return a.workOnUpload(ctx, u.ID)
}

// ConfirmUpload begins the import of an upload, if check is still its [importer.Upload.Check]. Of the
// changes that it showed, only those with the given keys are applied. Confirming twice changes nothing.
func (a *App) ConfirmUpload(ctx context.Context, who account.Token, id importer.UploadID, check string, changes []string) error {
	u, err := a.Upload(ctx, who, id)
	switch {
	case err != nil:
		return err
	case check == "" || check != u.Check || u.Stage == importer.Asking:
		return importer.ErrCheckChanged
	case u.Stage != importer.Checked:
		return nil
	}
	same, err := a.uploadHasSameRooms(ctx, who, u)
	if err != nil {
		return err
	}
	if !same {
		return cmp.Or(a.checkUploadAgain(ctx, u), error(importer.ErrCheckChanged))
	}
	u.Options.Approval = u.Report.Approving(changes)
	begun, err := a.importer.RestartUpload(ctx, a.pool, u, importer.Importing)
	if err != nil {
		return err
	}
	if !begun { // Another request came first, with other answers or with this confirmation.
		return a.ConfirmUpload(ctx, who, id, check, changes)
	}
	return a.workOnUpload(ctx, id)
}

// uploadHasSameRooms reports whether its listings are still the rooms that its check showed. Another import may have changed them.
func (a *App) uploadHasSameRooms(ctx context.Context, who account.Token, u importer.Upload) (bool, error) {
	if len(u.Report.Listings) == 0 && !u.Report.NeedsRooms {
		return true, nil
	}
	files, err := a.importer.UploadFiles(ctx, a.pool, u.ID)
	if err != nil {
		return false, err
	}
	im, err := a.PlanImport(ctx, who, files, u.Options, true)
	if _, asks := errors.AsType[*importer.Questions](err); asks {
		return false, nil
	}
	return err == nil && im.Report.SameRooms(u.Report), err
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
	opts, checking := lease.Options, lease.Stage == importer.Checking
	opts.Approval.All = checking // The check shows what would come of every change.
	im, err := a.PlanImport(ctx, p.Token(), lease.Files, opts, checking)
	if open, asks := errors.AsType[*importer.Questions](err); asks {
		lease.Ask(*open)
		return nil
	}
	if err != nil {
		return err
	}
	// If the account's rooms have changed the plan, it begins again, which adds nothing twice.
	if lease.Report.Done > 0 && lease.Report.Total == im.Report.Total && len(lease.Report.Files) == len(im.Report.Files) {
		im.Report = lease.Report
	}
	began := time.Now()
	err = a.Import(ctx, p.Token(), im, func() bool { return time.Since(began) < uploadWorkTime })
	lease.SetReport(im.Report)
	return err
}
