package web

import "nightbook/internal/app"

const subscriptionsPath = "/subscriptions"

func (s *server) subscriptionRoutes(r routes) {
	r.get(subscriptionsPath, s.showSubscriptions)
	r.post(subscriptionsPath, s.subscribe, s.showSubscriptions)
	r.post(subscriptionsPath+"/{connection}/resend", s.resendSubscription, s.showSubscriptions)
	r.post(subscriptionsPath+"/{connection}/rotate", s.rotateSubscription, s.showSubscriptions)
	r.post(subscriptionsPath+"/{connection}/delete", s.unsubscribe, s.showSubscriptions)
}

type subscriptionsView struct {
	Apps     []app.Connection
	HasToken map[string]bool // By app.
}

func (s *server) showSubscriptions(v *visit) error {
	all, err := s.app.Subscriptions(v.ctx, v.who)
	if err != nil {
		return err
	}
	view := subscriptionsView{Apps: all, HasToken: map[string]bool{}}
	for _, c := range all {
		if view.HasToken[c.Name], err = s.app.AppHasToken(v.ctx, v.who, c.Name); err != nil {
			return err
		}
	}
	return v.render("subscriptions", view)
}

func (s *server) subscribe(v *visit) error {
	c, err := s.app.Subscribe(v.ctx, v.who, v.text("app"), v.text("callback_url"))
	if err != nil {
		return err
	}
	return s.showCredentials(v, c, subscriptionsPath)
}

func (s *server) resendSubscription(v *visit) error {
	if _, err := s.app.ResendSubscription(v.ctx, v.who, connectionID(v), v.text("callback_url")); err != nil {
		return err
	}
	return v.redirect(subscriptionsPath, v.T("push.resent"))
}

func (s *server) rotateSubscription(v *visit) error {
	c, err := s.app.RotateSubscription(v.ctx, v.who, connectionID(v))
	if err != nil {
		return err
	}
	return s.showCredentials(v, c, subscriptionsPath)
}

func (s *server) unsubscribe(v *visit) error {
	c, err := s.app.Unsubscribe(v.ctx, v.who, connectionID(v))
	if err != nil {
		return err
	}
	return v.redirect(subscriptionsPath, v.T("link.deleted", "Site", c.Name))
}
