package partner_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type body = apitest.Body

var day = apitest.Day

// connected starts a daemon with one room and a partner that has had its calendar.
func connected(t *testing.T, room ...body) (*apitest.Daemon, *apitest.Partner, string) {
	d := apitest.Start(t)
	property := d.Property()
	id := d.Room(property, room...)
	p := d.Partner(property, nil)
	d.PushDue()
	p.Take()
	return d, p, id
}

func update(room string, version, from, to int, values body) body {
	values["room"], values["version"], values["from"], values["to"] = room, version, day(from), day(to)
	return values
}

func send(p *apitest.Partner, updates ...body) apitest.Reply {
	return p.Do("POST "+p.Path+"/availability", body{"updates": updates})
}

func TestOnlyAHigherVersionIsApplied(t *testing.T) {
	d, p, room := connected(t)
	p.Put("a", 2, "confirmed", room, 4, 6).Is("result", "applied")
	version := p.Get(p.Path + "/state").Str("version")
	p.Put("a", 2, "confirmed", room, 1, 2).Want(200).Is("result", "stale")
	p.Put("a", 1, "cancelled", room, 4, 6).Want(200).Is("result", "stale")
	p.Get(p.Path+"/state").Is("version", version).Is("bookings.0.ref", "a")

	p.OK("PUT "+p.Path+"/bookings/b", body{"version": 2, "status": "cancelled"}).Is("result", "applied")
	p.Put("b", 1, "confirmed", room, 7, 8).Is("result", "stale")
	d.WantFree(room, 1, "1110011")
}

func TestASoldBookingIsNeverRefusedAndFewerUnitsOpenAClash(t *testing.T) {
	d, p, room := connected(t, body{"units": 2})
	d.Book(room, 2, 4)
	p.Put("late", 1, "confirmed", room, -3, 3).Want(200)
	p.Put("far", 1, "confirmed", room, 900, 902).Want(200)
	send(p, update(room, 1, -1, 4, body{"units": 1})).Is("applied", 4).Is("outside", 1)
	d.Cases(1)[0].Is("nights", `["`+day(2)+`"]`)
	d.Get("/v1/stays").Items(3)
	send(p, update(room, 2, 2, 3, body{"units": 3})).Want(200)
	d.Cases(0)
	d.WantFree(room, 2, "102")
}

func TestABadUpdateRefusesItsWholeBatch(t *testing.T) {
	d, p, room := connected(t)
	good := update(room, 1, 2, 3, body{"closed": true})
	send(p, good, update(room, 1, 2, 3, body{"price": -1})).Want(422).Is("errors.0.field", "updates[1].price")
	send(p, good, update(d.Room(d.Property()), 1, 2, 3, body{"price": 1})).Want(404)
	p.Put("a", 1, "confirmed", room, 3, 3).Want(422).Is("errors.0.field", "check_out")
	d.WantFree(room, 2, "11")
	p.Put("a", 1, "confirmed", room, 3, 4).Is("result", "applied")

	send(p, update(room, 1, 5, 6, body{"units": 2})).Want(200)
	rival := d.Partner(p.Get(p.Path).Str("property"), nil)
	send(rival, update(room, 9, 7, 8, body{"units": 5})).Want(409).Has("detail", "another connection")
	send(rival, update(room, 1, 7, 8, body{"price": 5})).Want(200)
}

// history is a partner's messages, with the state that the newest of each implies.
type history struct {
	messages []func() apitest.Reply
	stays    []string
	nights   [12]struct {
		units, price, sold int
		closed             bool
	}
}

func randomHistory(rng *rand.Rand, p *apitest.Partner, room string) *history {
	h := &history{}
	for i := range h.nights {
		h.nights[i].units, h.nights[i].price = 3, 1000
	}
	span := func() (int, int) {
		from := rng.IntN(9)
		return from, from + 1 + rng.IntN(3)
	}
	for ref := range 4 {
		versions := 1 + rng.IntN(4)
		for version := 1; version <= versions; version++ {
			from, to := span()
			status, units, guest := []string{"confirmed", "confirmed", "cancelled"}[rng.IntN(3)], 1+rng.IntN(2), []string{"", "A", "B"}[rng.IntN(3)]
			h.messages = append(h.messages, func() apitest.Reply {
				return p.Put(fmt.Sprint(ref), version, status, room, from, to, body{"units": units, "guest": body{"name": guest}})
			})
			if version == versions && status == "confirmed" {
				h.stays = append(h.stays, strings.Join([]string{fmt.Sprint(ref), day(from), day(to), fmt.Sprint(units), guest}, " "))
				for n := from; n < to; n++ {
					h.nights[n].sold += units
				}
			}
		}
	}
	for version := 1; version <= 8; version++ {
		from, to := span()
		field, n := rng.IntN(3), rng.IntN(5)
		values := update(room, version, from, to, []body{{"units": n}, {"price": 100 * n}, {"closed": n == 0, "price": n}}[field])
		h.messages = append(h.messages, func() apitest.Reply { return send(p, values) })
		for i := from; i < to; i++ {
			switch night := &h.nights[i]; field {
			case 0:
				night.units = n
			case 1:
				night.price = 100 * n
			default:
				night.closed, night.price = n == 0, n
			}
		}
	}
	return h
}

func TestAnyOrderAndAnyDuplicationEndAtTheNewestVersion(t *testing.T) {
	d := apitest.Start(t)
	for seed := range uint64(20) {
		rng, property := rand.New(rand.NewPCG(seed, 0)), d.Property()
		room := d.Room(property, body{"units": 3})
		h := randomHistory(rng, d.Partner(property, nil), room)
		deliveries := slices.Concat(h.messages, h.messages[rng.IntN(len(h.messages)):])
		rng.Shuffle(len(deliveries), func(i, j int) { deliveries[i], deliveries[j] = deliveries[j], deliveries[i] })
		var wg sync.WaitGroup
		for share := range slices.Chunk(deliveries, len(deliveries)/4+1) {
			wg.Go(func() {
				for _, deliver := range share {
					if reply := deliver(); reply.Status != 200 {
						t.Errorf("seed %d: %s", seed, reply.Raw)
					}
				}
			})
		}
		wg.Wait()

		var stays, overfull, inCases []string
		for _, s := range d.Get("/v1/stays?property=" + property).List("items") {
			stays = append(stays, strings.Join([]string{s.Str("code"), s.Str("check_in"), s.Str("check_out"), s.Str("units"), s.Str("guest.name")}, " "))
		}
		if slices.Sort(stays); !slices.Equal(stays, h.stays) {
			t.Fatalf("seed %d: the stays are %q, want %q", seed, stays, h.stays)
		}
		for i, got := range d.Get("/v1/rooms/" + room + "/nights?from=" + day(0) + "&to=" + day(12)).Items(12) {
			want, available := h.nights[i], 0
			if !want.closed {
				available = max(0, want.units-want.sold)
			}
			if got.Is("units", want.units).Is("price", want.price).Is("available", available); want.sold > want.units {
				overfull = append(overfull, day(i))
			}
		}
		for _, c := range d.Get("/v1/rescues?property=" + property).List("items") {
			// Some orders pass through a clash, whose case stays open if the guest may be on the road.
			if c.Str("clash_ended") == "true" && c.List("nights")[0].Text() <= day(1) {
				continue
			}
			for _, n := range c.List("nights") {
				inCases = append(inCases, n.Text())
			}
		}
		if slices.Sort(inCases); !slices.Equal(inCases, overfull) || t.Failed() {
			t.Fatalf("seed %d: cases cover %v, want %v", seed, inCases, overfull)
		}
	}
}
