package rescue_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func number(t *testing.T, v apitest.Value, path string) int {
	t.Helper()
	n, err := strconv.Atoi(v.Str(path))
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// settling is a scene whose host bears 60% of costs, with a neighbour whose room is 4,500 for three nights.
type settling struct {
	*scene

	t        *testing.T
	receiver apitest.Client
	near     string
	names    *strings.Replacer
}

func newSettling(t *testing.T) *settling {
	d := apitest.Start(t)
	d.OK("PUT /v1/rescue-plan", body{"mover": "later", "host_percent": 60})
	s := &settling{scene: clash(d, 2), t: t}
	s.receiver, s.near = s.neighbour(3, body{"name": "Loft", "price": 1500})
	s.names = strings.NewReplacer(accountOf(s.host), "host", accountOf(s.receiver), "receiver")
	return s
}

func (s *settling) move(stay string) (booking string) {
	return s.accept(s.offer(s.near, body{"stay": stay}).Want(201)).Want(200).Str("booking")
}

// wantDebts takes debts such as "host>receiver 3900", in any order.
func (s *settling) wantDebts(want ...string) {
	s.t.Helper()
	var got []string
	for _, d := range all(s.Client, "/v1/settlements/debts") {
		got = append(got, s.names.Replace(fmt.Sprintf("%s>%s %s", d.Str("payer"), d.Str("payee"), d.Str("amount"))))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		s.t.Errorf("the debts are %q, want %q", got, want)
	}
}

func (s *settling) charge(b body) apitest.Reply { return s.support.Do("POST "+s.path+"/ledger", b) }

func pay(who apitest.Client, debt apitest.Value) apitest.Reply {
	return who.Do("POST /v1/settlements/payments", body{"lines": linesOf(debt), "reference": "UPI 41"})
}

func TestTheReceivingHostIsOwedHerPriceAndOnlyTheExcessIsSplit(t *testing.T) {
	s := newSettling(t)
	s.advance(500) // The balance is still the first host's to collect.
	s.host.OK("PATCH /v1/stays/"+s.direct, body{"guest": body{"name": "=Meera"}})
	s.move(s.direct)
	s.wantDebts("host>receiver 3900", "platform>receiver 600")
	s.host.Get("/v1/stays/"+s.direct).Is("balance", 2500)

	lines := s.receiver.Get("/v1/settlements").Items(3)
	lines[2].Is("kind", "passed_on").Is("amount", 3000).Is("guest_name", "=Meera").Is("room_name", "Loft").Is("nights.0.from", day(2)).
		Is("nights.0.to", day(5)).Is("entered_by", "support (night shift)").Is("settled", "")
	s.host.Get("/v1/settlements").Items(2)
	s.host.Get("/v1/settlements?case=" + lines[0].Str("case")).Items(3)
	s.receiver.Get("/v1/settlements/positions").Items(1)[0].Is("net", 4500)
	if csv := string(s.receiver.Get("/v1/settlements/csv").Raw); !strings.Contains(csv, ",'=Meera,Loft,"+day(2)+","+day(4)+",passed_on,") {
		t.Errorf("her lines are:\n%s", csv)
	}
	if csv := string(s.Get("/v1/accounts/" + accountOf(s.host) + "/statement").Raw); strings.Count(csv, "\n") != 2 || !strings.Contains(csv, ",15.00,9.00,6.00,") {
		t.Errorf("the costs are:\n%s", csv)
	}
}

func TestACheaperRoomCostsNothing(t *testing.T) {
	s := newSettling(t)
	s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "paid": 6000})
	s.move(s.sold)
	s.wantDebts("host>receiver 4500")
	s.Get(s.path).Is("ledger", "[]")
}

