package revoke_test

import (
	"errors"
	"path"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/account/revoke"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
	"nightbook/master"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func wantErr(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestAPromotionEndsLinksThatAHostHolds(t *testing.T) {
	d := apitest.Start(t)
	invitation := d.Host().Create("/v1/people", apitest.Body{"name": "Asha", "email": "asha@example.com", "role": "host"})
	person := "PATCH /v1/people/" + invitation.ID()
	d.OK(person, apitest.Body{"role": "operator"}).Is("account", "")
	_, err := d.App.ReadLink(t.Context(), path.Base(invitation.Str("link")))
	wantErr(t, "reading the host's link", err, account.ErrDeadLink)
	_, err = d.App.UseLink(t.Context(), account.Visitor{}, path.Base(invitation.Str("link")), "tea on the roof", account.Person{})
	wantErr(t, "the host's link", err, account.ErrDeadLink)

	d.Create("/v1/people", apitest.Body{"name": "Bhim", "email": "bhim@example.com", "role": "support"})
	d.Do(person, apitest.Body{"email": "bhim@example.com"}).Want(409)
	d.Do(person, apitest.Body{"role": "host"}).Want(422)
	d.Do(person, apitest.Body{"role": "host", "account": "nowhere"}).Want(404)
	d.Get("/v1/people?search=BHIM").Items(1)
}

func TestAPersonOwnsACaseUntilRemoved(t *testing.T) {
	d, ctx := apitest.Start(t), t.Context()
	casePath := clash(d.Host())
	asha, _ := d.App.AddPerson(ctx, account.Admin, account.Person{Name: "Asha", Email: "asha@example.com", Role: account.Operator})
	stranger := d.Host().Create("/v1/people", apitest.Body{"name": "Bhim", "email": "bhim@example.com", "role": "host"})
	d.Do("POST "+casePath+"/handover", apitest.Body{"to": stranger.ID()}).Want(422)
	d.OK("POST "+casePath+"/handover", apitest.Body{"to": asha.ID}).Is("owner", "Asha")

	cases, _ := master.Cases(ctx, d.Pool, master.CaseFilter{Open: true}, master.Page[master.Case]{})
	if !asha.Token().Agent().Owns(cases[0]) || account.Admin.Agent().Owns(cases[0]) {
		t.Error("the case is not hers alone")
	}
	if colleagues, err := d.App.CaseAssignees(ctx, asha.Token(), cases[0].ID); len(colleagues) != 1 {
		t.Errorf("it can be handed to %v, %v", colleagues, err)
	}
	_, err := d.App.RemovePerson(ctx, asha.Token(), asha.ID)
	wantErr(t, "removing herself", err, revoke.ErrOwnAccess)
	_, err = d.App.UpdatePerson(ctx, asha.Token(), asha.ID, func(p *account.Person) { p.Role = account.Support })
	wantErr(t, "demoting herself", err, revoke.ErrOwnAccess)
	d.OK("DELETE /v1/people/"+asha.ID.String(), nil)
	d.Get(casePath).Is("owner", "")
}

func TestNoCaseStaysWithSomebodyWhoHasLeft(t *testing.T) {
	for name, leave := range map[string]func(d *apitest.Daemon, person string, host apitest.Client){
		"removed": func(d *apitest.Daemon, person string, _ apitest.Client) { d.OK("DELETE "+person, nil) },
		"made a host": func(d *apitest.Daemon, person string, _ apitest.Client) {
			d.OK("PATCH "+person, apitest.Body{"role": "host", "account": d.Host().Get("/v1/me").Str("account")})
		},
		"made staff": func(d *apitest.Daemon, person string, host apitest.Client) {
			d.OK("PATCH "+person, apitest.Body{"role": "staff", "account": host.Get("/v1/me").Str("account")})
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := apitest.Start(t)
			host := d.Host()
			casePath := clash(host)
			asha := d.Create("/v1/people", apitest.Body{"name": "Asha", "email": "asha@example.com", "role": "support"}).ID()
			d.OK("POST "+casePath+"/handover", apitest.Body{"to": asha})
			d.OK("POST "+casePath+"/close", apitest.Body{"outcome": "refunded"})
			leave(d, "/v1/people/"+asha, host)
			d.OK("POST "+casePath+"/undo", nil)
			d.Wait(time.Minute)
			d.RunJobs()
			d.Get(casePath).Is("state", "open").Is("owner", "")

			if name != "removed" {
				d.OK("PATCH /v1/people/"+asha, apitest.Body{"role": "support"})
				d.OK("POST "+casePath+"/handover", apitest.Body{"to": asha}).Is("owner", "Asha")
			}
		})
	}
}

func TestARevokedTokensCasesReturnToTheQueue(t *testing.T) {
	d := apitest.Start(t)
	casePath := clash(d.Host())
	token := d.Create("/v1/tokens", apitest.Body{"role": "support", "name": "Desk"})
	d.As(token.Str("token")).OK("POST "+casePath+"/take", nil)
	d.OK("DELETE /v1/tokens/"+token.ID(), nil)
	d.Wait(time.Minute)
	d.RunJobs()
	d.Get(casePath).Is("owner", "")
}

// clash sells a room twice, and returns the path of its case.
func clash(host apitest.Client) string {
	room := host.Room(host.Property())
	host.Book(room, 2, 4)
	host.Connect(room, "airbnb", apitest.Reserved(3, 5, "HMAAAA1111"))
	return "/v1/rescues/" + host.Cases(1)[0].ID()
}
