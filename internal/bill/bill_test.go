package bill_test

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"sync"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type body = apitest.Body

const ours, firms = "05ABCPR1234K1ZT", "27AAPFU0939F1ZV"

var slabs = []body{{"name": "GST", "percent": 5, "up_to": 750000}, {"name": "GST", "percent": 18, "above": 750000}}

// house is a property on 1 March 2027, with a room at 4,200 rupees.
type house struct {
	*apitest.Daemon

	path, room string
}

func newHouse(d *apitest.Daemon) house {
	id := d.Property()
	return house{d, "/v1/properties/" + id, d.Room(id, body{"price": 420000})}
}

func (h house) register(gstin string) house {
	h.OK("PATCH "+h.path, body{"taxes": slabs})
	h.OK("PATCH "+h.path+"/billing", body{"gstin": gstin, "legal_name": "Asha Rawat", "address": "Landour\nMussoorie"})
	return h
}

func (h house) stay(from, to int, more ...body) string {
	claim := apitest.Dates(from, to, append(more, body{"room": h.room, "guest": body{"name": "Meera"}})...)
	return "/v1/stays/" + h.Create("/v1/bookings", claim).ID()
}

func (h house) issue(stay string, b body) apitest.Reply { return h.Do("POST "+stay+"/bills", b) }

func (h house) issued(stay string) apitest.Reply {
	return h.issue(stay, body{}).Want(http.StatusCreated)
}

func TestOnlyIssuingUsesANumberAndACorrectionKeepsTheOldBill(t *testing.T) {
	h := newHouse(apitest.Start(t))
	stay := h.stay(1, 3)
	h.Get(stay+"/bill").Is("number", "").Is("total", 840000).Is("buyer.name", "Meera")
	h.issue(stay, body{"total": 1}).Want(http.StatusConflict)
	first := h.issued(stay).Is("number", "B/26-27/0001").Is("kind", "bill").ID()
	h.Create(stay+"/payments", body{"amount": 100000, "method": "cash"})
	h.Do("POST "+stay+"/bills", nil).Is("id", first).Is("paid", 0)
	h.OK("PATCH /v1/rooms/"+h.room, body{"name": "Loft"})
	h.Get(stay+"/bill").Is("outdated", false)

	h.OK("PATCH "+stay, body{"check_out": apitest.Day(4)})
	h.Get(stay+"/bill").Is("outdated", true)
	h.issue(stay, body{}).Want(http.StatusConflict).Has("detail", "B/26-27/0001")
	second := h.issue(stay, body{"replace": true}).Is("number", "B/26-27/0002").Is("total", 1260000).Is("paid", 100000).Is("replaces.0", "B/26-27/0001").ID()
	h.Get("/v1/bills/"+first).Is("total", 840000).Is("lines.0.rooms.0", "Attic").Is("replaced_by", second)

	h.OK("POST "+stay+"/cancel", nil)
	h.issue(stay, body{"replace": true}).Is("number", "B/26-27/0003").Is("total", 0)
	h.Wait(30*24*time.Hour + 11*time.Hour + time.Minute) // Just into April in India, though not in UTC.
	h.issued(h.stay(32, 33)).Is("number", "B/27-28/0001")
	h.Get(h.path + "/bills?from=" + apitest.Day(0) + "&to=" + apitest.Day(31)).Items(3)
}

func TestNumbersHaveNoGapsOrTwinsUnderOneGSTIN(t *testing.T) {
	d := apitest.Start(t)
	houses := []house{newHouse(d).register(ours), newHouse(d).register(ours)}
	var stays, want []string
	for i := range 6 {
		stays = append(stays, houses[0].stay(i, i+1), houses[1].stay(i, i+1))
		want = append(want, fmt.Sprintf("T/26-27/%04d", i+1), fmt.Sprintf("T2/26-27/%04d", i+1))
	}
	daemons := []*apitest.Daemon{d, d.Twin()}
	got := make([]string, len(stays)*len(daemons))
	var all sync.WaitGroup
	for i := range got {
		all.Go(func() {
			daemons[i%2].Do("POST "+stays[i/2]+"/bills", body{"buyer": body{"gstin": "wrong"}})
			got[i] = daemons[i%2].Do("POST "+stays[i/2]+"/bills", body{}).Str("number")
		})
	}
	all.Wait()
	slices.Sort(got)
	slices.Sort(want)
	if got = slices.Compact(got); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	houses[0].register("38ABCPR1234K1ZK").issued(houses[0].stay(10, 11)).Is("taxes.1.name", "UTGST").Has("number", "/26-27/0001")
}

