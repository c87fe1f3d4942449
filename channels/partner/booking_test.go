package partner_test

import (
	"testing"

	"github.com/google/uuid"
)

func cancellation(version int) body { return body{"version": version, "status": "cancelled"} }

func TestOurIDOfAPartnersBookingStandsForItsReference(t *testing.T) {
	d, p, room := connected(t)
	p.Put("HS-1", 2, "confirmed", room, 2, 4).Want(200)
	id := d.Get("/v1/bookings").Items(1)[0].ID()

	p.OK("PUT "+p.Path+"/bookings/"+id, cancellation(1)).Is("result", "stale")
	p.Put(id, 3, "confirmed", room, 2, 5).Want(200).Is("result", "applied")
	d.Get("/v1/bookings").Items(1)[0].Is("check_out", day(5))
	p.OK("PUT "+p.Path+"/bookings/"+id, cancellation(5)).Is("result", "applied")
	d.WantFree(room, 2, "111")
	p.Put("HS-1", 4, "confirmed", room, 2, 4).Want(200).Is("result", "stale")
}

func TestAPartnerCannotNameABookingThatItDidNotSell(t *testing.T) {
	d, p, room := connected(t)
	direct := d.Book(room, 2, 4)
	p.Do("PUT "+p.Path+"/bookings/"+direct, cancellation(1)).Want(409).Is("errors.0.field", "ref").Has("detail", "did not sell")
	p.Put(direct, 1, "confirmed", room, 2, 4).Want(409)
	d.Get("/v1/bookings").Items(1)[0].Is("state", "confirmed")
	d.Cases(0)
}

func TestAPartnersOwnReferenceMayLookLikeOurID(t *testing.T) {
	d, p, room := connected(t)
	ref := uuid.NewString()
	p.Put(ref, 1, "confirmed", room, 2, 4).Want(200)
	d.WantFree(room, 2, "00")
	p.OK("PUT "+p.Path+"/bookings/"+ref, cancellation(2)).Is("result", "applied")
	d.WantFree(room, 2, "11")

	// The first release took any reference, our id of another booking included.
	direct := d.Book(room, 10, 11)
	p.Put("HS-2", 1, "confirmed", room, 6, 7).Want(200)
	if _, err := d.Pool.Exec(t.Context(), `UPDATE stays SET seller_ref = $1 WHERE seller_ref = 'HS-2'`, direct); err != nil {
		t.Fatal(err)
	}
	p.OK("PUT "+p.Path+"/bookings/"+direct, cancellation(2)).Is("result", "applied")
	d.WantFree(room, 6, "11110")
}
