package rescue

import (
	"context"

	"nightbook/master"
	"nightbook/master/night"
)

// describeWalk says what became of a walk's guest, for the apps and partners that are told.
func (w *Work) describeWalk(k walk) master.Walk {
	if k.refund {
		return master.Walk{Outcome: Refunded, Refund: k.amount}
	}
	if o, err := w.offer(k.offer); err == nil {
		return o.asWalk()
	}
	return master.Walk{Outcome: Outside, Place: k.place}
}

func (o Offer) asWalk() master.Walk {
	return master.Walk{Outcome: Rehoused, Place: o.Place(), Property: o.Host, Room: o.Room, Stay: o.Hold}
}

// followSecondWalk tells of a guest whose new bed has been walked in its turn, or who is back in it.
func (w *Work) followSecondWalk(ctx context.Context, o Offer, was, now Bed) error {
	if now != BedMoved && was != BedMoved {
		return nil
	}
	how, nights := o.asWalk(), night.SetOf(o.Dates)
	if now == BedMoved {
		err := w.tx.QueryRow(ctx, `
			SELECT k.nights, k.place, bed.property_id, bed.room_id, bed.id
			FROM walks k LEFT JOIN offers o ON o.id = k.offer_id LEFT JOIN stays bed ON bed.id = o.hold_id
			WHERE k.stay_id = $1 AND NOT k.refund AND NOT k.undone ORDER BY k.id DESC LIMIT 1`, o.Hold).
			Scan(&nights, &how.Place, &how.Property, &how.Room, &how.Stay)
		if err != nil {
			return err
		}
		if how.Stay.IsZero() {
			how.Outcome = Outside
		}
	}
	return w.home.RedirectWalk(ctx, o.Stay, nights, how)
}
