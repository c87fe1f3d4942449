package importer_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/bill"
	"nightbook/internal/importer"
	"nightbook/internal/testkit/apitest"
	"nightbook/master"
	"nightbook/master/terms"
)

// notCompared are the fields that a round trip may lose or change. Any other must be set in [fullHouse], and come back.
var notCompared = slices.Concat(
	// Ids, and what is compared in another form.
	strings.Fields(`RoomDetails.Contains Stay.ID Stay.Property Stay.Room Stay.SoldRoom Stay.Group Stay.Follows Stay.Quote Stay.Nights Stay.Freed
		Payment.ID Payment.Stay`),
	// What a site says again when it is read.
	strings.Fields(`Stay.Connection Stay.SellerRef Stay.Link Stay.Summary Stay.UID Stay.Leaving Stay.Linked Stay.Kept Stay.MayBeEcho`),
	// What stays in the files that are only for reading.
	strings.Fields(`Stay.Created Stay.Expires Stay.Shopper Stay.Earlier Stay.MergedInto Stay.Superseded Stay.Walked Stay.Refunded
		Stay.Replaces Stay.CancelledBy Stay.CancellationReason Stay.CancellationRefund Payment.RecordedBy Payment.RecordedAt Payment.ByApp
		Payment.Correction`),
)

// picture is an account's values, by whose they are and their field.
type picture struct {
	values map[string]string
	isSet  map[string]bool // By field, whether anything has a value for it.
}

func (p picture) add(owner string, value any) {
	p.addField(owner, reflect.TypeOf(value).Name(), reflect.ValueOf(value))
}

func (p picture) addField(owner, path string, v reflect.Value) {
	if slices.Contains(notCompared, path) {
		return
	}
	if v.Kind() == reflect.Struct {
		for field, inner := range v.Fields() {
			if field.IsExported() && field.Anonymous {
				p.addField(owner, path, inner)
			} else if field.IsExported() {
				p.addField(owner, path+"."+field.Name, inner)
			}
		}
		return
	}
	isSet := !v.IsZero() && (v.Kind() != reflect.Slice || v.Len() > 0)
	if p.isSet[path] = p.isSet[path] || isSet; isSet {
		p.values[owner+": "+path] = fmt.Sprint(reflect.Indirect(v))
	}
}

// guestMoney is what a stay owes, with those that share its balance.
type guestMoney struct {
	Room              string
	Total, Due        *terms.Money
	Paid              terms.Money
	Taxes             []terms.Tax
	TaxLines          []terms.Line
	Rooms             int
	ComesFromLastRoom bool
}

func pictureOf(t *testing.T, d *apitest.Daemon, host account.Token) picture {
	t.Helper()
	ctx, pic := t.Context(), picture{map[string]string{}, map[string]bool{}}
	p := must(d.App.Properties(ctx, host, master.Page[master.Property]{}))[0]
	pic.add("house", p.PropertyDetails)
	pic.add("house", must(d.App.BillIssuer(ctx, host, p.ID)))
	names := must(d.App.RoomNames(ctx, host, p.ID))
	for _, r := range must(d.App.Rooms(ctx, host, p.ID, master.Page[master.Room]{})) {
		pic.add(r.Name, r.RoomDetails)
		pic.values[r.Name+": free"] = fmt.Sprint(len(r.Contains))
		for _, n := range must(d.App.Nights(ctx, host, r.ID, apitest.Days(2, 30))) {
			pic.values[r.Name+": free"] += fmt.Sprint(" ", n.Available)
		}
	}
	for _, n := range must(master.NightOverrides(ctx, d.Pool, p.ID, apitest.Today.Add(2))) {
		pic.add(fmt.Sprint(names[n.Room], n.Dates), n.NightValues)
	}
	stays := must(d.App.Stays(ctx, host, master.StayFilter{}, master.Page[master.Stay]{}))
	for id, b := range must(d.App.Balances(ctx, host, stays)) {
		s, payments := b.AsOneStay(id)
		owner := fmt.Sprint(s.Guest.Name, " ", s.Dates)
		pic.add(owner, s)
		money := guestMoney{Room: names[s.Room], Due: b.Due, Paid: b.Paid(), Rooms: len(b.Charges())}
		if _, money.ComesFromLastRoom = s.Previous(b.Stays); s.Quote != nil {
			money.Total, money.Taxes = &s.Quote.Total, s.Quote.Tariff.Taxes
			money.TaxLines = slices.DeleteFunc(slices.Clone(s.Quote.Lines), func(l terms.Line) bool { return l.Kind != terms.TaxLine })
		}
		pic.add(owner, money)
		for i, payment := range payments {
			pic.add(fmt.Sprint(owner, " ", i), payment)
		}
	}
	return pic
}

func (p picture) wantSame(t *testing.T, when string, other picture) {
	t.Helper()
	keys := slices.Concat(slices.Collect(maps.Keys(p.values)), slices.Collect(maps.Keys(other.values)))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if p.values[key] != other.values[key] {
			t.Errorf("%s, %s is %q, want %q", when, key, other.values[key], p.values[key])
		}
	}
}

func TestAnExportCarriesEveryFieldToAnotherAccount(t *testing.T) {
	d, ctx := apitest.Start(t), t.Context()
	old, fresh := newHost(t, d), newHost(t, d)
	airbnb := fullHouse(t, d, old)
	before := pictureOf(t, d, old)
	for field, isSet := range before.isSet {
		if !isSet {
			t.Errorf("nothing has %s: set it in fullHouse and carry it, or add it to notCompared", field)
		}
	}
	archive, _ := exported(t, d, old.Account)
	files := []importer.File{{Name: "export.zip", Data: archive}}
	importInto := func(host account.Token, when string) {
		t.Helper()
		if r := run(t, d, host, false, true, files); len(r.Problems)+len(r.Notes) > 0 {
			t.Errorf("%s: problems %v, notes %v", when, r.Problems, r.Notes)
		}
		before.wantSame(t, when, pictureOf(t, d, host))
	}
	importInto(old, "back in its own account")
	d.OK("DELETE "+airbnb.Path+"?stays=keep", nil)
	importInto(fresh, "in a new account")
	importInto(fresh, "imported twice")

	d.OK("POST /v1/connections/"+d.Get("/v1/connections").Items(1)[0].ID()+"/sync", nil)
	d.Cases(0)
	before.wantSame(t, "once its site has been read", pictureOf(t, d, fresh))
	importInto(fresh, "imported after that")

	asha := must(d.App.Stays(ctx, fresh, master.StayFilter{Text: "Asha"}, master.Page[master.Stay]{}))[0]
	if _, err := d.Pool.Exec(ctx, `DELETE FROM bills`); err != nil { // Another installation would not have them.
		t.Fatal(err)
	}
	if number := must(d.App.IssueBill(ctx, fresh, asha.ID, bill.Request{})).Number; number != "T2/26-27/0001" {
		t.Errorf("the next invoice is %s, after T/26-27/0001 elsewhere", number)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newHost(t *testing.T, d *apitest.Daemon) account.Token {
	return account.Token{Role: account.Host, Account: must(d.App.CreateAccount(t.Context(), account.Admin, "A host")).ID}
}