func TestAnUnknownPriceIsSplitOnceItIsKnown(t *testing.T) {
	for name, learn := range map[string]func(*settling){
		"from the case": func(s *settling) { s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "paid": 3500}) },
		"from the move": func(s *settling) {
			s.support.OK("POST "+s.path+"/worth", body{"move": s.Get(s.path).Str("moves.0.id"), "worth": 3500})
		},
		"from the stay, weeks later": func(s *settling) {
			s.Wait(30 * 24 * time.Hour)
			s.host.OK("PATCH /v1/stays/"+s.sold, body{"payout": 3000, "commission": 500})
			s.RunJobs()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSettling(t)
			s.move(s.sold)
			s.wantDebts("host>receiver 4500")
			move := s.Get(s.path).Is("ledger", "[]").Is("moves.0.price", 4500).Is("moves.0.worth", "").Str("moves.0.id")
			s.host.Do("POST "+s.path+"/worth", body{"move": move, "worth": 2000}).Want(403)
			learn(s)
			s.wantDebts("host>receiver 4100", "platform>receiver 400")
			s.host.Do("POST "+s.path+"/facts", body{"stay": s.sold, "paid": 4000}).Want(403)
		})
	}
}

func TestABedInAnotherCurrencyIsOwedInThatOne(t *testing.T) {
	s := newSettling(t)
	abroad := s.receiver.Create("/v1/properties", body{"name": "Lakeside", "timezone": "Asia/Kathmandu", "currency": "NPR", "takes_rescues": true}).ID()
	s.near = s.receiver.Room(abroad, body{"price": 2000})
	s.move(s.direct)
	s.Get("/v1/settlements/debts").Items(1)[0].Is("currency", "NPR").Is("amount", 6000)
	s.support.OK("POST "+s.path+"/worth", body{"move": s.Get(s.path).Str("moves.0.id"), "worth": 4800})
	s.wantDebts("host>receiver 5520", "platform>receiver 480")
	s.Get(s.path).Is("ledger.0.currency", "NPR").Is("ledger.0.amount", 1200)
}

func TestWithinAnAccountOnlyThePlatformsShareIsOwed(t *testing.T) {
	s := newSettling(t)
	annexe := s.host.Create("/v1/properties", body{"name": "Annexe", "timezone": "Asia/Kolkata", "currency": "INR", "takes_rescues": true}).ID()
	s.near = s.host.Room(annexe, body{"price": 1500})
	s.move(s.direct)
	s.wantDebts("platform>host 600")

	s.support.OK("POST "+s.path+"/undo", nil)
	s.near = s.host.Room(s.property, body{"price": 1500})
	s.move(s.direct)
	s.wantDebts()
}

func TestTheLedgerFollowsABedThatLosesNights(t *testing.T) {
	t.Run("shortened", func(t *testing.T) {
		s := newSettling(t)
		bed := "PATCH /v1/bookings/" + s.move(s.direct)
		s.support.OK(bed, body{"check_out": day(4)})
		s.wantDebts("host>receiver 3000")
		s.support.OK(bed, body{"check_out": day(7)}) // The nights added are not the case's.
		s.wantDebts("host>receiver 3900", "platform>receiver 600")
	})
	t.Run("cancelled after a night", func(t *testing.T) {
		s := newSettling(t)
		bed := s.move(s.direct)
		s.Wait(3*24*time.Hour + 2*time.Hour)
		s.support.Cancel(bed)
		s.wantDebts("host>receiver 1300", "platform>receiver 200")
	})
}

func TestAGuestMovedOnIsPaidForAlongTheChain(t *testing.T) {
	s := newSettling(t)
	bed := s.move(s.direct)
	third, far := s.neighbour(6, body{"price": 2000})
	s.names = strings.NewReplacer(accountOf(s.host), "host", accountOf(s.receiver), "receiver", accountOf(third), "third")
	s.receiver.Connect(s.near, "airbnb").Sell(apitest.Reserved(2, 5, "HMBBBB2222"))
	s.path = "/v1/rescues/" + s.Cases(1)[0].ID()
	s.support.Do("POST "+s.path+"/close", body{"outcome": "refunded", "stay": bed, "amount": 3000}).Want(422).Has("detail", "first case")
	s.charge(body{"kind": "refund", "stay": bed, "amount": 3000}).Want(422).Has("detail", "first case")
	s.accept(s.offer(far, body{"stay": bed}).Want(201)).Want(200)
	s.wantDebts("host>receiver 3900", "platform>receiver 600", "receiver>third 5400", "platform>third 600")
}

func TestARefundIsTheHostsAloneAndGoodwillIsSplit(t *testing.T) {
	s := newSettling(t)
	s.host.OK("POST "+s.path+"/close", body{"outcome": "refunded", "stay": s.direct, "amount": 3000})
	s.host.Do("POST "+s.path+"/ledger", body{"kind": "goodwill", "amount": 500}).Want(403)
	s.charge(body{"kind": "goodwill", "amount": 500}).Want(200)
	s.wantDebts("host>guest 3300", "platform>guest 200")
}

