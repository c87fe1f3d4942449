package importer

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

const (
	// UploadLeaseTime is the longest that one daemon can have an upload to itself.
	UploadLeaseTime = 2 * time.Minute

	uploadLife  = 24 * time.Hour
	uploadsKept = 5 // For each person.
)

// UploadStage is how far an upload has come.
type UploadStage string

// The stages, in order.
const (
	Asking    UploadStage = "doubt" // The person must answer its questions.
	Checking  UploadStage = "checking"
	Checked   UploadStage = "checked"
	Importing UploadStage = "importing"
	Imported  UploadStage = "imported"
)

// UploadID identifies an upload.
type UploadID = master.ID[Upload]

// Upload is files that a person has sent for import. Only they can see it. It is stored as encrypted JSON.
type Upload struct {
	ID        UploadID
	Stage     UploadStage `json:"-"`
	Options   Options
	Questions Questions
	Report    Report
	// Check stands for the check that is shown, and then for the one that was confirmed.
	Check string

	sealed []byte // As it was read.
}

// storedUpload is an upload as any release has stored it.
type storedUpload struct {
	Upload

	Doubt *struct { // The one question that there used to be.
		File, Cell           string
		Row                  int
		DayFirst, MonthFirst night.Night
	}
}

func (s storedUpload) current() Upload {
	if d := s.Doubt; d != nil {
		s.Questions.List = []Question{{Kind: AsksDates, Subject: d.File, File: d.File, Rows: RowNumbers{d.Row}, Cell: d.Cell, Choices: []Choice{
			{Value: string(DayFirst), Dates: night.Span(d.DayFirst, 1)}, {Value: string(MonthFirst), Dates: night.Span(d.MonthFirst, 1)},
		}}}
	}
	return s.Upload
}

func (s Service) seal(value any) []byte {
	plain, _ := json.Marshal(value) // Uploads and files have nothing that could fail.
	return s.Box.Seal(plain)
}

func (s Service) unseal(sealed []byte, into any) error {
	plain, err := s.Box.Open(sealed)
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, into)
}

// AddUpload stores a person's upload, and deletes their oldest.
func (s Service) AddUpload(ctx context.Context, pool *pgxpool.Pool, person account.PersonID, u Upload, files []File) error {
	_, err := pool.Exec(ctx, `
		WITH older AS (DELETE FROM uploads WHERE id IN (
			SELECT id FROM uploads WHERE person_id = $2 AND stage <> 'importing' ORDER BY id DESC OFFSET $6 - 1))
		INSERT INTO uploads (id, person_id, stage, files, state) VALUES ($1, $2, $3, $4, $5)`,
		u.ID, person, u.Stage, s.seal(files), s.seal(u), uploadsKept)
	return err
}

// Upload returns one of a person's uploads.
func (s Service) Upload(ctx context.Context, q master.Querier, person account.PersonID, id UploadID) (Upload, error) {
	var u storedUpload
	err := q.QueryRow(ctx, `SELECT stage, state FROM uploads WHERE id = $1 AND person_id = $2`, id, person).Scan(&u.Stage, &u.sealed)
	if errors.Is(err, pgx.ErrNoRows) {
		return Upload{}, refusal.Missing("upload")
	}
	if err != nil {
		return Upload{}, err
	}
	if err = s.unseal(u.sealed, &u); u.Stage == Checked {
		u.Check = s.checkKey(u.Upload)
	}
	return u.current(), err
}

// RestartUpload moves an upload to another stage, with u's options and an empty report.
// It changes nothing, and returns false, if the upload has changed since u was read.
func (s Service) RestartUpload(ctx context.Context, pool *pgxpool.Pool, u Upload, to UploadStage) (bool, error) {
	next := Upload{ID: u.ID, Options: u.Options}
	if to == Importing {
		next.Check = u.Check
	}
	tag, err := pool.Exec(ctx, `UPDATE uploads SET stage = $3, state = $4 WHERE id = $1 AND state = $2`, u.ID, u.sealed, to, s.seal(next))
	return tag.RowsAffected() == 1, err
}

// UploadFiles returns the files of an upload.
func (s Service) UploadFiles(ctx context.Context, q master.Querier, id UploadID) (files []File, _ error) {
	var sealed []byte
	err := q.QueryRow(ctx, `SELECT files FROM uploads WHERE id = $1`, id).Scan(&sealed)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, refusal.Missing("upload")
	}
	if err != nil {
		return nil, err
	}
	err = s.unseal(sealed, &files)
	return files, err
}

// UploadLease is an upload that one daemon is checking or importing.
type UploadLease struct {
	Upload

	Person account.PersonID
	Files  []File
	number int64 // Rises with each lease, so that a holder whose lease ran out cannot write.
}

// UnleasedUploads lists a few of the uploads that are waiting for work, those that have had least first.
func UnleasedUploads(ctx context.Context, q master.Querier) ([]UploadID, error) {
	rows, _ := q.Query(ctx, `
		SELECT id FROM uploads WHERE stage IN ('checking', 'importing') AND leased_until <= nightbook_now() ORDER BY turn LIMIT 5`)
	return pgx.CollectRows(rows, pgx.RowTo[UploadID])
}

// LeaseUpload returns nil if the upload needs no work, or is leased already.
func (s Service) LeaseUpload(ctx context.Context, pool *pgxpool.Pool, id UploadID) (*UploadLease, error) {
	var l UploadLease
	var files, state []byte
	err := pool.QueryRow(ctx, `
		UPDATE uploads SET turn = turn + 1, leased_until = nightbook_now() + $2::interval
		WHERE id = $1 AND stage IN ('checking', 'importing') AND leased_until <= nightbook_now()
		RETURNING turn, person_id, stage, files, state`, id, UploadLeaseTime).Scan(&l.number, &l.Person, &l.Stage, &files, &state)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &l, errors.Join(s.unseal(files, &l.Files), s.unseal(state, &l.Upload))
}

// SetReport records progress, and moves to the next stage once every property is done.
func (l *UploadLease) SetReport(r Report) {
	l.Report = r
	if r.Done == r.Total {
		l.Stage = map[UploadStage]UploadStage{Checking: Checked, Importing: Imported}[l.Stage]
	}
}

// Ask stops the work until the person has answered. It then begins again, with a dry run.
func (l *UploadLease) Ask(open Questions) { l.Stage, l.Questions, l.Report = Asking, open, Report{} }

// ReleaseUpload stores the upload's progress, and ends the lease.
func (s Service) ReleaseUpload(ctx context.Context, pool *pgxpool.Pool, l *UploadLease) error {
	_, err := pool.Exec(ctx, `UPDATE uploads SET stage = $3, state = $4, leased_until = '-infinity' WHERE id = $1 AND turn = $2`,
		l.ID, l.number, l.Stage, s.seal(l.Upload))
	return err
}

// DeleteUpload forgets an upload and its files.
func DeleteUpload(ctx context.Context, pool *pgxpool.Pool, id UploadID) error {
	_, err := pool.Exec(ctx, `DELETE FROM uploads WHERE id = $1`, id)
	return err
}

// PruneUploads deletes the uploads that are over a day old.
func PruneUploads(ctx context.Context, pool *pgxpool.Pool) error {
	_, err := pool.Exec(ctx, `DELETE FROM uploads WHERE created_at < nightbook_now() - $1::interval`, uploadLife)
	return err
}
