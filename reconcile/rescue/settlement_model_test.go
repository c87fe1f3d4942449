package rescue_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"nightbook/internal/testkit/apitest"
)

// purse is one side's money in one currency.
type purse struct{ side, currency string }

// nets is what each purse is owed, less what it owes. It has no zeroes.
type nets map[purse]int

func (n nets) move(from, to, currency string, amount int) {
	n[purse{from, currency}] -= amount
	n[purse{to, currency}] += amount
	maps.DeleteFunc(n, func(_ purse, net int) bool { return net == 0 })
}

// spareRoom is a room that can be offered, at a price for three nights.
type spareRoom struct {
	purse

	host  apitest.Client
	room  string
	price int
}

// modelMove is a decision that stands. The guest is at a spare room, outside, refunded or absent.
type modelMove struct {
	to      purse
	at      *spareRoom
	stay    string
	hasBed  bool
	booking string
	price   int
	worth   *int
}

type modelBill struct {
	kind, paidBy string
	amount       int
}

// modelCase knows only what stands now, and nothing of the lines that led there.
type modelCase struct {
	*scene

	account string
	percent int
	worth   map[string]int // Of each stay, where that is known.
	stays   []string
	moves   []*modelMove
	bills   []modelBill
}

func (c *modelCase) bear(n nets, to purse, cost int) {
	n.move(c.account, to.side, to.currency, cost*c.percent/100)
	n.move("platform", to.side, to.currency, cost*(100-c.percent)/100)
}

func (m *modelMove) excess() int {
	if m.worth == nil {
		return 0
	}
	return max(0, m.price-*m.worth)
}

// open reports whether a guest still has no bed. In a case by hand the only one goes, and otherwise all but one.
func (c *modelCase) open() bool { return len(c.moves) < max(1, len(c.stays)-1) }

func (c *modelCase) movesWhere(holds func(*modelMove) bool) []*modelMove {
	return slices.DeleteFunc(slices.Clone(c.moves), func(m *modelMove) bool { return !holds(m) })
}

func (c *modelCase) addTo(n nets) {
	for _, m := range c.moves {
		n.move(c.account, m.to.side, m.to.currency, m.price-m.excess())
		c.bear(n, m.to, m.excess())
	}
	for _, b := range c.bills {
		owed := map[string]string{"host": c.account, "platform": "platform", "guest": "guest", "": "outside"}[b.paidBy]
		if b.kind == "goodwill" && b.paidBy == "" {
			owed = "guest"
		}
		c.bear(n, purse{owed, "INR"}, b.amount)
	}
}

// books is a model of an installation's cases and payments.
type books struct {
	*apitest.Daemon

	t        *testing.T
	rng      *rand.Rand
	cases    []*modelCase
	spares   []*spareRoom
	hosts    map[string]apitest.Client
	payments []apitest.Value // Those that stand.
	seen     []apitest.Value // Debts, as somebody saw them a while ago.
}

func accountOf(host apitest.Client) string { return host.Get("/v1/me").Str("account") }

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

// newBooks has three hosts who take in each other's guests and their own, and a fourth abroad. Each of the three has
// a case whose direct guest is due today. One case has three stays, and its host has a case by hand as well.
func newBooks(t *testing.T, seed uint64) *books {
	b := &books{Daemon: apitest.Start(t), t: t, rng: rand.New(rand.NewPCG(seed, 0)), hosts: map[string]apitest.Client{}}
	spare := func(host apitest.Client, currency string, price int) {
		property := host.Create("/v1/properties", body{"name": "Annexe", "timezone": "Asia/Kolkata", "currency": currency, "takes_rescues": true}).ID()
		b.spares = append(b.spares, &spareRoom{purse{accountOf(host), currency}, host, host.Room(property, body{"price": price, "units": 6}), 3 * price})
		b.hosts[accountOf(host)] = host
	}
	for i, percent := range []int{100, 60, 25} {
		b.OK("PUT /v1/rescue-plan", body{"mover": "later", "host_percent": percent})
		s := clash(b.Daemon, 0)
		b.cases = append(b.cases, newModelCase(s, percent, s.direct, s.sold))
		spare(s.host, "INR", 800+700*i)
	}
	three := b.cases[2]
	vrbo := three.host.Connect(three.room, "vrbo")
	vrbo.Sell(apitest.Reserved(1, 4, "HMCCCC3333"))
	three.stays = append(three.stays, vrbo.Stays(1)[0].ID())

	byHand := *three.scene
	byHand.direct, byHand.sold = byHand.host.Book(byHand.host.Room(byHand.property), 0, 3), ""
	byHand.path = "/v1/rescues/" + byHand.support.Create("/v1/rescues", body{"stay": byHand.direct, "reason": "A burst pipe"}).ID()
	b.cases = append(b.cases, newModelCase(&byHand, three.percent, byHand.direct))
	spare(b.Host(), "USD", 1200)
	return b
}

