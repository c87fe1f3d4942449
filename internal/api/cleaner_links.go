package api

import (
	"context"
	"time"

	"nightbook/internal/account"
	"nightbook/master"
)

type cleanerLinkJSON struct {
	ID       string     `json:"id"`
	Property string     `json:"property"`
	Name     string     `json:"name"`
	Language string     `json:"language,omitempty"`
	Created  time.Time  `json:"created"`
	MadeBy   *makerJSON `json:"made_by,omitempty"`
	URL      string     `json:"url,omitempty" doc:"A page that needs no other credential. It is shown only once."`
}

func cleanerLinkOf(l account.CleanerLink) cleanerLinkJSON {
	return cleanerLinkJSON{l.ID.String(), l.Property.String(), l.Name, l.Language, l.Created, makerOf(l.Maker), l.URL}
}

type newCleanerLink struct {
	Name     string `json:"name" doc:"Whom it is for. The history names them beside their ticks."`
	Language string `json:"language,omitempty" enum:"en,hi" doc:"By default their browser's."`
}

func (s *server) cleanerLinkRoutes() {
	handle(s, operation{
		id: "create-cleaner-link", route: "POST /v1/properties/{id}/cleaner-links", summary: "Make a link for a cleaner", creates: true,
		detail: "It shows the next seven days without names, phones or money, and its holder can tick what they have cleaned.",
	}, func(ctx context.Context, who account.Token, in *withBody[master.Property, newCleanerLink]) (cleanerLinkJSON, error) {
		l, err := s.app.IssueCleanerLink(ctx, who, account.CleanerLink{Property: in.id(), Name: in.Body.Name, Language: in.Body.Language})
		return cleanerLinkOf(l), err
	})
	action(s, operation{id: "list-cleaner-links", route: "GET /v1/properties/{id}/cleaner-links", summary: "List a property's links for cleaners"},
		s.app.CleanerLinks, func(links []account.CleanerLink) list[cleanerLinkJSON] {
			return list[cleanerLinkJSON]{Items: each(links, cleanerLinkOf)}
		})
	action(s, operation{id: "revoke-cleaner-link", route: "DELETE /v1/cleaner-links/{id}", summary: "Revoke a cleaner's link"},
		s.app.RevokeCleanerLink, cleanerLinkOf)
}
