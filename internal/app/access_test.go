package app_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
)

// probe is a well-formed request to one route.
type probe struct {
	path string
	body any
	// want is the status for a host of another account, if not 404.
	want int
}

// probes fills an account with one of everything, and returns a request that
// aims at it for each route, with the ids that must never be seen outside it.
func probes(t *testing.T, d *apitest.Daemon) (all map[string][]probe, secrets []string) {
	owner := d.Host()
	me := owner.Get("/v1/me")
	account, token := me.Str("account"), me.ID()
	property := owner.Property()
	room := owner.Room(property)
	booking, hold := owner.Book(room, 2, 4), owner.Create("/v1/rooms/"+room+"/holds", dates(10, 11)).ID()
	owner.Create("/v1/rooms/"+room+"/blocks", dates(4, 5))
	site := owner.Connect(room, "booking")
	site.Sell(closed(3, 5))
	stay, rescue, alert := site.Stays(1)[0].ID(), owner.Cases(1)[0].ID(), owner.Get("/v1/alerts").Items(1)[0].ID()
	spare := owner.Room(property)
	offer := owner.Create("/v1/rescues/"+rescue+"/offers", body{"room": spare}).ID()
	connection := strings.TrimPrefix(site.Path, "/v1/connections/")
	link := apitest.NewSite(t, "airbnb").URL
	subscription := d.Create("/v1/subscriptions", body{"app": "another", "callback_url": link}).ID()
	destination := owner.Create("/v1/destinations", body{"kind": "webhook", "url": link}).ID()
	task := owner.Task(owner.Manual(room, nil), "close").ID()
	person := owner.Create("/v1/people", body{"name": "x", "email": "own@example.com", "role": "host"}).ID()
	allotment := owner.OK("PUT /v1/rooms/"+room+"/allotments", body{"from": day(130), "to": day(131), "connection": "direct"}).Items(1)[0].ID()
	festival := owner.Create("/v1/properties/"+property+"/festivals", body{"from": day(140), "to": day(141)}).ID()
	const ok, forbidden = http.StatusOK, http.StatusForbidden

	all = map[string][]probe{
		"POST /v1/accounts":             {{body: body{"name": "x"}, want: forbidden}},
		"POST /v1/accounts/{id}/tokens": {{body: body{"role": "host"}}},
		"PATCH /v1/accounts/{id}":       {{body: body{"name": "x"}}},
		"POST /v1/tokens": {
			{body: body{"role": "host", "account": account}}, {body: body{"role": "operator"}, want: forbidden},
			{body: body{"role": "seller"}, want: forbidden}, {body: body{"role": "support"}, want: forbidden},
		},
		"POST /v1/people": {
			{body: body{"name": "x", "email": "x@example.com", "role": "host", "account": account}},
			{body: body{"name": "x", "email": "x@example.com", "role": "operator"}, want: forbidden},
		},
		"GET /v1/people":                 {{want: ok}, {path: "?account=" + account}},
		"GET /v1/health/sites":           {{want: ok}},
		"GET /v1/health/connections":     {{want: ok}},
		"PATCH /v1/people/{id}":          {{body: body{"name": "x"}, want: forbidden}},
		"POST /v1/properties":            {{body: body{"name": "x", "timezone": "UTC", "currency": "INR", "account": account}}},
		"PATCH /v1/properties/{id}":      {{body: body{"name": "x"}}},
		"POST /v1/properties/{id}/rooms": {{body: body{"name": "x", "price": 1, "sleeps": 1}}},
		"PATCH /v1/rooms/{id}":           {{body: body{"name": "x"}}},
		"GET /v1/rooms/{id}/nights":      {{path: "?from=" + day(1) + "&to=" + day(3)}},
		"GET /v1/rooms/{id}/quote":       {{path: "?check_in=" + day(20) + "&check_out=" + day(21)}},
		"PATCH /v1/rooms/{id}/nights":    {{body: body{"from": day(1), "to": day(2), "closed": true}}},
		"POST /v1/rooms/{id}/holds":      {{body: dates(20, 21)}},
		"POST /v1/rooms/{id}/blocks":     {{body: dates(20, 21)}},
		"POST /v1/bookings":              {{body: dates(20, 21, body{"room": room})}, {body: body{"hold": hold}}},
		"PATCH /v1/bookings/{id}":        {{body: body{"note": "x"}}},
		"PATCH /v1/stays/{id}":           {{body: body{"note": "x"}}},
		"POST /v1/stays/{id}/payments":   {{body: body{"amount": 1, "method": "cash"}}},
		"POST /v1/stays/{id}/ruling":     {{body: body{"verdict": "block"}}},
		"POST /v1/stays/merge":           {{body: body{"stays": []string{stay, booking}}}},
		"POST /v1/connections": {
			{body: body{"kind": "ical", "room": room, "site": "airbnb"}}, {body: body{"kind": "partner", "property": property, "site": "pms"}},
			{body: body{"kind": "channex", "property": property, "api_key": "k"}}, {body: body{"kind": "manual", "room": room, "site": "x"}},
		},
		"POST /v1/connections/{id}/bookings":      {{body: dates(20, 21)}},
		"PUT /v1/connections/{id}/bookings/{ref}": {{body: body{"version": 1, "status": "cancelled"}}},
		"POST /v1/connections/{id}/availability":  {{body: body{"updates": []body{}}}},
		"PUT /v1/connections/{id}/mapping":        {{body: body{"sites": []string{}, "rooms": []body{{"room": room, "room_type": "t"}}}}},
		"PATCH /v1/rescues/{id}":                  {{body: body{"revision": 1}}},
		"POST /v1/rescues/{id}/handover":          {{body: body{"to": ""}}},
		"POST /v1/rescues/{id}/notes":             {{body: body{"note": "x"}}},
		"POST /v1/rescues/{id}/facts":             {{body: body{"stay": stay}}},
		"POST /v1/rescues/{id}/close":             {{body: body{"outcome": "outside", "sleeps": "x"}}},
		"POST /v1/rescues/{id}/ledger":            {{body: body{"kind": "refund", "amount": 1}}},
		"POST /v1/rescues/{id}/offers":            {{body: body{"room": spare}}},
		"PUT /v1/properties/{id}/rescue-plan":     {{body: body{"mover": "later", "host_percent": 100}}},
		"PUT /v1/rescue-plan":                     {{body: body{"mover": "later", "host_percent": 0}, want: forbidden}},
		"PUT /v1/deadlines":                       {{body: body{"within_day_minutes": 1, "within_week_minutes": 1, "otherwise_minutes": 1}, want: forbidden}},
		"POST /v1/destinations":                   {{body: body{"kind": "webhook", "url": link, "account": account}}},
		"GET /v1/restore":                         {{want: forbidden}},
		"POST /v1/restore/resume":                 {{want: forbidden}},
		"GET /v1/subscriptions":                   {{want: forbidden}},
		"POST /v1/subscriptions":                  {{body: body{"callback_url": link}, want: forbidden}},
		"PATCH /v1/subscriptions/{id}":            {{body: body{"callback_url": link}, want: forbidden}},
		"DELETE /v1/subscriptions/{id}":           {{want: forbidden}},
		"POST /v1/subscriptions/{id}/resend":      {{want: forbidden}},
		"POST /v1/subscriptions/{id}/rotate":      {{want: forbidden}},
		"POST /v1/connections/preview":            {{body: body{"room": room, "import_url": link}}, {body: body{"connection": connection, "import_url": link}}},
		"PATCH /v1/connections/{id}":              {{body: body{"name": "x"}}},
		"POST /v1/alerts/{id}/answer":             {{body: body{"answer": "release"}}},
		"POST /v1/rescues/{id}/answer":            {{body: body{"answer": "block"}}},
		"GET /v1/search":                          {{path: "?check_in=" + day(20) + "&check_out=" + day(21) + "&town=Mussoorie", want: ok}},
		"GET /v1/rooms/{id}/nights/{date}":        {{}},
	}
	all["PUT /v1/rooms/{id}/allotments"] = []probe{
		{body: body{"from": day(1), "to": day(2), "connection": "direct"}}, {body: body{"from": day(130), "to": day(131), "connection": nil}},
	}
	all["GET /v1/properties/{id}/report"] = []probe{{path: "?from=" + day(1) + "&to=" + day(3)}}
	all["PATCH /v1/properties/{id}/billing"] = []probe{{body: body{"legal_name": "x"}}}
	all["POST /v1/rooms/{id}/past-stays"] = []probe{{body: dates(-3, -2)}}
	all["PATCH /v1/holds/{id}"] = []probe{{body: body{"until": "2027-03-02T00:00:00Z"}}}
	all["GET /v1/front-desk"] = []probe{{want: ok}, {path: "?property=" + property}}
	all["PUT /v1/rooms/{id}/cleanings/{date}"] = []probe{{body: body{"cleaned": true}}}
	all["POST /v1/properties/{id}/cleaner-links"] = []probe{{body: body{"name": "x"}}}
	for _, route := range []string{"holds", "bookings"} {
		all["POST /v1/properties/{id}/"+route] = []probe{{body: dates(20, 21, body{"rooms": []body{{"room": room}}})}}
	}
	all["POST /v1/properties/{id}/prices"] = []probe{{body: body{"from": day(1), "to": day(2), "price": 1, "rooms": []body{{"room": room}}}}}
	all["POST /v1/bookings/{id}/rooms"] = []probe{{body: body{"room": spare}}}
	all["POST /v1/rescues/{id}/worth"] = []probe{{body: body{"move": offer, "worth": 1}}}
	for _, list := range []string{"", "/positions", "/debts", "/csv"} {
		all["GET /v1/settlements"+list] = []probe{{want: ok}, {path: "?case=" + rescue, want: ok}, {path: "?account=" + account}}
	}
	owner.OK("POST /v1/rescues/"+rescue+"/ledger", body{"kind": "transport", "amount": 100})
	owner.OK("POST /v1/rescues/"+rescue+"/ledger", body{"kind": "goodwill", "amount": 100})
	lines := owner.Get("/v1/settlements").Items(2)
	all["GET /v1/settlements/payments"] = []probe{{want: ok}, {path: "?account=" + account}}
	all["POST /v1/settlements/payments"] = []probe{{body: body{"lines": []string{lines[0].ID()}}}}
	all["POST /v1/stays/swap"] = []probe{{body: body{"stays": []string{stay, booking}}}}
	all["POST /v1/stays/{id}/change-room"] = []probe{{body: body{"room": spare, "from": day(4)}}}
	for _, route := range []string{"festivals", "festivals/preview"} {
		all["POST /v1/properties/{id}/"+route] = []probe{{body: body{"from": day(1), "to": day(2)}}}
	}
	for _, list := range []string{"accounts", "tokens", "properties", "me", "sites", "offers", "rescue-plan", "deadlines", "destinations"} {
		all["GET /v1/"+list] = []probe{{want: ok}}
	}
	for _, list := range []string{"stays", "bookings", "connections", "rescues", "alerts", "tasks", "exposures"} {
		all["GET /v1/"+list] = []probe{{want: ok}, {path: "?property=" + property}}
	}
	for _, route := range []string{"GET /v1/rescue-numbers", "GET /v1/rescue-numbers.csv"} {
		all[route] = []probe{{want: ok}, {path: "?account=" + account}, {path: "?property=" + property}}
	}
	all["GET /v1/rescues"] = append(all["GET /v1/rescues"], probe{path: "?account=" + account, want: ok})
	all["POST /v1/rescues"] = []probe{{body: body{"stay": booking, "reason": "x"}}}
	all["GET /v1/support-phone"], all["PUT /v1/support-phone"] = []probe{{want: ok}}, []probe{{body: body{"phone": ""}, want: forbidden}}
	all["POST /v1/rescues/{id}/take-over"] = []probe{{body: body{}}}
	all["POST /v1/rescues/handover"] = []probe{{body: body{"cases": []body{{"id": rescue}}, "to": token}, want: http.StatusUnprocessableEntity}}
	all["GET /v1/queue"], all["DELETE /v1/queue/notices/{id}"] = []probe{{want: ok}}, []probe{{want: ok}}
	all["GET /v1/team"], all["PUT /v1/team/duty"] = []probe{{want: forbidden}}, []probe{{body: body{"on_duty": false}, want: forbidden}}
	all["PATCH /v1/destinations/{id}"] = []probe{{body: body{"topics": []string{"mine"}}}}
	all["GET /v1/rescues"] = append(all["GET /v1/rescues"], probe{path: "?q=deodar&state=all", want: ok})
	all["GET /v1/stays"] = append(all["GET /v1/stays"], probe{path: "?room=" + room + "&connection=" + connection, want: ok})
	all["GET /v1/rescues"] = append(all["GET /v1/rescues"], probe{path: "?review=" + connection, want: ok})

	ids := map[string]string{
		"accounts": account, "tokens": token, "properties": property, "rooms": room, "holds": hold, "bookings": booking,
		"stays": stay, "connections": connection, "rescues": rescue, "alerts": alert, "offers": offer, "subscriptions": subscription,
		"destinations": destination, "tasks": task, "people": person,
	}
	ids["queue"] = rescue
	ids["allotments"], ids["festivals"] = allotment, festival
	ids["settlements"] = owner.Create("/v1/settlements/payments", body{"lines": []string{lines[1].ID()}}).ID()
	ids["bills"] = owner.Create("/v1/stays/"+booking+"/bills", body{}).ID()
	ids["cleaner-links"] = owner.Create("/v1/properties/"+property+"/cleaner-links", body{"name": "x"}).ID()
	var document struct{ Paths map[string]map[string]any }
	if err := json.Unmarshal(d.Get("/openapi.json").Raw, &document); err != nil {
		t.Fatal(err)
	}
	for path, methods := range document.Paths {
		if strings.HasPrefix(path, "/guest/") {
			continue // Its link is its credential.
		}
		for method := range methods {
			route := strings.ToUpper(method) + " " + path
			if all[route] == nil && !strings.Contains(path, "{id}") {
				t.Errorf("%s has no probe", route)
			} else if all[route] == nil {
				all[route] = []probe{{}}
			}
			for i, p := range all[route] {
				all[route][i].path = strings.NewReplacer("{id}", ids[strings.Split(path, "/")[2]], "{date}", day(2)).Replace(route) + p.path
			}
		}
	}
	for _, id := range ids {
		secrets = append(secrets, id)
	}
	return all, secrets
}

