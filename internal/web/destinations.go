package web

import (
	"slices"

	"nightbook/internal/locale"
	"nightbook/internal/notify"
	"nightbook/master"
)

const alertsPath = "/alerts"

var destinationKinds = []notify.Kind{notify.Ntfy, notify.Email, notify.Webhook}

func (s *server) destinationRoutes(r routes) {
	r.get(alertsPath, s.showDestinations)
	r.get("/destinations/new", managing(s.askForDestination))
	r.post("/destinations/new", s.addDestination, managing(s.askForDestination))
	r.post("/destinations/{destination}/test", s.testDestination, s.showDestinations)
	r.post("/destinations/{destination}/delete", s.deleteDestination, s.showDestinations)
}

type destinationsView struct {
	Destinations []notify.Destination
	Here, More   string
	Owners       accountNames
	CanMail      bool
}

func (s *server) showDestinations(v *visit) error {
	all, err := s.app.Destinations(v.ctx, v.who, listPage[notify.Destination](v))
	if err != nil {
		return err
	}
	view := destinationsView{CanMail: s.app.CanMail(), Here: alertsPath + "?" + v.r.URL.RawQuery}
	view.Destinations, view.More = paged(v, all, func(d notify.Destination) notify.DestinationID { return d.ID })
	if view.Owners, err = s.accountNames(v); err != nil {
		return err
	}
	return v.render("alerts", view)
}

type destinationForm struct {
	Kind     notify.Kind
	Email    string
	Language locale.Language
	Accounts []choice
	Account  string
}

func (s *server) askForDestination(v *visit) error {
	view := destinationForm{Kind: notify.Kind(v.text("kind")), Email: v.session.Person.Email, Language: v.Language}
	if !slices.Contains(destinationKinds, view.Kind) {
		return v.redirect(alertsPath, "")
	}
	accounts, err := s.accountNames(v)
	if err != nil {
		return err
	}
	view.Accounts = accounts.Choices()
	if len(accounts) == 1 { // An operator who is also the only host.
		view.Account = view.Accounts[0].Value
	}
	return v.render("destination_new", view)
}

func (s *server) addDestination(v *visit) error {
	spec := notify.Spec{
		Account: idField[master.Account](v, "account"), Kind: notify.Kind(v.text("kind")), Address: v.text("address"), URL: v.text("url"),
		Token: v.text("token"), Bookings: v.checked("bookings"), Language: locale.Choose("", v.text("language"), string(v.Language)),
	}
	if !slices.Contains(destinationKinds, spec.Kind) {
		return errForm
	}
	if err := v.valid(); err != nil {
		return err
	}
	d, err := s.app.AddDestination(v.ctx, v.who, spec)
	if err != nil {
		return err
	}
	if d.Secret != "" {
		return v.render("destination_secret", d)
	}
	return v.redirect(alertsPath, v.T("alerts.added"))
}

func (s *server) testDestination(v *visit) error {
	d, err := s.app.TestDestination(v.ctx, v.who, pathID[notify.Destination](v, "destination"))
	if err != nil {
		return err
	}
	return v.redirect(v.next(alertsPath), v.T("alerts.testing", "Label", d.Label))
}

func (s *server) deleteDestination(v *visit) error {
	d, err := s.app.DeleteDestination(v.ctx, v.who, pathID[notify.Destination](v, "destination"))
	if err != nil {
		return err
	}
	return v.redirect(alertsPath, v.T("alerts.deleted", "Label", d.Label))
}
