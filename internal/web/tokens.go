package web

import (
	"cmp"

	"nightbook/internal/account"
)

func (s *server) tokenRoutes(r routes) {
	r.get("/tokens", s.showTokens)
	r.get("/tokens/new", s.showTokenForm)
	r.post("/tokens/new", s.issueToken, s.showTokenForm)
	r.post("/tokens/{id}/revoke", s.revokeToken, s.showTokens)
}

type tokensView struct {
	Tokens   []account.Token
	Accounts accountNames
	More     string
}

func (s *server) showTokens(v *visit) error {
	tokens, tokensErr := s.app.Tokens(v.ctx, v.who, listPage[account.Token](v))
	accounts, accountsErr := s.accountNames(v)
	if err := cmp.Or(tokensErr, accountsErr); err != nil {
		return err
	}
	view := tokensView{Accounts: accounts}
	view.Tokens, view.More = paged(v, tokens, func(t account.Token) account.TokenID { return t.ID })
	return v.render("tokens", view)
}

func (s *server) showTokenForm(v *visit) error {
	accounts, err := s.accountNames(v)
	if err != nil {
		return err
	}
	return v.render("tokens_new", accounts)
}

type issuedView struct{ Name, Bearer, PublicURL string }

func (s *server) issueToken(v *visit) error {
	t := account.Token{Name: v.text("name")}
	t.Role, t.Account = v.roleAndAccount()
	if err := v.valid("name"); err != nil {
		return err
	}
	t, bearer, err := s.app.IssueToken(v.ctx, v.who, t)
	if err != nil {
		return err
	}
	return v.render("tokens_issued", issuedView{t.Name, bearer, s.PublicURL})
}

func (s *server) revokeToken(v *visit) error {
	if _, err := s.app.RevokeToken(v.ctx, v.who, pathID[account.Token](v, "id")); err != nil {
		return err
	}
	return v.redirect("/tokens", v.T("tokens.revoked"))
}