func TestEveryRouteRefusesAnotherAccount(t *testing.T) {
	d := apitest.Start(t)
	all, secrets := probes(t, d)
	stranger := d.Host()
	before := d.Get("/v1/properties").Str("items")
	for _, requests := range all {
		for _, p := range requests {
			if p.want == 0 {
				p.want = http.StatusNotFound
			}
			reply := stranger.Do(p.path, p.body)
			if reply.Status != p.want {
				t.Errorf("%s: got %d, want %d: %s", p.path, reply.Status, p.want, reply.Raw)
			}
			for _, id := range secrets {
				if strings.Contains(string(reply.Raw), id) {
					t.Errorf("%s reveals %s", p.path, id)
				}
			}
			if status := d.As("a-guess").Do(p.path, p.body).Status; status != http.StatusUnauthorized {
				t.Errorf("%s with an unknown token: %d", p.path, status)
			}
		}
	}
	d.Get("/v1/properties").Is("items", before) // Its version shows that nothing was written.
}

func TestOwnObjectsCannotSmuggleInAnotherAccounts(t *testing.T) {
	d := apitest.Start(t)
	owner, stranger := d.Host(), d.Host()
	theirRoom := owner.Room(owner.Property())
	theirs := owner.Book(theirRoom, 2, 4)
	property := stranger.Property()
	room := stranger.Room(property)
	mine := stranger.Book(room, 2, 4)
	stranger.Do("POST /v1/properties/"+property+"/rooms", body{"name": "x", "price": 1, "sleeps": 1, "contains": []string{theirRoom}}).Want(422)
	stranger.Do("PATCH /v1/bookings/"+mine, body{"room": theirRoom}).Want(422)
	stranger.Do("POST /v1/stays/merge", body{"stays": []string{mine, theirs}}).Want(404)
	stranger.Do("POST /v1/bookings", dates(6, 7, body{"room": room, "same_guest": []string{theirs}})).Want(404)
}

