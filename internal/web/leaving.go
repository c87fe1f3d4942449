package web

import (
	"io"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/export"
	"nightbook/master"
)

func (s *server) leavingRoutes(r routes) {
	r.get("/export", s.toOwnAccount("/data", "export.title"))
	r.get("/leave", s.toOwnAccount("/leave", "leave.title"))
	r.get("/accounts/{account}/data", s.showExport)
	r.get("/accounts/{account}/export.zip", s.downloadExport)
	r.get("/accounts/{account}/leave", s.showLeaving)
	r.get("/accounts/{account}/to-block.csv", s.downloadChecklist)
	r.post("/accounts/{account}/leave", s.setLeaving, s.showLeaving)
	r.post("/accounts/{account}/left", s.leave, s.showLeaving)
}

type chooseAccountView struct {
	Title, Path string
	Accounts    accountNames
}

// toOwnAccount leads to a page of the one account that the reader manages. An operator who has several is asked which.
func (s *server) toOwnAccount(page, title string) handler {
	return func(v *visit) error {
		if v.who.Role == account.Host {
			return v.redirect("/accounts/"+v.who.Account.String()+page, "")
		}
		accounts, err := s.accountNames(v)
		if err != nil {
			return err
		}
		for id := range accounts {
			if len(accounts) == 1 || id.String() == v.text("account") {
				return v.redirect("/accounts/"+id.String()+page, "")
			}
		}
		return v.render("choose_account", chooseAccountView{title, v.r.URL.Path, accounts})
	}
}

func (s *server) managedAccount(v *visit) (master.Account, error) {
	if !v.mayManage() {
		return master.Account{}, errForbidden
	}
	return s.app.Account(v.ctx, v.who, pathID[master.Account](v, "account"))
}

func (s *server) showExport(v *visit) error {
	acct, err := s.managedAccount(v)
	if err != nil {
		return err
	}
	return v.render("export", acct)
}

func (s *server) downloadExport(v *visit) error {
	return v.download("nightbook-"+v.Today().String()+".zip", "application/zip", func(w io.Writer) error {
		return s.app.Export(v.ctx, v.who, pathID[master.Account](v, "account"), w)
	})
}

type leavingView struct {
	master.Account

	Listings    export.Checklist // The first of them.
	Total       int
	Fingerprint string
	Retention   time.Duration
	Owner       account.Person
	MayLeave    bool
}

func (s *server) showLeaving(v *visit) error {
	acct, err := s.managedAccount(v)
	if err != nil {
		return err
	}
	owner, err := s.app.Owner(v.ctx, v.who, acct.ID)
	if err != nil {
		return err
	}
	view := leavingView{Account: acct, Retention: s.app.GuestRetention(), Owner: owner, MayLeave: account.MayLeave(v.who, owner)}
	if acct.Leaving != nil && acct.Left == nil {
		list, err := s.app.Checklist(v.ctx, v.who, acct.ID)
		if err != nil {
			return err
		}
		view.Listings, view.Total, view.Fingerprint = list[:min(len(list), pageSize)], len(list), list.Fingerprint()
		v.typed.Del("blocked") // The list may have changed under the tick.
	}
	return v.render("leave", view)
}

func (s *server) downloadChecklist(v *visit) error {
	list, err := s.app.Checklist(v.ctx, v.who, pathID[master.Account](v, "account"))
	if err != nil {
		return err
	}
	return v.download("to-block.csv", csvType, list.Write)
}

func (s *server) setLeaving(v *visit) error {
	if err := s.app.SetLeaving(v.ctx, v.who, pathID[master.Account](v, "account"), v.checked("leaving")); err != nil {
		return err
	}
	if v.checked("leaving") {
		return v.redirect(v.r.URL.Path, "")
	}
	return v.redirect("/properties", v.T("leave.stayed"))
}

func (s *server) leave(v *visit) error {
	id := pathID[master.Account](v, "account")
	if !v.checked("blocked") {
		return v.mistake("blocked", v.T("leave.tick_first"))
	}
	if err := s.app.Leave(v.ctx, v.who, id, v.text("list")); err != nil {
		return err
	}
	return v.redirect("/accounts/"+id.String()+"/leave", "")
}
