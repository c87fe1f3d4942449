package web

import (
	"nightbook/channels"
	"nightbook/internal/installation"
)

const restorePath = "/restore"

func (s *server) restoreRoutes(r routes) {
	r.get(restorePath, s.showRestore)
	r.post(restorePath, s.endPause, s.showRestore)
}

type restoreView struct {
	installation.Pause

	Read, Unlisted int
	Unreadable     []unreadView
}

type unreadView struct {
	channels.Connection

	House string
}

func (s *server) showRestore(v *visit) error {
	p, err := s.app.Pause(v.ctx, v.who)
	if err != nil {
		return err
	}
	view := restoreView{Pause: p, Read: p.Polled - p.Unread, Unlisted: p.Unread - len(p.Waiting)}
	for _, c := range p.Waiting {
		propertyHeader, err := s.app.Property(v.ctx, v.who, c.Property)
		if err != nil {
			return err
		}
		view.Unreadable = append(view.Unreadable, unreadView{c, propertyHeader.Name})
	}
	return v.render("restore", view)
}

func (s *server) endPause(v *visit) error {
	if _, err := s.app.EndPause(v.ctx, v.who, v.checked("force")); err != nil {
		return err
	}
	return v.redirect(restorePath, "")
}