func TestASellerSellsEverywhereAndSeesOnlyItsOwn(t *testing.T) {
	d := apitest.Start(t)
	all, _ := probes(t, d)
	token := func(name string) apitest.Client {
		return d.As(d.Create("/v1/tokens", body{"role": "seller", "name": name}).Str("token"))
	}
	seller, rival := token("hillstays"), token("rival")
	found := seller.Get("/v1/search?guests=2&town=mussoorie&check_in=" + day(30) + "&check_out=" + day(32)).Items(2)[0].Is("total", 2000)
	room := found.Str("room")
	hold := seller.Create("/v1/rooms/"+room+"/holds", dates(30, 32, body{"reference": "order-7"})).ID()
	rival.Do("POST /v1/bookings", body{"hold": hold}).Want(404)
	booking := seller.Create("/v1/bookings", body{"hold": hold, "guest": body{"name": "A guest"}}).Is("reference", "order-7").ID()

	token("hillstays").Get("/v1/bookings").Items(1)[0].Is("id", booking)
	rival.Get("/v1/bookings").Items(0)
	rival.Do("GET /v1/bookings/"+booking, nil).Want(404)
	rival.Do("POST /v1/bookings", dates(4, 5, body{"room": room})).Want(409).Is("stays", "")
	seller.Do("POST /v1/bookings", dates(40, 41, body{"room": room, "ignore_min_stay": true})).Want(403)

	allowed := []string{
		"GET /v1/me", "GET /v1/sites", "GET /v1/search", "GET /v1/rooms/{id}", "GET /v1/rooms/{id}/nights", "GET /v1/properties/{id}/rooms",
		"GET /v1/stays", "GET /v1/bookings", "POST /v1/rooms/{id}/holds", "POST /v1/bookings", "GET /v1/subscriptions", "POST /v1/subscriptions",
		"GET /v1/rooms/{id}/quote", "POST /v1/properties/{id}/holds", "POST /v1/properties/{id}/bookings", "GET /v1/support-phone",
	}
	for _, route := range allowed {
		delete(all, route)
	}
	for _, requests := range all {
		for _, p := range requests {
			if status := seller.Do(p.path, p.body).Status; status != http.StatusForbidden && status != http.StatusNotFound {
				t.Errorf("%s: a seller got %d", p.path, status)
			}
		}
	}
}

