package rescue_test

import (
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/testkit/apitest"
)

// refunded is a case that has refunded its direct guest, who had paid some of their 3,000 at the house.
func refunded(t *testing.T, advance int) *settling {
	s := newSettling(t)
	s.advance(advance)
	s.close("refunded", body{"stay": s.direct, "amount": 3000, "confirm_amount": advance < 3000}).Want(200)
	return s
}

func (s *settling) wantBalance(want int) { s.host.Get("/v1/stays/"+s.direct).Is("balance", want) }

// payAll marks the only debt as paid, and returns the route that takes that back.
func (s *settling) payAll() (undo string) {
	return "POST /v1/settlements/payments/" + pay(s.support, s.Get("/v1/settlements/debts").Items(1)[0]).Want(201).ID() + "/undo"
}

func TestARefundMarkedOnTheStatementIsNoLongerOwedOnTheStay(t *testing.T) {
	s := refunded(t, 3000)
	s.charge(body{"kind": "goodwill", "amount": 500, "paid_by": "platform"}).Want(200)
	s.wantBalance(-3000)
	undo := "POST /v1/settlements/payments/" + pay(s.host, s.host.Get("/v1/settlements/debts").Items(2)[0]).Want(201).ID() + "/undo"
	s.wantBalance(0)
	s.host.OK(undo, nil)
	s.host.OK(undo, nil)
	s.wantBalance(-3000)
	s.wantDebts("host>guest 3000", "host>platform 300")
}

func TestARefundRecordedOnTheStayIsNoLongerOwedOnTheStatement(t *testing.T) {
	s := refunded(t, 3000)
	seen := s.Get("/v1/settlements/debts").Items(1)[0]
	s.advance(-1000)
	s.wantDebts("host>guest 2000")
	s.advance(-2000)
	s.wantDebts()
	s.wantBalance(0)
	pay(s.support, seen).Want(409)

	s.support.OK("POST /v1/settlements/payments/"+s.Get("/v1/settlements/payments").Items(2)[0].Is("amount", 2000).ID()+"/undo", nil)
	s.wantDebts("host>guest 2000")
	s.wantBalance(-2000)
}

func TestARefundMadeBeforeTheCaseRecordsItIsNotOwed(t *testing.T) {
	s := newSettling(t)
	s.advance(3000)
	s.advance(-3000)
	s.close("refunded", body{"stay": s.direct, "amount": 3000}).Want(200)
	s.wantDebts()
	s.wantBalance(0)
}

func TestACorrectedPaymentIsNoRefund(t *testing.T) {
	s := newSettling(t)
	correct := func(amount int) {
		s.host.Create("/v1/stays/"+s.direct+"/payments", body{"amount": amount, "method": "upi", "correction": true}).Is("correction", true)
	}
	s.advance(30000)
	correct(-26000)
	s.close("refunded", body{"stay": s.direct, "amount": 3000}).Want(200)
	correct(-1000)
	s.wantDebts("host>guest 3000")
	s.payAll()
	s.wantBalance(0)
}

func TestARefundEnteredAsPaidIsRecordedOnTheStay(t *testing.T) {
	s := newSettling(t)
	s.advance(3000)
	s.close("refunded", body{"stay": s.direct}).Want(200)
	s.charge(body{"kind": "refund", "amount": 3000, "paid_by": "host"}).Want(200)
	s.wantBalance(0)
	s.charge(body{"kind": "refund", "amount": -3000}).Want(200)
	s.wantBalance(-3000)
}

func TestAStayIsRefundedNoMoreThanWasRecordedOnIt(t *testing.T) {
	s := refunded(t, 500)
	undo := s.payAll()
	s.wantBalance(0)
	s.support.OK(undo, nil)
	s.wantBalance(-500)
}

func TestAGuestWhoseRefundIsUndoneOwesItBackOnce(t *testing.T) {
	for name, repay := range map[string]func(*settling){
		"on the stay":      func(s *settling) { s.advance(3000) },
		"on the statement": func(s *settling) { s.payAll() },
	} {
		t.Run(name, func(t *testing.T) {
			s := refunded(t, 3000)
			s.payAll()
			s.support.OK("POST "+s.path+"/undo", nil)
			s.wantDebts("guest>host 3000")
			s.wantBalance(3000)
			repay(s)
			s.wantDebts()
			s.wantBalance(0)
		})
	}
}

