package api

import (
	"cmp"
	"context"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/account/revoke"
	"nightbook/master"
)

// Person is exported because huma skips an embedded type that is not.
type Person struct {
	ID       string       `json:"id"`
	Name     string       `json:"name"`
	Email    string       `json:"email"`
	Role     account.Role `json:"role" enum:"operator,support,host,staff"`
	Account  string       `json:"account,omitempty"`
	Language string       `json:"language,omitempty"`
	Joined   bool         `json:"joined" doc:"They have taken up their invitation."`
	Owner    bool         `json:"owner" doc:"They are the host who owns their account."`
	Created  time.Time    `json:"created"`
}

func personOf(p account.Person) Person {
	return Person{p.ID.String(), p.Name, p.Email, p.Role, idText(p.Account), p.Language, p.Joined, p.Owner, p.Created}
}

type personWithLink struct {
	Person

	Link    string    `json:"link" doc:"Lets its holder choose this person's password, once. It is shown only now."`
	Expires time.Time `json:"expires"`
	Mailed  bool      `json:"mailed" doc:"The person is being sent a link by mail too."`
}

func linkOf(l account.Link) personWithLink {
	return personWithLink{personOf(l.Person), l.URL, l.Expires, l.Mailed}
}

type accessJSON struct {
	Tokens       []tokenJSON       `json:"tokens"`
	Destinations []destinationJSON `json:"destinations"`
	Invitations  []Person          `json:"invitations"`
	CleanerLinks []cleanerLinkJSON `json:"cleaner_links,omitempty"`
}

func accessOf(x revoke.Access) accessJSON {
	return accessJSON{each(x.Tokens, tokenOf), each(x.Destinations, destinationOf), each(x.Invitations, personOf), each(x.CleanerLinks, cleanerLinkOf)}
}

type removalJSON struct {
	Person

	Stops    accessJSON `json:"stops" doc:"What ends with them."`
	Doubtful accessJSON `json:"doubtful" doc:"What they could have made, but whose maker is unknown. It goes on working."`
}

func removalOf(r revoke.Removal) removalJSON {
	return removalJSON{personOf(r.Person), accessOf(r.Stops), accessOf(r.MakerUnknown)}
}

type removalQuery struct {
	PathID[account.Person]

	Also []string `query:"also" doc:"The ids of doubtful tokens, destinations and invitations to stop too."`
}

type invitation struct {
	Name     string       `json:"name"`
	Email    string       `json:"email"`
	Role     account.Role `json:"role" enum:"operator,support,host,staff"`
	Account  string       `json:"account,omitempty" doc:"For a host or staff. By default the caller's."`
	Language string       `json:"language,omitempty" enum:"en,hi" doc:"By default their browser's."`
}

type personChange struct {
	Name     *string       `json:"name,omitempty"`
	Email    *string       `json:"email,omitempty"`
	Role     *account.Role `json:"role,omitempty" enum:"operator,support,host,staff"`
	Account  *string       `json:"account,omitempty" doc:"For a host or staff."`
	Language *string       `json:"language,omitempty" doc:"en, hi, or empty for their browser's."`
}

func (c personChange) apply(p *account.Person) {
	set(&p.Name, c.Name)
	set(&p.Email, c.Email)
	set(&p.Role, c.Role)
	set(&p.Language, c.Language)
	if c.Account != nil {
		p.Account = idOf[master.Account](*c.Account)
	} else if !p.Role.InAccount() {
		p.Account = master.AccountID{}
	}
}

type peopleQuery struct {
	Paging

	Account string `query:"account"`
	Search  string `query:"search" doc:"Part of a name, an address or an account's name."`
}

func (s *server) peopleRoutes() {
	handle(s, operation{id: "invite-person", route: "POST /v1/people", summary: "Invite a person to the pages", creates: true},
		func(ctx context.Context, who account.Token, in *struct{ Body invitation }) (personWithLink, error) {
			b := in.Body
			link, err := s.app.Invite(ctx, who, account.Person{
				Name: b.Name, Email: b.Email, Role: b.Role, Account: cmp.Or(idOf[master.Account](b.Account), who.Account), Language: b.Language,
			})
			return linkOf(link), err
		})
	handle(s, operation{id: "list-people", route: "GET /v1/people", summary: "List people, invited or joined"},
		func(ctx context.Context, who account.Token, in *peopleQuery) (list[Person], error) {
			return paged(in.Paging, func(p master.Page[account.Person]) ([]account.Person, error) {
				return s.app.People(ctx, who, idOf[master.Account](in.Account), in.Search, p)
			}, func(p account.Person) account.PersonID { return p.ID }, personOf)
		})
	action(s, operation{id: "get-person", route: "GET /v1/people/{id}", summary: "Get a person"}, s.app.Person, personOf)
	handle(s, operation{id: "update-person", route: "PATCH /v1/people/{id}", summary: "Change a person's details or role"},
		func(ctx context.Context, who account.Token, in *withBody[account.Person, personChange]) (Person, error) {
			p, err := s.app.UpdatePerson(ctx, who, in.id(), in.Body.apply)
			return personOf(p), err
		})
	action(s, operation{id: "preview-removal", route: "GET /v1/people/{id}/removal", summary: "Say what removing a person would stop"},
		s.app.PreviewRemoval, removalOf)
	handle(s, operation{
		id: "remove-person", route: "DELETE /v1/people/{id}", summary: "Remove a person, or withdraw their invitation",
		detail: "Their tokens, cleaners' links, alert destinations and open invitations end with them. For an account's owner, it takes an operator.",
	}, func(ctx context.Context, who account.Token, in *removalQuery) (removalJSON, error) {
		r, err := s.app.RemovePerson(ctx, who, in.id(), in.Also...)
		return removalOf(r), err
	})
	action(s, operation{
		id: "make-owner", route: "POST /v1/people/{id}/make-owner", summary: "Make a host the owner of their account",
		detail: "It takes an operator. An owner hands over in the pages.",
	}, s.app.TransferOwnership, personOf)
	action(s, operation{
		id: "create-person-link", route: "POST /v1/people/{id}/link", summary: "Make a new invitation or a reset link", creates: true,
		detail: "Their earlier links stop working. For somebody who has joined, it takes an operator.",
	}, s.app.NewLink, linkOf)
}
