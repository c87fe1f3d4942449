package web

import (
	"cmp"
	"slices"
	"strings"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
)

func (s *server) accountRoutes(r routes) {
	r.get("/accounts", s.showAccounts)
	r.post("/accounts", s.addAccount, s.showAccounts)
	r.get("/accounts/{account}", s.showAccount)
	r.post("/accounts/{account}", s.renameAccount, s.showAccount)
}

// accountNames are the accounts that somebody can manage.
type accountNames map[master.AccountID]string

// Choices lists them by name.
func (names accountNames) Choices() (choices []choice) {
	for id, name := range names {
		choices = append(choices, choice{Value: id.String(), Label: name})
	}
	slices.SortFunc(choices, func(a, b choice) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.Label), strings.ToLower(b.Label)), cmp.Compare(a.Value, b.Value))
	})
	return choices
}

func (s *server) managedAccounts(v *visit) ([]master.Account, error) {
	if !v.mayManage() {
		return nil, errForbidden
	}
	return s.app.Accounts(v.ctx, v.who, master.Page[master.Account]{})
}

func (s *server) accountNames(v *visit) (accountNames, error) {
	accounts, err := s.managedAccounts(v)
	names := accountNames{}
	for _, a := range accounts {
		names[a.ID] = a.Name
	}
	return names, err
}

// accountView is an account with what is in it.
type accountView struct {
	master.Account

	Properties []master.Property
	People     []account.Person
	Owner      account.Person // Only on its own page.
}

// accountViews reads whole lists, which for a few thousand accounts is three small queries.
func (s *server) accountViews(v *visit) ([]*accountView, error) {
	accounts, accountsErr := s.managedAccounts(v)
	properties, propertiesErr := s.app.Properties(v.ctx, v.who, master.Page[master.Property]{})
	people, peopleErr := s.app.People(v.ctx, v.who, master.AccountID{}, "", master.Page[account.Person]{})
	views, byID := make([]*accountView, len(accounts)), map[master.AccountID]*accountView{}
	for i, a := range accounts {
		views[i] = &accountView{Account: a}
		byID[a.ID] = views[i]
	}
	for _, p := range properties {
		if view := byID[p.Account]; view != nil {
			view.Properties = append(view.Properties, p)
		}
	}
	for _, p := range people {
		if view := byID[p.Account]; view != nil {
			view.People = append(view.People, p)
		}
	}
	return views, cmp.Or(accountsErr, propertiesErr, peopleErr)
}

func (a *accountView) matches(search string) bool {
	has := func(name string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(search)) }
	return has(a.Name) || slices.ContainsFunc(a.Properties, func(p master.Property) bool { return has(p.Name) })
}

type accountsView struct {
	Accounts     []*accountView
	Search, More string
}

func (s *server) showAccounts(v *visit) error {
	if v.who.Role == account.Host {
		return v.redirect("/accounts/"+v.who.Account.String(), "")
	}
	all, err := s.accountViews(v)
	if err != nil {
		return err
	}
	view, after := accountsView{Search: v.text("search")}, listPage[master.Account](v).After
	all = slices.DeleteFunc(all, func(a *accountView) bool { return a.ID.Compare(after) <= 0 || !a.matches(view.Search) })
	view.Accounts, view.More = paged(v, all, func(a *accountView) master.AccountID { return a.ID })
	return v.render("accounts", view)
}

func (s *server) addAccount(v *visit) error {
	a, err := s.app.CreateAccount(v.ctx, v.who, v.text("name"))
	if err != nil {
		return err
	}
	return v.redirect("/accounts/"+a.ID.String(), v.T("accounts.added"))
}

func (s *server) showAccount(v *visit) error {
	all, err := s.accountViews(v)
	if err != nil {
		return err
	}
	id := pathID[master.Account](v, "account")
	i := slices.IndexFunc(all, func(a *accountView) bool { return a.ID == id })
	if i < 0 {
		return refusal.Missing("account")
	}
	if all[i].Owner, err = s.app.Owner(v.ctx, v.who, id); err != nil {
		return err
	}
	return v.render("account", all[i])
}

func (s *server) renameAccount(v *visit) error {
	a, err := s.app.RenameAccount(v.ctx, v.who, pathID[master.Account](v, "account"), v.text("name"))
	if err != nil {
		return err
	}
	return v.redirect("/accounts/"+a.ID.String(), v.T("did.save"))
}
