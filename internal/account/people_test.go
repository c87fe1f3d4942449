package account_test

import (
	"errors"
	"net/netip"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/internal/testkit/apitest"
)

const password = "tea on the roof"

func visitor(n byte) account.Visitor {
	return account.Visitor{Network: netip.PrefixFrom(netip.AddrFrom4([4]byte{192, 0, 2, n}), 32)}
}

func useLink(t *testing.T, d *apitest.Daemon, link string) (account.SignedIn, error) {
	return d.App.UseLink(t.Context(), visitor(1), path.Base(link), password, account.Person{})
}

func join(t *testing.T, d *apitest.Daemon, invitation interface{ Str(path string) string }) account.SignedIn {
	t.Helper()
	in, err := useLink(t, d, invitation.Str("link"))
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func wantErr(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestOnlyOneSetupLinkIsEverUsed(t *testing.T) {
	d, ctx := apitest.Start(t), t.Context()
	stale, _ := d.App.SetupLink(ctx)
	d.Wait(time.Hour)
	_, err := d.App.ReadLink(ctx, path.Base(stale.URL))
	wantErr(t, "after an hour", err, account.ErrDeadLink)

	var racers sync.WaitGroup
	for _, name := range []string{"asha", "bhim"} {
		link, _ := d.App.SetupLink(ctx)
		racers.Go(func() {
			_, err := d.App.UseLink(ctx, visitor(1), path.Base(link.URL), password, account.Person{Name: name, Email: name + "@example.com"})
			if err != nil {
				wantErr(t, "the loser", err, account.ErrDeadLink)
			}
		})
	}
	racers.Wait()
	first := d.Get("/v1/people").Items(1)[0].Is("role", "operator").Is("joined", true)
	own := d.Get("/v1/accounts").Items(1)[0].Is("name", first.Str("name"))
	d.Get("/v1/properties/"+d.Property()).Is("account", own.ID())
}

func TestAnInvitationAndAResetEachWorkOnce(t *testing.T) {
	d, ctx := apitest.Start(t), t.Context()
	host := d.Host()
	asha := apitest.Body{"name": "Asha", "email": "Asha@Example.com ", "role": "host"}
	lost := host.Create("/v1/people", asha).Is("joined", false).Is("mailed", false).Has("link", d.Base+"/join/")
	host.Do("POST /v1/people", asha).Want(409).Is("errors.0.field", "email")
	host.Do("POST /v1/people", apitest.Body{"name": "x", "email": "x <x@example.com>", "role": "host"}).Want(422).Is("errors.0.field", "email")
	person := "/v1/people/" + lost.ID()
	invitation := host.Create(person+"/link", nil)
	_, err := useLink(t, d, lost.Str("link"))
	wantErr(t, "a replaced invitation", err, account.ErrDeadLink)
	_, err = d.App.UseLink(ctx, visitor(1), path.Base(invitation.Str("link")), "short", account.Person{})
	wantErr(t, "a short password", err, account.ErrPasswordLength)
	phone := join(t, d, invitation)
	_, err = useLink(t, d, invitation.Str("link"))
	wantErr(t, "a used invitation", err, account.ErrDeadLink)

	host.Do("POST "+person+"/link", nil).Want(403)
	laptop := join(t, d, d.Create(person+"/link", nil).Has("link", "/reset/"))
	_, err = d.App.Session(ctx, phone.Secret)
	wantErr(t, "a session from before the reset", err, account.ErrUnknown)

	_, err = d.App.ChangePassword(ctx, visitor(1), laptop.Person, "a guess", "snow on the pass")
	wantErr(t, "without the old password", err, account.ErrWrongPassword)
	changed, err := d.App.ChangePassword(ctx, visitor(1), laptop.Person, password, "snow on the pass")
	wantErr(t, "with the old password", err, nil)
	_, err = d.App.Session(ctx, laptop.Secret)
	wantErr(t, "a session from before the change", err, account.ErrUnknown)
	_, err = d.App.Session(ctx, changed.Secret)
	wantErr(t, "the new session", err, nil)

	d.OK("DELETE "+person, nil)
	_, err = d.App.Session(ctx, changed.Secret)
	wantErr(t, "after removal", err, account.ErrUnknown)
}

func TestGuessesAreThrottledWithoutLockingTheOwnerOut(t *testing.T) {
	d, ctx := apitest.Start(t), t.Context()
	apps := []*app.App{d.App, d.Twin().App}
	known := visitor(1)
	known.DeviceToken = join(t, d, d.Create("/v1/people", apitest.Body{"name": "Asha", "email": "asha@example.com", "role": "support"})).DeviceToken
	// guess makes ten tries at once on two daemons, and counts those that were heard.
	guess := func(v account.Visitor, email string) int32 {
		var heard atomic.Int32
		var tries sync.WaitGroup
		for i := range 10 {
			tries.Go(func() {
				_, err := apps[i%2].SignIn(ctx, v, email, strings.Repeat("too long to be worth hashing ", 20))
				if _, throttled := errors.AsType[*account.Throttled](err); !throttled {
					wantErr(t, "a guess", err, account.ErrWrongPassword)
					heard.Add(1)
				}
			})
		}
		tries.Wait()
		return heard.Load()
	}
	signIn := func(v account.Visitor) error {
		_, err := d.App.SignIn(ctx, v, "ASHA@example.com", password)
		return err
	}
	if hers, nobodys := guess(visitor(2), "asha@example.com"), guess(visitor(2), "nobody\x00@example.com"); hers != 8 || nobodys != 8 {
		t.Errorf("from one network, %d and %d were heard", hers, nobodys)
	}
	wantErr(t, "a new device elsewhere", signIn(visitor(1)), nil)

	heard := int32(8)
	for n := range byte(4) {
		heard += guess(visitor(3+n), "asha@example.com")
	}
	if throttled, _ := errors.AsType[*account.Throttled](signIn(visitor(1))); heard != 30 || throttled == nil || throttled.Wait != 2*time.Minute {
		t.Errorf("from many networks, %d were heard, and then %v", heard, throttled)
	}
	wantErr(t, "her own phone", signIn(known), nil)
	d.Wait(2 * time.Minute)
	wantErr(t, "a new device after the wait", signIn(visitor(1)), nil)

	d.Wait(200 * 24 * time.Hour)
	d.RunJobs()
	var left int
	if err := d.Pool.QueryRow(ctx, `SELECT (SELECT count(*) FROM throttles) + (SELECT count(*) FROM sessions)`).Scan(&left); err != nil || left != 0 {
		t.Errorf("%d rows were not pruned: %v", left, err)
	}
}

func TestSessionsLapseUnlessUsed(t *testing.T) {
	d, ctx := apitest.Start(t), t.Context()
	p, err := d.App.AddPerson(ctx, account.Admin, account.Person{Name: "Asha", Email: " Asha@Example.com", Role: account.Support})
	if err != nil {
		t.Fatal(err)
	}
	used, _ := d.App.StartSession(ctx, p.ID)
	idle, _ := d.App.StartSession(ctx, p.ID)
	if err := d.App.SetLanguage(ctx, p.Token(), "hi"); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		d.Wait(20 * 24 * time.Hour)
		if s, err := d.App.Session(ctx, used); err != nil || s.Person.Email != "asha@example.com" || s.Person.Language != "hi" {
			t.Fatalf("a session in use: %+v, %v", s, err)
		}
	}
	if _, err := d.App.Session(ctx, idle); !errors.Is(err, account.ErrUnknown) {
		t.Errorf("an idle session: %v", err)
	}
}
