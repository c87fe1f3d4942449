package web_test

import (
	"strings"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

// movedOnce is a burstPipe whose guest has accepted the Loft of Oak View.
type movedOnce struct {
	burstPipe

	guest     *webtest.Browser
	link, bed string
}

func newMovedOnce(t *testing.T) movedOnce {
	m := movedOnce{burstPipe: newBurstPipe(t)}
	m.bed = m.moveTo("/v1"+m.path, "Oak View")
	m.host.Open(m.path)
	m.guest, m.link = webtest.New(t, m.Base), m.guestLink()
	return m
}

// moveTo moves a case's guest to a new house of another host's, and returns their stay there.
func (m movedOnce) moveTo(path, house string) string {
	host := m.Host()
	property := host.Create("/v1/properties", body{"name": house, "timezone": "Asia/Kolkata", "currency": "INR", "takes_rescues": true}).ID()
	offer := m.Create(path+"/offers", body{"room": host.Room(property, body{"name": "Loft"})})
	return m.OK("POST /v1/offers/"+offer.ID()+"/accept", nil).Str("booking")
}

func (m movedOnce) openCase(stay string) string {
	return "/v1/rescues/" + m.Create("/v1/rescues", body{"stay": stay, "reason": "No water"}).ID()
}

// wantSentTo checks the guest's first link, their first case and its message.
func (m movedOnce) wantSentTo(t *testing.T, place string, not ...string) {
	t.Helper()
	m.guest.Open(m.link).Want(strings.TrimPrefix(place, "Loft, ")).WantNot(not...)
	m.host.Open(m.path).Want("Where the guest sleeps: " + place)
	_, message := chatLink(t, m.host, "Send on WhatsApp")
	if !strings.Contains(message, place) {
		t.Errorf("the message is %q, want %s", message, place)
	}
	for _, wrong := range not {
		if strings.Contains(message, wrong) {
			t.Errorf("the message is %q, want no %s", message, wrong)
		}
	}
}

func TestTheFirstLinkAndCaseFollowAGuestThroughEveryMoveAndBack(t *testing.T) {
	m := newMovedOnce(t)
	second := m.openCase(m.bed)
	m.guest.Open(m.link).Want("may have to change").WantNot("confirmed", "expecting you", "No water")
	if _, message := chatLink(t, m.host.Open(m.path), "Send on WhatsApp"); strings.Contains(message, "confirmed") {
		t.Errorf("the message is %q", message)
	}

	third := m.openCase(m.moveTo(second, "Pine Lodge"))
	m.OK("POST "+third+"/close", body{"outcome": "outside", "sleeps": "Hotel Far"})
	m.wantSentTo(t, "Hotel Far", "Oak View", "Pine Lodge")
	apitest.NewClient(t, "", "").Get(m.link).Is("items", "[]").Is("outside.0.place", "Hotel Far")

	m.OK("POST "+third+"/undo", nil)
	m.OK("POST "+third+"/close", body{"outcome": "withdrawn"})
	m.wantSentTo(t, "Loft, Pine Lodge", "Oak View", "Hotel Far")

	m.OK("POST "+second+"/undo", nil)
	m.OK("POST "+second+"/close", body{"outcome": "withdrawn"})
	m.wantSentTo(t, "Loft, Oak View", "Pine Lodge", "Hotel Far")
}

func TestAGuestWhoIsMovedOnForSomeNightsIsToldOfBothPlaces(t *testing.T) {
	m := newMovedOnce(t)
	m.Connect(m.Get("/v1/stays/"+m.bed).Str("room"), "airbnb").Sell(apitest.Reserved(2, 3, "HMAAAA1111"))
	m.OK("POST /v1/rescues/"+m.Cases(1)[0].ID()+"/close", body{"outcome": "outside", "stay": m.bed, "sleeps": "Hotel Far", "clashing_nights_only": true})
	m.guest.Open(m.link).Want("Oak View", "2 nights", "Hotel Far", "1 night").WantNot("3 nights")
	if _, message := chatLink(t, m.host.Open(m.path), "Send on WhatsApp"); !strings.Contains(message, "Oak View") || !strings.Contains(message, "Hotel Far") {
		t.Errorf("the message is %q", message)
	}
}

func TestAGuestWhoIsRefundedAtTheirSecondHouseIsNotSentThere(t *testing.T) {
	m := newMovedOnce(t)
	m.OK("POST "+m.openCase(m.bed)+"/close", body{"outcome": "refunded"})
	m.guest.Open(m.link).Want("do not set out").WantNot("Oak View")
}

func TestAHostWhoSendsTheGuestOnNoLongerExpectsThem(t *testing.T) {
	m := newMovedOnce(t)
	offer := "/offers/" + m.Get("/v1"+m.path).Str("offers.0.id")
	operator := m.browser(t, account.Operator)
	operator.Open("/today").Want("A guest is coming")
	m.OK("POST "+m.openCase(m.bed)+"/close", body{"outcome": "outside", "sleeps": "Hotel Far"})
	operator.Open("/today").WantNot("A guest is coming")
	operator.Open(offer).Want("sent elsewhere").WantNot("in your calendar")
}