func TestAPartnersTokenReachesItsOwnConnectionOnly(t *testing.T) {
	d := apitest.Start(t)
	all, _ := probes(t, d)
	property := d.Get("/v1/properties").Items(1)[0].ID()
	own, other := d.Partner(property, nil), d.Partner(property, nil)
	delete(all, "GET /v1/me")
	delete(all, "GET /v1/sites")
	delete(all, "GET /v1/support-phone")
	all["other"] = []probe{{path: "GET " + other.Path + "/state"}, {path: "PUT " + other.Path + "/bookings/1", body: body{"version": 1, "status": "cancelled"}}}
	for _, requests := range all {
		for _, p := range requests {
			if status := own.Do(p.path, p.body).Status; status != http.StatusForbidden && status != http.StatusNotFound {
				t.Errorf("%s: a partner got %d", p.path, status)
			}
		}
	}
	own.Get(own.Path + "/state")
	own.Do("PATCH "+own.Path, body{"rules": body{"markup_percent": -50}}).Want(403)
	d.OK("DELETE "+own.Path, nil)
	own.Do("GET /v1/me", nil).Want(401)
}

func TestSupportSeesEveryAccountButChangesNoSetUp(t *testing.T) {
	d := apitest.Start(t)
	host := d.Host()
	room := host.Room(host.Property())
	host.Book(room, 2, 4)
	site := host.Connect(room, "airbnb", reserved(3, 5, "HMAAAA1111"))
	issued := d.Create("/v1/tokens", body{"role": "support"})
	support := d.As(issued.Str("token"))
	support.Cases(1)
	support.Get(site.Path).Is("status", "ok").Is("feed_url", "")
	support.OK("POST "+site.Path+"/sync", nil)
	support.Do("DELETE "+site.Path, nil).Want(403)
	support.Do("PATCH /v1/rooms/"+room, body{"price": 1}).Want(403)
	support.Do("GET /v1/tokens", nil).Want(403)

	d.OK("DELETE /v1/tokens/"+issued.ID(), nil)
	support.Do("GET /v1/rescues", nil).Want(401)
}

