package web

import (
	"slices"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/locale"
	"nightbook/internal/notify"
	"nightbook/master"
)

const alertsPath = "/alerts"

var destinationKinds = []notify.Kind{notify.Ntfy, notify.Email, notify.Webhook}

func (s *server) destinationRoutes(r routes) {
	r.get(alertsPath, s.showDestinations)
	r.get("/destinations/new", s.askForDestination)
	r.post("/destinations/new", s.addDestination, s.askForDestination)
	r.post("/destinations/{destination}/test", s.testDestination, s.showDestinations)
	r.post("/destinations/{destination}/topics", s.setDestinationTopics, s.showDestinations)
	r.post("/destinations/{destination}/delete", s.deleteDestination, s.showDestinations)
}

type destinationsView struct {
	Destinations []notify.Destination
	Here, More   string
	Owners       accountNames
	CanMail      bool
	Topics       []choice
	OffSince     *time.Time
}

func (s *server) showDestinations(v *visit) error {
	all, err := s.app.Destinations(v.ctx, v.who, listPage[notify.Destination](v))
	if err != nil {
		return err
	}
	view := destinationsView{CanMail: s.app.CanMail(), Here: alertsPath + "?" + v.r.URL.RawQuery, Topics: v.topicChoices()}
	view.Destinations, view.More = paged(v, all, func(d notify.Destination) notify.DestinationID { return d.ID })
	if v.mayManage() {
		if view.Owners, err = s.accountNames(v); err != nil {
			return err
		}
	}
	if view.OffSince, err = s.app.OffDutySince(v.ctx, v.who); err != nil {
		return err
	}
	return v.render("alerts", view)
}

func (v *visit) topicChoices() (choices []choice) {
	for _, topic := range notify.Topics {
		choices = append(choices, choice{string(topic), v.T("topic." + string(topic)), v.T("topic." + string(topic) + "_text")})
	}
	return choices
}

// topics is never nil, so that ticking none is refused and not taken for the default.
func (v *visit) topics() []notify.Topic {
	topics := []notify.Topic{}
	for _, text := range v.typed["topics"] {
		topics = append(topics, notify.Topic(text))
	}
	return topics
}

func (s *server) setDestinationTopics(v *visit) error {
	if _, err := s.app.SetDestinationTopics(v.ctx, v.who, pathID[notify.Destination](v, "destination"), v.topics()); err != nil {
		return err
	}
	return v.redirect(alertsPath, v.T("did.save"))
}

type destinationForm struct {
	Kind     notify.Kind
	Email    string
	Language locale.Language
	Accounts []choice
	Account  string
	Own      bool // It is to be the agent's own.
	Topics   []choice
	Chosen   []notify.Topic
}

func (s *server) askForDestination(v *visit) error {
	view := destinationForm{Kind: notify.Kind(v.text("kind")), Email: v.session.Person.Email, Language: v.Language}
	if !slices.Contains(destinationKinds, view.Kind) {
		return v.redirect(alertsPath, "")
	}
	if view.Own = v.addsOwnDestination(); view.Own {
		view.Topics, view.Chosen = v.topicChoices(), notify.Topics
		return v.render("destination_new", view)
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

func (v *visit) addsOwnDestination() bool {
	return v.who.Role == account.Support || v.who.Role == account.Operator && v.checked("own")
}

func (s *server) addDestination(v *visit) error {
	spec := notify.Spec{
		Account: idField[master.Account](v, "account"), Kind: notify.Kind(v.text("kind")), Address: v.text("address"), URL: v.text("url"),
		Token: v.text("token"), Bookings: v.checked("bookings"), Language: locale.Choose("", v.text("language"), string(v.Language)),
	}
	if !slices.Contains(destinationKinds, spec.Kind) {
		return errForm
	}
	if v.addsOwnDestination() {
		spec.Topics = v.topics()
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
