package web

import (
	"nightbook/channels/feed"
	"nightbook/channels/partner"
	"nightbook/master/refusal"
)

// askToRotate says what stops when a site's link or a partner's keys are replaced.
func (s *server) askToRotate(v *visit) error {
	view, err := s.connectionView(v)
	if err != nil {
		return err
	}
	if view.Kind != feed.Kind && view.Kind != partner.Kind {
		return refusal.Missing("connection")
	}
	return v.render("connection_rotate", view)
}

func (s *server) rotateConnection(v *visit) error {
	c, err := s.app.Rotate(v.ctx, v.who, connectionID(v))
	if err != nil {
		return err
	}
	if c.Feed == nil {
		return s.showCredentials(v, c, connectionPath(c.ID))
	}
	return v.redirect(connectionPath(c.ID)+"/setup", warningMark+v.T("link.rotated", "Site", v.linkName(c)))
}
