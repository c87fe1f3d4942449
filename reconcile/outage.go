package reconcile

import "nightbook/master/night"

// outage follows a feed that has emptied. Reading it before serving proves
// nothing if that turns out to be a fault, and only its return can show that.
type outage struct {
	Lost  night.Set `json:"lost,omitzero"`  // What it showed before, and had no cause to drop.
	Given night.Set `json:"given,omitzero"` // What the site has newly been given since.
}

// followOutage returns the nights that were given during an outage which this
// poll ends, if the feed was at fault. The site may have sold them unseen.
func (d *decision) followOutage(r reading) night.Set {
	o := &d.Echo.Outage
	if r.Feed.Events == 0 {
		o.Lost = d.heldNights(anyStay).Union(o.Lost.Union(d.Echo.Nights).Intersect(d.Echo.given()))
		if o.Lost.Empty() {
			*o = outage{}
		}
		return night.Set{}
	}
	dropped := o.Lost.Before(d.today).Minus(r.shown) // As a site may at midnight.
	expected, given := o.Lost.Minus(o.Given).Minus(dropped), o.Given
	*o = outage{}
	if 2*expected.Intersect(r.shown).Len() > expected.Len() {
		return given
	}
	return night.Set{}
}
