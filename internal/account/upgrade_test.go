package account_test

import (
	"errors"
	"net/http"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/infra/postgres"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
	"nightbook/internal/testkit/webtest"
	"nightbook/internal/web"
	"nightbook/master"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// released is rows as schema 13 had them. Each id is the hash of a name, and each token's bearer its name.
const released = `
	INSERT INTO accounts (id, name, is_default, created_at) VALUES
		(md5('home')::uuid, 'Renamed', true, '2027-01-01 00:00:00.01Z'), (md5('deodar')::uuid, 'Deodar', false, '2027-01-03Z');
	INSERT INTO people (id, name, email, role, account_id, language, password, created_at)
	SELECT md5(name)::uuid, name, name || '@example.com', role, md5(account)::uuid, '', password, created::timestamptz FROM (VALUES
		('operator', 'operator', NULL, 'hash', '2027-01-01Z'), ('cook', 'host', 'home', 'hash', '2027-01-02Z'),
		('moved', 'host', 'deodar', 'hash', '2027-01-02Z'), ('slip', 'host', 'deodar', NULL, '2027-01-04Z'),
		('asha', 'host', 'deodar', 'hash', '2027-01-05Z'), ('bhim', 'host', 'deodar', 'hash', '2027-01-10Z'),
		('again', 'host', 'deodar', NULL, '2027-01-12Z')) p (name, role, account, password, created);
	INSERT INTO tokens (id, hash, role, account_id, name, created_at)
	SELECT md5(name)::uuid, sha256(name::bytea), 'host', md5('deodar')::uuid, name, created::timestamptz FROM (VALUES
		('older', '2027-01-06Z'), ('website', '2027-01-11Z'), ('unclaimed', '2027-01-12Z')) t (name, created);
	INSERT INTO idempotency_keys (caller, key, request, created_at) VALUES ('app:revoked', 'k', '', '2027-02-28 09:00:00Z');
	INSERT INTO destinations (id, account_id, kind, label, target, credential, bookings, created_at)
	SELECT md5(label)::uuid, md5('deodar')::uuid, kind, label, '', '', false, '2027-01-11Z' FROM (VALUES
		('email', 'Bhim@example.com'), ('email', 'asha@example.com'), ('ntfy', 'ntfy.example.com')) d (kind, label);
	INSERT INTO connections (id, kind, site, name) SELECT md5(app)::uuid, 'subscription', 'app', app FROM unnest('{revoked,listener}'::text[]) app;
	INSERT INTO pushers (connection_id) SELECT id FROM connections;
	INSERT INTO partners (connection_id, app, secret) SELECT id, name, '' FROM connections`

func upgraded(t *testing.T) *apitest.Daemon {
	ctx := t.Context()
	return apitest.Start(t).Successor(pgtest.Filled(t, func(url string) {
		conn, err := pgx.Connect(ctx, url)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close(ctx)
		err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			return postgres.Build(ctx, tx, 13, func() error {
				_, err := tx.Exec(ctx, released)
				return err
			})
		})
		if err != nil {
			t.Fatal(err)
		}
	}))
}

func person(t *testing.T, d *apitest.Daemon, name string) account.Person {
	t.Helper()
	found, err := account.People(t.Context(), d.Pool, account.PeopleFilter{Search: name + "@"}, master.Page[account.Person]{})
	if err != nil || len(found) != 1 {
		t.Fatal(name, found, err)
	}
	return found[0]
}

// freshToken has bhim make a token since the upgrade, and returns its bearer text.
func freshToken(t *testing.T, d *apitest.Daemon) string {
	t.Helper()
	bhim := person(t, d, "bhim")
	_, bearer, err := d.App.IssueToken(t.Context(), bhim.Token(), account.Token{Role: account.Host, Account: bhim.Account, Name: "fresh"})
	if err != nil {
		t.Fatal(err)
	}
	return bearer
}