func TestAnOutsidePlaceIsOwedItsPrice(t *testing.T) {
	s := newSettling(t)
	ending := body{"outcome": "outside", "sleeps": "The hotel", "stay": s.direct, "price": 4000, "amount": 1000}
	s.support.Do("POST "+s.path+"/close", ending).Want(422).Is("errors.0.field", "price")
	delete(ending, "amount")
	s.support.OK("POST "+s.path+"/close", ending)
	s.charge(body{"kind": "transport", "amount": 500}).Want(200)
	s.wantDebts("host>outside 3600", "platform>outside 400", "host>outside 300", "platform>outside 200")
}

func TestWhoeverPaidABillIsOwedTheOthersShares(t *testing.T) {
	s := newSettling(t)
	for paidBy, want := range map[string][]string{
		"host": {"platform>host 320"}, "platform": {"host>platform 480"}, "guest": {"host>guest 480", "platform>guest 320"},
	} {
		s.charge(body{"kind": "transport", "amount": 800, "paid_by": paidBy}).Want(200)
		s.wantDebts(want...)
		s.charge(body{"kind": "transport", "amount": -800}).Want(200)
		s.wantDebts()
	}
}

func TestCorrectionsInOddStepsLeaveNoPaisa(t *testing.T) {
	s := newSettling(t)
	for _, amount := range []int{1001, -333, -334, -1, -333} {
		s.charge(body{"kind": "transport", "amount": amount}).Want(200)
	}
	s.wantDebts()
}

func TestUndoingWhatWasPaidLeavesItOwedBack(t *testing.T) {
	s := newSettling(t)
	s.move(s.direct)
	pay(s.receiver, s.host.Get("/v1/settlements/debts").Items(1)[0]).Want(201).Is("amount", 3900)
	s.support.OK("POST "+s.path+"/undo", nil)
	s.wantDebts("receiver>host 3900")
}

func TestAPaymentSettlesTheLinesShownOnce(t *testing.T) {
	s := newSettling(t)
	s.charge(body{"kind": "transport", "amount": 1000, "paid_by": "platform"}).Want(200)
	shown := s.Get("/v1/settlements/debts").Items(1)[0]
	s.charge(body{"kind": "penalty", "amount": 500, "paid_by": "platform"}).Want(200)
	pay(s.host, shown).Want(403)

	var wg sync.WaitGroup
	statuses := make([]int, 4)
	for i := range statuses {
		wg.Go(func() { statuses[i] = pay(s.support, shown).Status })
	}
	wg.Wait()
	if slices.Sort(statuses); !slices.Equal(statuses, []int{201, 409, 409, 409}) {
		t.Errorf("four taps gave %v", statuses)
	}
	s.wantDebts("host>platform 300")

	payment := s.host.Get("/v1/settlements/payments").Items(1)[0].Is("amount", 600).Is("reference", "UPI 41")
	s.host.Get("/v1/settlements").Items(2)[1].Is("settled_by", "support (night shift)").Is("payment", payment.ID())
	s.Get("/v1/settlements/payments?case=" + s.Get(s.path).ID()).Items(1)
	s.Get("/v1/settlements/payments?case=" + payment.ID()).Items(0)
	undo := "POST /v1/settlements/payments/" + payment.ID() + "/undo"
	s.host.Do(undo, nil).Want(403)
	s.support.OK(undo, nil).Is("taken_back_by", "support (night shift)")
	s.wantDebts("host>platform 900")
	pay(s.support, shown).Want(201)
	s.support.OK(undo, nil) // It does not reach the second payment.
	s.wantDebts("host>platform 300")
	s.Get(s.path).Has("trail", `"paid"`).Has("trail", `"unpaid"`)
}

func TestAPaymentIsBetweenTwoSides(t *testing.T) {
	s := newSettling(t)
	s.move(s.direct)
	debts := s.Get("/v1/settlements/debts").Items(2)
	for _, lines := range [][]string{{}, append(linesOf(debts[0]), linesOf(debts[1])...)} {
		s.Do("POST /v1/settlements/payments", body{"lines": lines}).Want(422).Is("errors.0.field", "lines")
	}
}

