package app

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/master"
	"nightbook/master/refusal"
)

const (
	// uploadTurn is how long an upload is worked on at a time. Most need one turn, which their request takes.
	uploadTurn = 3 * time.Second
	// UploadLease is the longest that one daemon can have an upload to itself.
	UploadLease = 2 * time.Minute
	uploadLife  = 24 * time.Hour
	uploadsKept = 5 // For each person.
)

// UploadStage is how far an upload has come.
type UploadStage string

// The stages, in order.
const (
	InDoubt   UploadStage = "doubt" // The person must say how to read its dates.
	Checking  UploadStage = "checking"
	Checked   UploadStage = "checked"
	Importing UploadStage = "importing"
	Imported  UploadStage = "imported"
)

// UploadID identifies an upload.
type UploadID = master.ID[Upload]

// Upload is files that a person has sent for import. Only they can see it.
type Upload struct {
	ID      UploadID
	Stage   UploadStage `json:"-"`
	Options importer.Options
	Doubt   *importer.Doubt
	Report  importer.Report
}

func (a *App) seal(value any) []byte {
	plain, _ := json.Marshal(value) // Uploads and files have nothing that could fail.
	return a.box.Seal(plain)
}

func (a *App) unseal(sealed []byte, into any) error {
	plain, err := a.box.Open(sealed)
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, into)
}

// AddUpload keeps files and begins their dry run. The error may be a [*importer.Unreadable].
func (a *App) AddUpload(ctx context.Context, who account.Token, files []importer.File, opts importer.Options) (UploadID, error) {
	u := Upload{ID: master.NewID[Upload](), Stage: Checking, Options: opts}
	_, err := a.PlanImport(ctx, who, files, opts, true)
	if errors.As(err, &u.Doubt) {
		u.Stage = InDoubt
	} else if err != nil {
		return u.ID, err
	}
	_, err = a.pool.Exec(ctx, `
		WITH older AS (DELETE FROM uploads WHERE id IN (
			SELECT id FROM uploads WHERE person_id = $2 AND stage <> 'importing' ORDER BY id DESC OFFSET $6 - 1))
		INSERT INTO uploads (id, person_id, stage, files, state) VALUES ($1, $2, $3, $4, $5)`,
		u.ID, who.Person, u.Stage, a.seal(files), a.seal(u), uploadsKept)
	if err != nil {
		return u.ID, err
	}
	return u.ID, a.workOnUpload(ctx, u.ID)
}

// Upload returns one of the caller's uploads.
func (a *App) Upload(ctx context.Context, who account.Token, id UploadID) (u Upload, err error) {
	if err := mayManage.check(who); err != nil {
		return u, err
	}
	var state []byte
	err = a.pool.QueryRow(ctx, `SELECT stage, state FROM uploads WHERE id = $1 AND person_id = $2`, id, who.Person).Scan(&u.Stage, &state)
	if errors.Is(err, pgx.ErrNoRows) {
		return u, refusal.Missing("upload")
	} else if err != nil {
		return u, err
	}
	return u, a.unseal(state, &u)
}

// SettleUpload says how to read an upload's dates, and begins its dry run.
func (a *App) SettleUpload(ctx context.Context, who account.Token, id UploadID, order importer.DateOrder) error {
	if order != importer.DayFirst && order != importer.MonthFirst {
		return refusal.BadField("dates", "input.empty")
	}
	return a.restartUpload(ctx, who, id, InDoubt, Checking, func(o *importer.Options) { o.Dates = order })
}

// ConfirmUpload begins the import of an upload whose dry run is over. Confirming twice changes nothing.
func (a *App) ConfirmUpload(ctx context.Context, who account.Token, id UploadID) error {
	return a.restartUpload(ctx, who, id, Checked, Importing, func(*importer.Options) {})
}

func (a *App) restartUpload(ctx context.Context, who account.Token, id UploadID, from, to UploadStage, change func(*importer.Options)) error {
	u, err := a.Upload(ctx, who, id)
	if err != nil {
		return err
	}
	change(&u.Options)
	_, err = a.pool.Exec(ctx, `UPDATE uploads SET stage = $3, state = $4 WHERE id = $1 AND stage = $2`, id, from, to, a.seal(Upload{ID: id, Options: u.Options}))
	if err != nil {
		return err
	}
	return a.workOnUpload(ctx, id)
}

// workOnUpload takes a turn at an upload, unless it needs none or is having one.
func (a *App) workOnUpload(ctx context.Context, id UploadID) error {
	var u Upload
	var turn int64
	var person account.PersonID
	var sealedFiles, state []byte
	err := a.pool.QueryRow(ctx, `
		UPDATE uploads SET turn = turn + 1, leased_until = nightbook_now() + $2::interval
		WHERE id = $1 AND stage IN ('checking', 'importing') AND leased_until <= nightbook_now()
		RETURNING turn, person_id, stage, files, state`, id, UploadLease).Scan(&turn, &person, &u.Stage, &sealedFiles, &state)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	var files []importer.File
	if err == nil {
		err = errors.Join(a.unseal(sealedFiles, &files), a.unseal(state, &u))
	}
	if err != nil {
		return err
	}
	err = a.takeTurn(ctx, person, files, &u)
	if refusal.CodeOf(err) != "" { // The person may no longer do this.
		_, err = a.pool.Exec(ctx, `DELETE FROM uploads WHERE id = $1`, id)
		return err
	}
	// What was done stands even if the person has closed the page.
	_, saveErr := a.pool.Exec(context.WithoutCancel(ctx), `
		UPDATE uploads SET stage = $3, state = $4, leased_until = '-infinity' WHERE id = $1 AND turn = $2`, id, turn, u.Stage, a.seal(u))
	return errors.Join(err, saveErr)
}

func (a *App) takeTurn(ctx context.Context, person account.PersonID, files []importer.File, u *Upload) error {
	p, err := account.GetPerson(ctx, a.pool, person)
	if err != nil {
		return err
	}
	im, err := a.PlanImport(ctx, p.Token(), files, u.Options, u.Stage == Checking)
	if err != nil {
		return err
	}
	if u.Report.Done > 0 {
		im.Report = u.Report
	}
	began := time.Now()
	err = a.Import(ctx, p.Token(), im, func() bool { return time.Since(began) < uploadTurn })
	if u.Report = im.Report; u.Report.Done == u.Report.Total {
		u.Stage = map[UploadStage]UploadStage{Checking: Checked, Importing: Imported}[u.Stage]
	}
	return err
}

// WorkOnUploads gives turns to the uploads under way, until none is left or half
// a minute is up.
func (a *App) WorkOnUploads(ctx context.Context) error {
	for began := time.Now(); time.Since(began) < 10*uploadTurn; {
		rows, _ := a.pool.Query(ctx, `
			SELECT id FROM uploads WHERE stage IN ('checking', 'importing') AND leased_until <= nightbook_now() ORDER BY turn LIMIT 5`)
		waiting, err := pgx.CollectRows(rows, pgx.RowTo[UploadID])
		for _, id := range waiting {
			err = errors.Join(err, a.workOnUpload(ctx, id))
		}
		if err != nil || len(waiting) == 0 {
			return err
		}
	}
	return nil
}

func (a *App) PruneUploads(ctx context.Context) error {
	_, err := a.pool.Exec(ctx, `DELETE FROM uploads WHERE created_at < nightbook_now() - $1::interval`, uploadLife)
	return err
}