func TestATaxInvoiceSplitsEachSlabEqually(t *testing.T) {
	h := newHouse(apitest.Start(t)).register(" 05abcpr 1234k1zt")
	h.OK("PATCH /v1/rooms/"+h.room+"/nights", body{"from": apitest.Day(1), "to": apitest.Day(2), "price": 800000})
	h.OK("PATCH /v1/rooms/"+h.room+"/nights", body{"from": apitest.Day(2), "to": apitest.Day(3), "price": 100020})
	h.issue(h.stay(1, 3), body{"buyer": body{"name": "Hill Tours", "address": "Pune", "gstin": firms}}).
		Is("kind", "tax_invoice").Is("issuer.gstin", ours).Is("buyer.gstin", firms).Is("service_code", "996311").Is("lines.0.amount", 900020).
		Is("taxes.0", `{"amount":2500,"name":"CGST","percent":2.5,"taxable":100020}`).Is("taxes.1.name", "SGST").Is("taxes.1.amount", 2500).
		Is("taxes.3", `{"amount":72000,"name":"SGST","percent":9,"taxable":800000}`).Is("rounding", 1).Is("total", 1049021)

	long := h.stay(10, 22)
	h.issue(long, body{}).Want(http.StatusUnprocessableEntity).Has("detail", "buyer.address")
	h.issue(long, body{"buyer": body{"name": "Meera", "address": "Pune"}}).Has("detail", "buyer.state")
	h.issue(long, body{"buyer": body{"name": "Meera", "address": "Pune", "state": "Maharashtra"}}).Is("number", "T/26-27/0002")
}

func TestAGSTINIsCheckedAndNeedsARate(t *testing.T) {
	h := newHouse(apitest.Start(t))
	for says, b := range map[string]body{
		"gstin: must be":     {"gstin": "99X"},
		"gstin: has a typin": {"gstin": "05ABCPR1243K1ZT"},
		"legal_name:":        {"gstin": ours},
		"address: is needed": {"gstin": ours, "legal_name": "Asha Rawat"},
	} {
		h.Do("PATCH "+h.path+"/billing", b).Want(http.StatusUnprocessableEntity).Has("detail", says)
	}
	untaxed := h.stay(1, 2)
	h.issue(untaxed, body{"buyer": body{"name": "Hill Tours", "address": "Pune", "gstin": firms}}).Has("detail", "buyer.gstin")
	h.OK("PATCH "+h.path, body{"taxes": slabs})
	h.Get(h.stay(2, 3)+"/bill").Is("kind", "bill").Is("taxes.0.name", "GST").Has("warnings.0", "GSTIN")

	h.register(ours).OK("PATCH "+h.path, body{"taxes": []body{}})
	h.issue(untaxed, body{}).Want(http.StatusConflict).Has("detail", "must show GST")
	h.register(ours).issued(untaxed).Is("total", 420000).Is("lines.0.amount", 400000).Is("taxes.0.amount", 10000)
}

func TestAFeeIsBilledAtTheRoomsRateButAHoldOrAnUnknownAmountIsNot(t *testing.T) {
	h := newHouse(apitest.Start(t)).register(ours)
	h.OK("PATCH "+h.path, body{"cancellation": []body{{"within_days": 7, "fee_percent": 50}}})
	stay := h.stay(1, 2, body{"total": 1180000})
	h.OK("POST "+stay+"/cancel", body{"by": "guest"})
	h.issued(stay).Is("lines.0.kind", "cancellation_fee").Is("lines.0.amount", 500000).Is("taxes.0.percent", 9).Is("total", 590000)

	h.issue("/v1/stays/"+h.Create("/v1/rooms/"+h.room+"/holds", apitest.Dates(3, 4)).ID(), body{}).Has("detail", "hold")
	h.issue("/v1/stays/"+h.Create("/v1/rooms/"+h.room+"/blocks", apitest.Dates(4, 5)).ID(), body{}).Has("detail", "nothing to bill")
	sold := "/v1/stays/" + h.Connect(h.room, "airbnb", apitest.Reserved(6, 7, "HMAAAAAAAA")).Stays(1)[0].ID()
	h.issue(sold, body{}).Want(http.StatusConflict).Has("detail", "not known")
	h.OK("PATCH "+sold, body{"payout": 400000, "commission": 20000})
	h.issued(sold).Is("total", 420000).Is("paid", 420000).Is("number", "T/26-27/0002")
}

func TestAGroupHasOneBill(t *testing.T) {
	h := newHouse(apitest.Start(t)).register(ours)
	rooms := []body{{"room": h.room}, {"room": h.Room(path.Base(h.path), body{"name": "Loft", "price": 100000})}}
	stays := h.Create(h.path+"/bookings", apitest.Dates(1, 2, body{"rooms": rooms})).Items(2)
	bill := h.issued("/v1/stays/"+stays[1].ID()).Is("lines.1.rooms.0", "Loft").Is("taxes.0.taxable", 520000).Is("total", 546000).ID()
	h.issued("/v1/stays/"+stays[0].ID()).Is("id", bill)
	h.Cancel(stays[0].ID())
	h.issue("/v1/stays/"+stays[1].ID(), body{"replace": true}).Is("total", 105000).Is("replaces.0", "T/26-27/0001")
}

func TestATaxInvoiceOutlivesItsGuestsErasure(t *testing.T) {
	d := apitest.Start(t)
	plain, registered := newHouse(d), newHouse(d).register(ours)
	bill, invoice := "/v1/bills/"+plain.issued(plain.stay(1, 2)).ID(), "/v1/bills/"+registered.issued(registered.stay(1, 2)).ID()
	for _, step := range []struct {
		days          int
		bill, invoice string
	}{{170, "Meera", "Meera"}, {20, "", "Meera"}, {8 * 365, "", ""}} {
		d.Wait(time.Duration(step.days) * 24 * time.Hour)
		d.RunJobs()
		d.Get(bill).Is("buyer.name", step.bill).Is("total", 420000)
		d.Get(invoice).Is("buyer.name", step.invoice)
	}
}