func newModelCase(s *scene, percent int, stays ...string) *modelCase {
	s.host.Create("/v1/stays/"+s.direct+"/payments", body{"amount": 2000, "method": "upi"})
	return &modelCase{scene: s, account: accountOf(s.host), percent: percent, stays: stays, worth: map[string]int{s.direct: 3000}}
}

func (c *modelCase) knownWorth(stay, currency string) *int {
	if worth, known := c.worth[stay]; known && currency == "INR" {
		return &worth
	}
	return nil
}

func (b *books) decide(c *modelCase) {
	waiting := slices.DeleteFunc(slices.Clone(c.stays), func(stay string) bool {
		return slices.ContainsFunc(c.moves, func(m *modelMove) bool { return m.stay == stay })
	})
	stay, at, price := pick(b.rng, waiting...), pick(b.rng, b.spares...), pick(b.rng, 1000, 2800, 4400)
	m := &modelMove{stay: stay}
	switch op := b.rng.IntN(8); {
	case op == 0:
		at.host.OK("POST /v1/offers/"+c.offer(at.room, body{"stay": stay}).Want(201).ID()+"/decline", nil)
		return
	case op == 1:
		c.close("refunded", body{"stay": stay, "amount": price, "confirm_amount": true}).Want(200)
		m.to, m.price = purse{"guest", "INR"}, price
	case op == 2:
		c.close("outside", body{"sleeps": "The hotel", "stay": stay, "price": price, "confirm_amount": true}).Want(200)
		m.to, m.price, m.hasBed, m.worth = purse{"outside", "INR"}, price, true, c.knownWorth(stay, "INR")
	case op < 6 && stay == c.direct && b.rng.IntN(3) > 0: // The offer that is left open comes to nothing.
		c.offer(at.room, body{"stay": stay}).Want(201)
		c.close(pick(b.rng, "no_show", "unreachable"), body{"stay": stay}).Want(200)
	default:
		booking := c.accept(c.offer(at.room, body{"stay": stay}).Want(201)).Want(200).Str("booking")
		m = &modelMove{at.purse, at, stay, true, booking, at.price, c.knownWorth(stay, at.currency)}
	}
	c.moves = append(c.moves, m)
}

// undo takes back the latest decision, or cancels any bed.
func (b *books) undo(c *modelCase) {
	i := b.rng.IntN(len(c.moves))
	if booking := c.moves[i].booking; booking != "" && b.rng.IntN(2) == 0 {
		c.support.Cancel(booking)
	} else {
		c.support.OK("POST "+c.path+"/undo", nil)
		i = len(c.moves) - 1
	}
	c.moves = slices.Delete(c.moves, i, i+1)
}

// revalue changes, in one of three ways, how much of a bed's price the guest's own money covers.
func (b *books) revalue(c *modelCase) {
	amount := pick(b.rng, 1600, 2000, 3600, 7000)
	beds := c.movesWhere(func(m *modelMove) bool { return m.hasBed })
	dearer := c.movesWhere(func(m *modelMove) bool { return m.excess() > 0 && m.to.currency == "INR" })
	switch op := b.rng.IntN(3); {
	case len(beds) == 0 || op == 0:
		c.tellPaid(amount)
	case op == 1 && len(dearer) == 1:
		c.support.OK("POST "+c.path+"/ledger", body{"kind": "price_difference", "amount": -100})
		if m := dearer[0]; m.at == nil {
			m.price -= 100
		} else {
			m.worth = new(*m.worth + 100)
		}
	default:
		i := b.rng.IntN(len(beds))
		c.support.OK("POST "+c.path+"/worth", body{"move": c.Get(c.path).List("moves")[i].ID(), "worth": amount, "confirm_amount": true})
		beds[i].worth = &amount
	}
}

