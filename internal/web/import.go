package web

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"nightbook/internal/importer"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/refusal"
)

const csvType = "text/csv; charset=utf-8"

func (s *server) importRoutes(r routes) {
	r.get("/import", s.showImport)
	r.upload("/import", s.addUpload, s.showImport)
	r.get("/import/templates/{name}", downloadTemplate)
	r.get("/imports/{upload}", s.showUpload)
	r.post("/imports/{upload}/answers", s.answerUpload, s.showUpload)
	r.get("/imports/{upload}/listings", s.showUploadListings)
	r.post("/imports/{upload}/listings", s.answerUpload, s.showUploadListings)
	r.post("/imports/{upload}", s.confirmUpload, s.showUpload)
	r.get("/imports/{upload}/links.csv", s.downloadReport("links.csv", func(_ *visit, r *importer.Report, w io.Writer) error { return r.WriteLinks(w) }))
	r.get("/imports/{upload}/problems.csv", s.downloadReport("problems.csv", func(v *visit, r *importer.Report, w io.Writer) error {
		return r.WriteRemarks(w, v.Printer)
	}))
}

type importView struct {
	Accounts           accountNames
	Timezone, Currency string
	IsNew              bool // There is no property yet, so a download would have no room.
	Downloads          []downloadView
}

// downloadView is a site's download that can be imported, and where to find it.
type downloadView struct{ Name, Where string }

func (s *server) showImport(v *visit) error {
	accounts, accountsErr := s.accountNames(v)
	first, err := s.app.Properties(v.ctx, v.who, master.Page[master.Property]{Limit: 1})
	if err := cmp.Or(accountsErr, err); err != nil {
		return err
	}
	view := importView{Accounts: accounts, IsNew: len(first) == 0, Timezone: importer.DefaultTimezone, Currency: importer.DefaultCurrency}
	for _, l := range s.app.Layouts() {
		view.Downloads = append(view.Downloads, downloadView{l.Name(v.Language), l.Where(v.Language)})
	}
	for _, p := range first {
		view.Timezone, view.Currency = p.Timezone, p.Currency
	}
	return v.render("import", view)
}

func downloadTemplate(v *visit) error {
	name := v.r.PathValue("name")
	if importer.Templates[name] == nil {
		return refusal.Missing("template")
	}
	return v.download(name, csvType, func(w io.Writer) error { return importer.WriteTemplate(w, name) })
}

func (s *server) addUpload(v *visit, files []importer.File) error {
	opts := importer.Options{Account: idField[master.Account](v, "account"), Timezone: v.text("timezone"), Currency: strings.ToUpper(v.text("currency"))}
	if len(files) == 0 {
		return v.mistake("", v.T("import.no_file"))
	} else if err := v.valid(); err != nil {
		return err
	}
	id, err := s.app.AddUpload(v.ctx, v.who, files, opts)
	if file, unreadable := errors.AsType[*importer.Unreadable](err); unreadable {
		return v.mistake("", file.File+": "+v.Refusal(file.Reason))
	}
	if err != nil {
		return err
	}
	return v.redirect("/imports/"+id.String(), "")
}

type uploadView struct {
	importer.Upload

	Problems, Notes remarksView
	Links           []importer.Link
	Unreachable     string
	Asked           []questionField
	Listings        []questionField
	Files           []fileView
	Changes         changesView
	OnlyDownloads   bool   // No file is the host's own to put right.
	AddRoom         string // Where to add a room, if the downloads need one.
}

// remarksView is the first of some remarks, in the reader's language.
type remarksView struct {
	Total int
	First []remarkView
}

type remarkView struct {
	importer.Remark

	Text string
}

func viewRemarks(all []importer.Remark, l locale.Language) remarksView {
	view := remarksView{Total: len(all)}
	for _, r := range all[:min(len(all), pageSize)] {
		view.First = append(view.First, remarkView{r, r.Wording[l]})
	}
	return view
}

// fileView is what became of a file's rows.
type fileView struct {
	importer.FileRows

	Sum string
}

func (v *visit) viewFiles(files []importer.FileRows) (views []fileView) {
	for _, f := range files {
		views = append(views, fileView{f, f.Sum(v.Printer)})
	}
	return views
}

func (s *server) showUpload(v *visit) error {
	u, err := s.app.Upload(v.ctx, v.who, pathID[importer.Upload](v, "upload"))
	if err != nil {
		return err
	}
	addRoom, err := s.whereToAddRoom(v, u)
	if err != nil {
		return err
	}
	return v.render("import_report", uploadView{
		u, viewRemarks(u.Report.Problems, v.Language), viewRemarks(u.Report.Notes, v.Language), u.Report.Links[:min(len(u.Report.Links), pageSize)], s.unreachable(),
		v.questionFields(u.Questions, s.app.Sites()), v.listingFields(u.Report, s.app.Sites()), v.viewFiles(u.Report.Files), v.viewChanges(u.Report.Changes),
		!slices.ContainsFunc(u.Report.Files, func(f importer.FileRows) bool { return f.Site == "" }), addRoom,
	})
}

func (s *server) whereToAddRoom(v *visit, u importer.Upload) (string, error) {
	if !u.Report.NeedsRooms {
		return "", nil
	}
	properties, err := s.app.Properties(v.ctx, v.who, master.Page[master.Property]{Limit: 2})
	switch {
	case err != nil:
		return "", err
	case len(properties) == 0:
		return "/properties/new", nil
	case len(properties) == 1 && cmp.Or(u.Options.Account, properties[0].Account) == properties[0].Account:
		return "/properties/" + properties[0].ID.String() + "/rooms/new", nil
	}
	return "/properties", nil
}

func (s *server) confirmUpload(v *visit) error {
	id := pathID[importer.Upload](v, "upload")
	if err := s.app.ConfirmUpload(v.ctx, v.who, id, v.text("check"), v.typed["change"]); err != nil {
		return err
	}
	return v.redirect("/imports/"+id.String(), "")
}

func (s *server) downloadReport(name string, write func(*visit, *importer.Report, io.Writer) error) handler {
	return func(v *visit) error {
		u, err := s.app.Upload(v.ctx, v.who, pathID[importer.Upload](v, "upload"))
		if err != nil {
			return err
		}
		return v.download(name, csvType, func(w io.Writer) error { return write(v, &u.Report, w) })
	}
}
