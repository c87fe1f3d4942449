package partner_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"nightbook/internal/testkit/apitest"
)

func TestEveryDeliveryMatchesTheOpenAPIDocument(t *testing.T) {
	c := newClash(t)
	alerts := apitest.NewReceiver(t)
	destination := c.Create("/v1/destinations", body{
		"kind": "webhook", "url": alerts.URL, "bookings": true, "account": c.Get("/v1/properties/" + c.property).Str("account"),
	})
	alerts.Trust(destination.Str("secret"))
	c.OK("POST /v1/destinations/"+destination.ID()+"/test", nil)
	agents, agent := apitest.NewReceiver(t), c.Create("/v1/tokens", body{"role": "support"})
	agents.Trust(c.As(agent.Str("token")).Create("/v1/destinations", body{"kind": "webhook", "url": agents.URL}).Str("secret"))
	c.OK("POST "+c.path+"/handover", body{"to": agent.ID()})
	c.RunJobs()
	c.OK("POST "+c.path+"/take-over", body{})
	trusted := c.Partner(c.property, body{"share_guests": true})
	c.sendEverything()

	served := c.Get("/openapi.json")
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(served.Raw))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("urn:openapi", document); err != nil {
		t.Fatal(err)
	}
	delivered := map[string]bool{}
	check := func(name string, hook apitest.Webhook) {
		delivered[name] = true
		schema, err := compiler.Compile("urn:openapi#/webhooks/" + name + "/post/requestBody/content/application~1json/schema")
		if err != nil {
			t.Fatal(err)
		}
		sent, _ := jsonschema.UnmarshalJSON(strings.NewReader(hook.Text()))
		if err := schema.Validate(sent); err != nil {
			t.Errorf("%s: %v", hook.Text(), err)
		}
		for _, header := range served.List("webhooks.alert.post.parameters") {
			if hook.Header.Get(header.Str("name")) == "" {
				t.Errorf("%s has no %s", name, header.Str("name"))
			}
		}
	}
	for _, r := range []*apitest.Receiver{c.hears, c.partner.Receiver, trusted.Receiver} {
		for _, hook := range r.Take() {
			check(hook.Str("type"), hook)
		}
	}
	ofAgents := agents.Take()
	if got := types(ofAgents); !strings.Contains(got, "case.taken_away") {
		t.Errorf("an agent heard only %s", got)
	}
	for _, hook := range append(alerts.Take(), ofAgents...) {
		check("alert", hook)
	}
	for name := range document.(map[string]any)["webhooks"].(map[string]any) {
		if !delivered[name] {
			t.Errorf("%s is in the document, and was never delivered", name)
		}
	}
}

// sendEverything brings about each type of webhook, with as many of its fields as it can have.
func (c clash) sendEverything() {
	c.OK("POST "+c.path+"/close", body{"outcome": "refunded", "stay": c.booking, "amount": 1700})
	c.OK("POST "+c.path+"/undo", nil)
	c.RunJobs()
	room, _ := c.rehouse(c.path, c.booking, "Loft")
	c.OK("PATCH /v1/rooms/"+room+"/nights", body{"from": day(20), "to": day(21), "max_stay": 3, "closed_to_arrival": true, "closed_to_departure": true})
	guest := body{"name": "Tara", "phone": "+91 00000 00001", "party": 2, "email": "tara@example.com"}
	stay := "POST /v1/stays/" + c.app.Create("/v1/bookings", apitest.Dates(0, 3, body{"room": room, "guest": guest, "reference": "order-1"})).ID()
	c.OK(stay+"/no-show", nil)
	c.OK(stay+"/reinstate", nil)
	c.OK(stay+"/early-departure", body{"date": day(2)})
	c.app.OK("POST /v1/bookings/"+c.app.Book(room, 8, 9)+"/cancel", body{"reason": "Snow"})
	c.app.Create("/v1/rooms/"+room+"/holds", apitest.Dates(10, 11))
	c.partner.Put("own", 1, "confirmed", room, 10, 11)
	for _, wait := range []time.Duration{time.Minute, 24 * time.Hour, time.Hour} {
		c.Wait(wait)
		c.PushDue()
		c.RunJobs()
		c.Pass(2*time.Second, time.Second)
	}
}