func (c *modelCase) tellPaid(amount int) {
	if c.sold == "" || c.worth[c.sold] == amount {
		return
	}
	c.support.OK("POST "+c.path+"/facts", body{"stay": c.sold, "paid": amount})
	c.worth[c.sold] = amount
	for _, m := range c.movesWhere(func(m *modelMove) bool { return m.hasBed && m.stay == c.sold && m.to.currency == "INR" }) {
		m.worth = &amount
	}
}

func (b *books) bill(c *modelCase) {
	bill := modelBill{pick(b.rng, "transport", "penalty", "goodwill"), pick(b.rng, "", "", "host", "platform", "guest"), 100 * (1 + b.rng.IntN(9))}
	request := body{"kind": bill.kind, "amount": bill.amount}
	if bill.kind == "goodwill" && bill.paidBy == "guest" {
		bill.paidBy = ""
	}
	if bill.paidBy != "" {
		request["paid_by"] = bill.paidBy
	}
	c.support.OK("POST "+c.path+"/ledger", request)
	c.bills = slices.Insert(c.bills, 0, bill)
}

// correct takes an amount from a bill of just that much, or else from the latest of its kind, and then the one before.
func (c *modelCase) correct(kind string, amount int) {
	c.support.OK("POST "+c.path+"/ledger", body{"kind": kind, "amount": -amount})
	if i := slices.IndexFunc(c.bills, func(b modelBill) bool { return b.kind == kind && b.amount == amount }); i >= 0 {
		c.bills[i].amount, amount = 0, 0
	}
	for i, bill := range c.bills {
		if taken := min(amount, bill.amount); bill.kind == kind {
			c.bills[i].amount, amount = bill.amount-taken, amount-taken
		}
	}
	c.bills = slices.DeleteFunc(c.bills, func(b modelBill) bool { return b.amount == 0 })
}

func linesOf(debt apitest.Value) (ids []string) {
	for _, line := range debt.List("lines") {
		ids = append(ids, line.Text())
	}
	return ids
}

// pay marks a debt as it was seen, which works unless one of its lines has been settled since.
func (b *books) pay(debt apitest.Value) {
	reply := b.Do("POST /v1/settlements/payments", body{"lines": linesOf(debt)})
	for _, p := range b.payments {
		if slices.ContainsFunc(linesOf(p), func(id string) bool { return slices.Contains(linesOf(debt), id) }) {
			reply.Want(409)
			return
		}
	}
	b.payments = append(b.payments, reply.Want(201).Is("amount", debt.Str("amount")).Is("payer", debt.Str("payer")).Is("payee", debt.Str("payee")))
}

func (b *books) step() {
	c := pick(b.rng, b.cases...)
	switch op := b.rng.IntN(12); {
	case op < 4 && c.open():
		b.decide(c)
	case op < 3:
		b.undo(c)
	case op < 6:
		b.revalue(c)
	case op == 6 && len(c.bills) > 0:
		bill := pick(b.rng, c.bills...)
		c.correct(bill.kind, 100*(1+b.rng.IntN(bill.amount/100)))
	case op < 8:
		b.bill(c)
	case op == 8 && len(b.payments) > 0:
		i := b.rng.IntN(len(b.payments))
		b.OK("POST /v1/settlements/payments/"+b.payments[i].ID()+"/undo", nil)
		b.payments = slices.Delete(b.payments, i, i+1)
	case op == 9 || len(b.seen) == 0:
		b.seen = all(b.Client, "/v1/settlements/debts")
	default:
		b.pay(pick(b.rng, b.seen...))
	}
}

// all follows a list to its end.
func all(reader apitest.Client, path string) (items []apitest.Value) {
	for query := "?limit=20"; ; {
		page := reader.Get(path + query)
		items = append(items, page.List("items")...)
		if page.Str("next") == "" {
			return items
		}
		query = "?limit=20&cursor=" + page.Str("next")
	}
}