func TestAnUpgradeFindsOwnersAndRevokedApps(t *testing.T) {
	d := upgraded(t)
	for host, want := range map[string]string{"cook": "operator", "bhim": "asha"} {
		if owner, err := account.Owner(t.Context(), d.Pool, person(t, d, host).Account); owner.Name != want {
			t.Errorf("%s's account is owned by %q (%v), want %s", host, owner.Name, err, want)
		}
	}
	var paused []string
	err := d.Pool.QueryRow(t.Context(), `SELECT array_agg(app) FROM partners JOIN pushers USING (connection_id) WHERE paused <> ''`).Scan(&paused)
	if err != nil || len(paused) != 1 || paused[0] != "revoked" {
		t.Errorf("%v are paused (%v)", paused, err)
	}
}

func TestWhatHasNoKnownMakerIsPutToWhoeverRemovesAPerson(t *testing.T) {
	d := upgraded(t)
	fresh := freshToken(t, d)
	secret, err := d.App.StartSession(t.Context(), person(t, d, "asha").ID)
	if err != nil {
		t.Fatal(err)
	}
	asha := webtest.New(t, d.Base)
	asha.Client.Jar.SetCookies(asha.URL, []*http.Cookie{{Name: web.SessionCookie, Value: secret}})
	child := d.As("unclaimed").Create("/v1/tokens", apitest.Body{"role": "host", "account": person(t, d, "asha").Account, "name": "child"})
	asha.Open("/tokens").Want("Who made it was not recorded", "Made by bhim")

	asha.Open("/people/"+person(t, d, "bhim").ID.String()).Want("These may be theirs").WantNot("older", "slip", "asha@")
	_, action, values := asha.Form("Remove bhim")
	website := d.As("website").Get("/v1/me").ID()
	values["also"] = slices.DeleteFunc(values["also"], func(id string) bool { return id == website })
	asha.Post(action, values).Want("has been removed", "slip").WantNot("again")
	for bearer, status := range map[string]int{"older": 200, "website": 200, "unclaimed": 401, fresh: 401, child.Str("token"): 401} {
		d.As(bearer).Do("GET /v1/me", nil).Want(status)
	}
	d.Get("/v1/destinations").Items(1)[0].Is("label", "asha@example.com")
}

func TestTheAPIStopsOnlyTheDoubtfulThingsThatAreNamed(t *testing.T) {
	d := upgraded(t)
	fresh := freshToken(t, d)
	bhim, id := "/v1/people/"+person(t, d, "bhim").ID.String(), func(bearer string) string { return d.As(bearer).Get("/v1/me").ID() }
	d.Get(bhim+"/removal").Is("stops.tokens.0.name", "fresh").Is("doubtful.invitations.0.name", "again")
	d.OK("DELETE "+bhim+"?also="+id("unclaimed")+","+id("older"), nil).Is("doubtful.tokens.0.name", "website")
	for bearer, status := range map[string]int{"older": 200, "website": 200, "unclaimed": 401, fresh: 401} {
		d.As(bearer).Do("GET /v1/me", nil).Want(status)
	}
}

func TestNothingIsMadeBehindARemoval(t *testing.T) {
	d, ctx := upgraded(t), t.Context()
	bhim, operator := person(t, d, "bhim"), person(t, d, "operator")
	script, err := d.App.Authenticate(ctx, freshToken(t, d))
	if err != nil {
		t.Fatal(err)
	}
	d.OK("DELETE /v1/people/"+bhim.ID.String(), nil)
	d.OK("PATCH /v1/people/"+operator.ID.String(), apitest.Body{"role": "support"})
	// Each was recognised before its access ended, as a request under way is.
	for _, who := range []account.Token{bhim.Token(), script, operator.Token()} {
		_, _, tokenErr := d.App.IssueToken(ctx, who, account.Token{Role: account.Host, Account: bhim.Account})
		_, inviteErr := d.App.Invite(ctx, who, account.Person{Name: "Late", Email: "late@example.com", Role: account.Host, Account: bhim.Account})
		if !errors.Is(tokenErr, account.ErrAccessEnded) || !errors.Is(inviteErr, account.ErrAccessEnded) {
			t.Errorf("%s: %v, %v", who.Name, tokenErr, inviteErr)
		}
	}
}
