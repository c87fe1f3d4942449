package rescue_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"nightbook/internal/testkit/apitest"
)

// deskModel is what a case should come to: where its guest is, and what has been spent.
type deskModel struct {
	*scene
	t    *testing.T
	rng  *rand.Rand
	near string

	moved    bool
	bed      string // The new booking, if they were moved by an offer.
	moveCost int    // What still stands of it.
	taxis    int
}

func (m *deskModel) move() {
	if m.rng.IntN(2) == 0 {
		m.bed, m.moveCost = m.accept(m.offer(m.near).Want(201)).Want(200).Str("booking"), 1500
	} else {
		m.moveCost = m.rng.IntN(3) * 400
		m.support.OK("POST "+m.path+"/close", body{"outcome": "outside", "sleeps": "The hotel", "amount": m.moveCost})
	}
	m.moved = true
}

func (m *deskModel) step() {
	switch op := m.rng.IntN(6); {
	case op == 0:
		m.support.OK("POST "+m.path+"/ledger", body{"kind": "transport", "amount": 100})
		m.taxis += 100
	case op == 1 && !m.moved:
		m.support.Do("POST "+m.path+"/undo", nil).Want(409)
	case op == 2 && !m.moved:
		m.support.OK("POST /v1/offers/"+m.offer(m.near).Want(201).ID()+"/decline", nil)
	case !m.moved:
		m.move()
	case op <= 2 && m.moveCost > 0:
		correction := min(m.moveCost, 300+m.rng.IntN(2)*1200)
		m.support.OK("POST "+m.path+"/ledger", body{"kind": "price_difference", "amount": -correction})
		m.moveCost -= correction
	case op == 3 && m.bed != "":
		m.support.Cancel(m.bed)
		m.moved, m.bed, m.moveCost = false, "", 0
	default:
		m.support.OK("POST "+m.path+"/undo", nil)
		m.moved, m.bed, m.moveCost = false, "", 0
	}
}

func (m *deskModel) check(step int) {
	dossier := m.Get(m.path).Is("clash_ended", strconv.FormatBool(m.moved))
	if total := ledgerTotal(m.t, dossier); total != m.moveCost+m.taxis {
		m.t.Fatalf("step %d: the ledger comes to %d, want %d", step, total, m.moveCost+m.taxis)
	}
	if m.moved {
		m.Cases(0)
	} else {
		m.Cases(1)[0].Is("id", dossier.ID())
	}
	if m.bed != "" {
		m.WantFree(m.near, 4, "000")
	} else {
		m.WantFree(m.near, 4, "111")
	}
}

func TestAfterRandomMovesCorrectionsAndUndosTheGuestHasOneBedAndTheLedgerAddsUp(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &deskModel{scene: clash(apitest.Start(t), 2), t: t, rng: rand.New(rand.NewPCG(seed, 0))}
			_, m.near = m.neighbour(3, body{"price": 1500})
			m.support.OK("POST "+m.path+"/facts", body{"stay": m.sold, "paid": 3000})
			for step := range 40 {
				m.step()
				m.check(step)
			}
		})
	}
}