func TestCredentialsAreNeitherStoredNorLoggedInTheClear(t *testing.T) {
	d := apitest.Start(t)
	account := d.Create("/v1/accounts", body{"name": "A host"}).ID()
	token := d.With("Idempotency-Key", "t").Create("/v1/accounts/"+account+"/tokens", body{"role": "host"}).Str("token")
	site := apitest.NewSite(t, "airbnb")
	d.With("Idempotency-Key", "c").Attach(d.Room(d.Property()), site)
	site.Serve(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	d.PollDue()
	site.WantFeed()
	visible := d.Log() + d.Get(site.Path).Is("status", "failing").Str("last_error")
	for _, table := range []string{"tokens", "feeds", "connections", "idempotency_keys", "history"} {
		var dump string
		tx, _ := d.Pool.Begin(t.Context())
		_, _ = tx.Exec(t.Context(), `SET LOCAL bytea_output = 'escape'`)
		if err := tx.QueryRow(t.Context(), `SELECT string_agg(x::text, '') FROM `+table+` x`).Scan(&dump); err != nil {
			t.Fatal(err)
		}
		_ = tx.Rollback(t.Context())
		visible += dump
	}
	_, feedToken, _ := strings.Cut(strings.TrimSuffix(site.FeedURL, ".ics"), "/feeds/")
	for _, credential := range []string{token, feedToken, "s3cret"} {
		if strings.Contains(visible, credential) {
			t.Errorf("%q is in the clear", credential)
		}
	}
}

func TestATokenIsRateLimited(t *testing.T) {
	d := apitest.Start(t, func(s *settings.Settings) { s.APIRate = 0.001 })
	d.Get("/v1/me")
	if reply := d.Do("GET /v1/me", nil).Want(429); reply.Header.Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
	d.Get("/readyz")
}
