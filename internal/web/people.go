package web

import (
	"cmp"
	"net/url"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/account/revoke"
	"nightbook/internal/locale"
	"nightbook/master"
)

func (s *server) peopleRoutes(r routes) {
	r.get("/people", s.showPeople)
	r.get("/people/new", s.showInvitation)
	r.post("/people/new", s.invite, s.showInvitation)
	r.get("/people/{person}", s.showPerson)
	r.post("/people/{person}", s.savePerson, s.showPerson)
	r.post("/people/{person}/link", s.makeLink, s.showPerson)
	r.post("/people/{person}/remove", s.removePerson, s.showPerson)
	r.post("/people/{person}/make-owner", s.makeOwner, s.showPerson)
}

type peopleView struct {
	People       []account.Person
	Accounts     accountNames
	Me           account.PersonID
	Search, More string
}

func (s *server) showPeople(v *visit) (err error) {
	view := peopleView{Me: v.who.Person, Search: v.text("search")}
	if view.Accounts, err = s.accountNames(v); err != nil {
		return err
	}
	people, err := s.app.People(v.ctx, v.who, master.AccountID{}, view.Search, listPage[account.Person](v))
	if err != nil {
		return err
	}
	view.People, view.More = paged(v, people, func(p account.Person) account.PersonID { return p.ID })
	return v.render("people", view)
}

type personView struct {
	Person   account.Person
	Accounts accountNames
	IsMe     bool
	Removal  revoke.Removal
	// Protected says that the reader can neither remove them nor renew their invitation.
	Protected, MayMakeOwner bool
}

func (s *server) showInvitation(v *visit) error {
	accounts, err := s.accountNames(v)
	if err != nil {
		return err
	}
	accountID, _ := parseID[master.Account](v.r.URL.Query().Get("account"))
	return v.render("people_new", personView{Person: account.Person{Role: account.Host, Account: accountID, Language: string(v.Language)}, Accounts: accounts})
}

// roleAndAccount reads the role and the account that a form gives. A host can give only a role in their own.
func (v *visit) roleAndAccount() (account.Role, master.AccountID) {
	role := account.Role(v.text("role"))
	switch {
	case v.who.Role == account.Host && role == account.Staff:
		return role, v.who.Account
	case v.who.Role == account.Host:
		return account.Host, v.who.Account
	case !role.InAccount():
		return role, master.AccountID{}
	case v.text("account") == "":
		_ = v.mistake("account", v.T("form.choice"))
	}
	return role, idField[master.Account](v, "account")
}

func (s *server) invite(v *visit) error {
	p := account.Person{Name: v.text("name"), Email: v.text("email"), Language: v.text("language")}
	p.Role, p.Account = v.roleAndAccount()
	if err := v.valid("name", "email"); err != nil {
		return err
	}
	link, err := s.app.Invite(v.ctx, v.who, p)
	if err != nil {
		return err
	}
	return v.showNewLink(link)
}

func (s *server) makeLink(v *visit) error {
	link, err := s.app.NewLink(v.ctx, v.who, pathID[account.Person](v, "person"))
	if err != nil {
		return err
	}
	return v.showNewLink(link)
}

type newLinkView struct {
	account.Link

	Lasts time.Duration
	Local bool // It leads to loopback, so it will not open on their phone.
	// Message is for the person, in their language. The pages leave it to the
	// phone's own share sheet, since a link to a chat site would show that site the secret.
	Message string
}

func (v *visit) showNewLink(link account.Link) error {
	theirs := v.Printer
	theirs.Language = locale.Choose("", link.Person.Language, string(v.Language))
	message := theirs.T("people.invitation_message", "Link", link.URL)
	if link.Person.Joined {
		message = theirs.T("people.reset_message", "Link", link.URL)
	}
	public, _ := url.Parse(v.server.PublicURL) // The settings have checked it.
	return v.render("people_link", newLinkView{link, link.Expires.Sub(v.Now).Round(time.Hour), isLoopback(public), message})
}

func (s *server) showPerson(v *visit) error {
	removal, personErr := s.app.PreviewRemoval(v.ctx, v.who, pathID[account.Person](v, "person"))
	accounts, accountsErr := s.accountNames(v)
	if err := cmp.Or(personErr, accountsErr); err != nil {
		return err
	}
	p, operator := removal.Person, v.who.Role == account.Operator
	return v.render("person", personView{
		Person: p, Accounts: accounts, IsMe: p.ID == v.who.Person, Removal: removal, Protected: p.Owner && !operator,
		MayMakeOwner: p.Role == account.Host && !p.Owner && (operator || v.session.Person.Owner && p.Joined),
	})
}

func (s *server) makeOwner(v *visit) error {
	p, err := s.app.TransferOwnership(v.ctx, v.who, pathID[account.Person](v, "person"))
	if err != nil {
		return err
	}
	return v.redirect("/people/"+p.ID.String(), v.T("people.made_owner", "Name", p.Name))
}

func (s *server) savePerson(v *visit) error {
	id := pathID[account.Person](v, "person")
	role, accountID := v.who.Role, v.who.Account
	if id != v.who.Person {
		role, accountID = v.roleAndAccount()
	}
	if err := v.valid("name", "email"); err != nil {
		return err
	}
	_, err := s.app.UpdatePerson(v.ctx, v.who, id, func(p *account.Person) {
		p.Name, p.Email, p.Role, p.Account = v.text("name"), v.text("email"), role, accountID
	})
	if err != nil {
		return err
	}
	return v.redirect("/people/"+id.String(), v.T("did.save"))
}

func (s *server) removePerson(v *visit) error {
	r, err := s.app.RemovePerson(v.ctx, v.who, pathID[account.Person](v, "person"), v.typed["also"]...)
	if err != nil {
		return err
	}
	return v.redirect("/people", v.T("people.removed", "Name", r.Person.Name))
}