func (b *books) positions(reader apitest.Client) nets {
	found := nets{}
	for _, p := range reader.Get("/v1/settlements/positions").List("items") {
		if net := number(b.t, p, "net"); net != 0 {
			found[purse{p.Str("side"), p.Str("currency")}] = net
		}
	}
	return found
}

func (b *books) check(step int) {
	want := nets{}
	for _, c := range b.cases {
		c.addTo(want)
	}
	for _, p := range b.payments {
		want.move(p.Str("payee"), p.Str("payer"), p.Str("currency"), number(b.t, p, "amount"))
	}
	whole := b.positions(b.Client)
	if !maps.Equal(whole, want) {
		b.t.Fatalf("step %d: the installation's statement is\n%v, and the model's\n%v", step, whole, want)
	}

	added := nets{}
	for account, host := range b.hosts {
		lines := all(host, "/v1/settlements")
		b.checkLines(step, account, lines, whole)
		maps.Copy(added, b.positions(host))
	}
	maps.DeleteFunc(whole, func(p purse, _ int) bool { _, isHost := b.hosts[p.side]; return !isHost })
	if !maps.Equal(added, whole) {
		b.t.Fatalf("step %d: the hosts' statements come to\n%v, and the installation's to\n%v", step, added, whole)
	}
}

// checkNumbers checks that the platform's share in the numbers is all that the statement has it pay, less what it is paid.
func (b *books) checkNumbers(step int) {
	net := nets{}
	for _, l := range all(b.Client, "/v1/settlements") {
		net.move(l.Str("payer"), l.Str("payee"), l.Str("currency"), number(b.t, l, "amount"))
	}
	for _, cost := range b.Get("/v1/rescue-numbers").List("costs") {
		net[purse{"platform", cost.Str("currency")}] += number(b.t, cost, "platform_share")
	}
	for p, apart := range net {
		if p.side == "platform" && apart != 0 {
			b.t.Fatalf("step %d: the numbers and the statement are %d %s apart", step, apart, p.currency)
		}
	}
}

// checkLines checks that a host's unsettled lines make her position, and that her lines for beds come to what her calendar holds.
func (b *books) checkLines(step int, account string, lines []apitest.Value, whole nets) {
	unsettled, forBeds := nets{}, 0
	for _, l := range lines {
		if l.Str("settled") == "" {
			unsettled.move(l.Str("payer"), l.Str("payee"), l.Str("currency"), number(b.t, l, "amount"))
		}
		if l.Str("payee") == account && l.Str("moved_to") != "" {
			forBeds += number(b.t, l, "amount")
		}
	}
	for _, currency := range []string{"INR", "USD"} {
		if p := (purse{account, currency}); unsettled[p] != whole[p] {
			b.t.Fatalf("step %d: a host's lines come to %d %s, and her position to %d", step, unsettled[p], currency, whole[p])
		}
	}
	spare := b.spares[slices.IndexFunc(b.spares, func(s *spareRoom) bool { return s.side == account })]
	var sold int
	for _, stay := range spare.host.Get("/v1/stays?state=confirmed&room=" + spare.room).List("items") {
		sold += number(b.t, stay, "total")
	}
	if forBeds != sold {
		b.t.Fatalf("step %d: a host has guests for %d, and is owed %d for them", step, sold, forBeds)
	}
}

// unwind takes back everything, after which nothing stands but the payments, and then pays those back.
func (b *books) unwind() {
	for _, c := range b.cases {
		for len(c.moves) > 0 {
			b.undo(c)
		}
		for len(c.bills) > 0 {
			c.correct(c.bills[0].kind, c.bills[0].amount)
		}
	}
	b.check(-1)
	for _, debt := range all(b.Client, "/v1/settlements/debts") {
		b.pay(debt)
	}
	b.check(-2)
	b.Get("/v1/settlements/positions").Items(0)
	for _, c := range b.cases { // Whatever was refunded has come back.
		c.host.Get("/v1/stays/"+c.direct).Is("paid", 2000)
	}
}

func TestAfterAnyRunEveryHostsStatementAddsUpToTheInstallations(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			b := newBooks(t, seed)
			for step := range 120 {
				b.step()
				b.check(step)
				if step%10 == 9 {
					b.checkNumbers(step)
				}
			}
			b.unwind()
		})
	}
}