func TestAStatementNamesNoOtherHostsPeopleOrAGuestWhoNeverCame(t *testing.T) {
	s := newScene(t)
	receiver, near := s.neighbour(3, body{"price": 1500})
	named := func(host apitest.Client, name string) apitest.Client {
		return s.As(s.Create("/v1/accounts/"+accountOf(host)+"/tokens", body{"role": "host", "name": name}).Str("token"))
	}
	asha, bhim := named(s.host, "Asha"), named(receiver, "Bhim")
	s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "guest": body{"name": "Meera"}, "paid": 3000})
	asha.OK("POST /v1/offers/"+asha.Create(s.path+"/offers", body{"room": near}).ID()+"/accept", nil)
	pay(bhim, bhim.Get("/v1/settlements/debts").Items(1)[0]).Want(201)
	asha.OK("POST "+s.path+"/ledger", body{"kind": "price_difference", "amount": -100, "note": "Secret"})
	asha.OK("POST "+s.path+"/undo", nil)
	pay(asha, asha.Get("/v1/settlements/debts").Items(1)[0]).Want(201)

	for reader, secrets := range map[*apitest.Client][]string{&asha: {"Bhim"}, &bhim: {"Asha", "Meera", "Secret"}} {
		var seen []byte
		for _, path := range []string{"", "/payments", "/csv"} {
			seen = append(seen, reader.Get("/v1/settlements"+path).Raw...)
		}
		for _, secret := range secrets {
			if strings.Contains(string(seen), secret) {
				t.Errorf("%s is in %s", secret, seen)
			}
		}
	}
	if trail := asha.Get(s.path).Str("trail"); strings.Contains(trail, "Bhim") {
		t.Errorf("her trail is %s", trail)
	}
}

func TestAnAmountFarOutOfLineIsQuestioned(t *testing.T) {
	s := newSettling(t)
	ask := func(route, field string, request body) {
		t.Helper()
		before := s.Get("/v1/settlements").Text()
		s.support.Do("POST "+s.path+route, request).Want(422).Has("type", "amount-out-of-line").Is("errors.0.field", field)
		if s.Get("/v1/settlements").Text() != before {
			t.Errorf("%s entered a questioned amount", route)
		}
		request["confirm_amount"] = true
		s.support.OK("POST "+s.path+route, request)
	}
	ask("/ledger", "amount", body{"kind": "transport", "amount": 18000})
	s.charge(body{"kind": "transport", "amount": -18000}).Want(200)
	ask("/facts", "paid", body{"stay": s.sold, "paid": 36000})
	s.support.OK("POST "+s.path+"/facts", body{"stay": s.sold, "paid": 3600})
	ask("/close", "amount", body{"outcome": "refunded", "amount": 36000})
	s.support.OK("POST "+s.path+"/undo", nil)
	ask("/close", "price", body{"outcome": "outside", "sleeps": "The hotel", "price": 420})
	ask("/worth", "worth", body{"move": s.Get(s.path).Str("moves.0.id"), "worth": 4200})
}

func TestOrdinaryAmountsAreNotQuestioned(t *testing.T) {
	s := newSettling(t)
	s.charge(body{"kind": "transport", "amount": 3500}).Want(200)       // More than the stay, as a long taxi ride can be.
	s.close("refunded", body{"stay": s.sold, "amount": 7000}).Want(200) // A site's price may be well above the room's.
	s.charge(body{"kind": "refund", "stay": s.direct, "amount": 7000}).Want(422).Has("type", "amount-out-of-line")
}

func TestACaseByHandIsSettledAsAnyOther(t *testing.T) {
	s := newSettling(t)
	stay := s.host.Book(s.room, 20, 23)
	s.path = "/v1/rescues/" + s.support.Create("/v1/rescues", body{"stay": stay, "reason": "A burst pipe"}).ID()
	s.charge(body{"kind": "goodwill", "amount": 500}).Want(200)
	s.move(stay)
	s.wantDebts("host>guest 300", "platform>guest 200", "host>receiver 3900", "platform>receiver 600")
	s.Get("/v1/settlements").Items(5)[4].Is("nights.0.from", day(20))
}