func TestASitesRefundLeavesTheStayAlone(t *testing.T) {
	s := newSettling(t)
	s.host.OK("PATCH /v1/stays/"+s.sold, body{"payout": 3000})
	s.close("refunded", body{"stay": s.sold, "amount": 3000}).Want(200)
	s.payAll()
	s.host.Get("/v1/stays/"+s.sold).Is("balance", 0)
	s.support.OK("POST "+s.path+"/undo", nil)
	s.wantDebts("guest>host 3000")
}

func TestRefundsAboveWhatTheGuestIsKnownToHavePaidAreQuestioned(t *testing.T) {
	s := newSettling(t)
	s.advance(1000)
	refund := func(amount int) apitest.Reply {
		return s.charge(body{"kind": "refund", "stay": s.direct, "amount": amount})
	}
	s.close("refunded", body{"stay": s.direct, "amount": 3000}).Want(422).Has("type", "amount-out-of-line").Has("detail", "goodwill")
	s.close("refunded", body{"stay": s.direct, "amount": 600}).Want(200)
	refund(600).Want(422)
	s.payAll() // What has gone back was still paid.
	refund(401).Want(422)
	refund(400).Want(200)
	s.charge(body{"kind": "refund", "stay": s.direct, "amount": 50, "confirm_amount": true}).Want(200)
	s.support.OK("POST "+s.path+"/undo", nil)
	refund(550).Want(200)
}

func TestAPrepaidGuestsRefundIsNotEnteredTwice(t *testing.T) {
	s := newSettling(t)
	stay := s.As(s.Create("/v1/tokens", body{"role": "seller"}).Str("token")).Book(s.room, 20, 23)
	s.path = "/v1/rescues/" + s.support.Create("/v1/rescues", body{"stay": stay, "reason": "A burst pipe"}).ID()
	s.close("refunded", body{"amount": 3000}).Want(200)
	s.charge(body{"kind": "refund", "amount": 3000}).Want(422).Has("type", "amount-out-of-line")
}

func TestAPaymentAtTheHouseIsNotAllThatASitesGuestPaid(t *testing.T) {
	s := newSettling(t)
	s.host.Create("/v1/stays/"+s.sold+"/payments", body{"amount": 200, "method": "cash"})
	s.close("refunded", body{"stay": s.sold, "amount": 3000}).Want(200)
}

func TestTheHouseRecordsOnlyItsPartOfARefundThatItSharesWithAnApp(t *testing.T) {
	for name, appFirst := range map[string]bool{"the app refunds first": true, "the house refunds first": false} {
		t.Run(name, func(t *testing.T) {
			s := newSettling(t)
			app := s.As(s.Create("/v1/tokens", body{"role": "seller"}).Str("token"))
			s.direct = app.Book(s.room, 20, 23)
			byApp := func(amount int) {
				app.Create("/v1/stays/"+s.direct+"/payments", body{"amount": amount, "method": "card"})
			}
			byApp(1000)
			s.advance(2000)
			s.path = "/v1/rescues/" + s.support.Create("/v1/rescues", body{"stay": s.direct, "reason": "A burst pipe"}).ID()
			s.close("refunded", body{"amount": 3000}).Want(200)
			if appFirst {
				byApp(-1000)
			}
			undo := s.payAll()
			if !appFirst {
				s.wantBalance(-1000)
				byApp(-1000)
			}
			s.wantBalance(0)
			s.wantDebts()
			s.support.OK(undo, nil)
			s.wantBalance(-2000)
		})
	}
}

func TestMarkingARefundLocksItsPropertyBeforeItsLines(t *testing.T) {
	s := refunded(t, 3000)
	whileLocked := func(request func()) {
		var running sync.WaitGroup
		defer running.Wait()
		err := pgx.BeginFunc(t.Context(), s.Pool, func(tx pgx.Tx) error {
			_, err := tx.Exec(t.Context(), `SELECT FROM properties WHERE id = $1 FOR NO KEY UPDATE`, s.property)
			running.Go(request)
			for waiting := false; err == nil && !waiting; {
				err = tx.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid)))`).
					Scan(&waiting)
			}
			if err == nil {
				_, err = tx.Exec(t.Context(), `SELECT FROM settlement_lines FOR UPDATE NOWAIT`)
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	}
	var undo string
	whileLocked(func() { undo = s.payAll() })
	whileLocked(func() { s.support.OK(undo, nil) })
}
