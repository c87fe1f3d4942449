package web

import (
	"net/http"
	"net/url"

	"nightbook/internal/account"
	"nightbook/internal/frontdesk"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/refusal"
)

func (s *server) cleaningRoutes(r routes) {
	const page = "/properties/{property}/cleaning"
	r.get(page, s.cleaningPage)
	r.post(page, tickThen(s.tickCleaning), s.cleaningPage)
	r.forStaff().post("/today", tickThen(s.tickCleaning), s.today)
	r.post(page+"/links", s.issueCleanerLink, s.cleaningPage)
	r.post(page+"/links/{link}/revoke", s.revokeCleanerLink, s.cleaningPage)
	r.public().get(account.CleanerPath+"{token}", s.withCleanerLink(s.cleanersWeek))
	r.public().post(account.CleanerPath+"{token}", s.withCleanerLink(s.tickAsCleaner), s.withCleanerLink(s.cleanersWeek))
}

// tickThen reads a tick, has it recorded, and returns to its row. Each list sends ticks to its own page.
func tickThen(record func(*visit, frontdesk.Tick) error) handler {
	return func(v *visit) error {
		tick := frontdesk.Tick{Room: idField[master.Room](v, "room"), UnitName: v.text("unit_name"), Vacated: v.night("date"), Done: v.checked("cleaned")}
		if err := v.valid("room", "date"); err != nil {
			return err
		}
		if err := record(v, tick); err != nil {
			return err
		}
		return v.redirect(v.r.URL.EscapedPath()+"#clean-"+url.PathEscape(joined(tick.Room, tick.Vacated, tick.UnitName)), "")
	}
}

func (s *server) tickCleaning(v *visit, tick frontdesk.Tick) error {
	_, err := s.app.TickCleaning(v.ctx, v.who, tick)
	return err
}

// cleaningToday returns today at each property that has rooms to clean, if its people tick things at all.
func (s *server) cleaningToday(v *visit, only master.PropertyID) (boards []frontdesk.Board[frontdesk.Party], err error) {
	properties, err := s.app.PropertiesThatTick(v.ctx, v.who, only)
	if err != nil {
		return nil, err
	}
	for _, id := range properties {
		board, err := s.app.Housekeeping(v.ctx, v.who, id, 1)
		if err != nil {
			return nil, err
		}
		if len(board.Days[0].Cleaning) > 0 {
			boards = append(boards, board)
		}
	}
	return boards, nil
}

type cleaningView struct {
	frontdesk.Board[frontdesk.Party]

	Path     string
	Language locale.Language
	Links    []account.CleanerLink
}

func (s *server) cleaningPage(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	view := cleaningView{Path: propertyPath(p.ID) + "/cleaning", Language: v.Language}
	if view.Board, err = s.app.Housekeeping(v.ctx, v.who, p.ID, frontdesk.Week); err != nil {
		return err
	}
	if v.mayManage() {
		if view.Links, err = s.app.CleanerLinks(v.ctx, v.who, p.ID); err != nil {
			return err
		}
	}
	return v.render("cleaning", view)
}

type cleanerLinkView struct {
	account.CleanerLink

	Local bool // It leads to loopback, so it will not open on their phone.
	// Message is in the cleaner's language. It goes straight to the phone's WhatsApp, since its website would see the secret.
	Message string
}

func (s *server) issueCleanerLink(v *visit) error {
	p, err := v.property()
	if err != nil {
		return err
	}
	link, err := s.app.IssueCleanerLink(v.ctx, v.who, account.CleanerLink{Property: p.ID, Name: v.text("name"), Language: v.text("language")})
	if err != nil {
		return err
	}
	theirs := v.Printer
	theirs.Language = locale.Choose("", link.Language, string(v.Language))
	public, _ := url.Parse(s.PublicURL) // The settings have checked it.
	return v.render("cleaner_link", cleanerLinkView{link, isLoopback(public), theirs.T("cleaner.message", "Home", p.Name, "Link", link.URL)})
}

func (s *server) revokeCleanerLink(v *visit) error {
	link, err := s.app.RevokeCleanerLink(v.ctx, v.who, pathID[account.CleanerLink](v, "link"))
	if err != nil {
		return err
	}
	return v.redirect(propertyPath(link.Property)+"/cleaning", v.T("cleaner.revoked", "Name", link.Name))
}

// withCleanerLink runs h for the holder of the path's link: in its language unless this
// browser has chosen one, and within its account's share of the daemon.
func (s *server) withCleanerLink(h func(*visit, account.CleanerLink) error) handler {
	return func(v *visit) error {
		link, err := s.app.CleanerLink(v.ctx, v.r.PathValue("token"))
		if refusal.CodeOf(err) == refusal.NotFound {
			return v.showError(http.StatusGone, "cleaner.dead")
		}
		if err != nil {
			return err
		}
		v.Language = locale.Choose("", v.cookie(languageCookie), link.Language, string(v.Language))
		ctx, done, ok := s.app.BeginRequest(v.ctx, link.Token())
		if !ok {
			return v.showError(http.StatusServiceUnavailable, "error.down")
		}
		defer done()
		v.ctx = ctx
		return h(v, link)
	}
}

func (s *server) cleanersWeek(v *visit, link account.CleanerLink) error {
	board, err := s.app.CleanersWeek(v.ctx, link)
	if err != nil {
		return err
	}
	v.Zone = board.Zone
	return v.render("cleaner", cleaningView{Board: board, Path: v.r.URL.EscapedPath()})
}

func (s *server) tickAsCleaner(v *visit, link account.CleanerLink) error {
	return tickThen(func(v *visit, tick frontdesk.Tick) error {
		_, err := s.app.TickAsCleaner(v.ctx, link, tick)
		return err
	})(v)
}
