package web

import (
	"slices"
	"strconv"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/refusal"
	"nightbook/reconcile/rescue"
)

type caseOption struct {
	rescue.Option

	Case   *caseView
	Number string
	KM     string
	// Barred says that its host must agree, and that the reader cannot speak for them.
	Barred bool
	Best   bool
}

// Dearer reports whether the room costs more than the guest's own.
func (o caseOption) Dearer() bool { return o.Difference != nil && *o.Difference > 0 }

func (c *caseView) addOptions(v *visit) error {
	if c.Mover == nil || !c.Rehousing {
		return nil
	}
	_, options, err := v.server.app.Options(v.ctx, v.who, c.Case.ID, c.Mover.ID, rescue.BestValue)
	if err != nil {
		return err
	}
	for i, o := range options {
		shown := caseOption{Option: o, Case: c, Number: dialable(o.Phone, v.Zone), Best: o.Recommended && c.Step == "offer"}
		if o.DistanceKM != nil {
			shown.KM = strconv.FormatFloat(max(*o.DistanceKM, 0.1), 'f', 1, 64)
		}
		if o.AskHost() && v.who.Role == account.Host {
			_, err := v.server.app.Property(v.ctx, v.who, o.Room.Property)
			shown.Barred = refusal.CodeOf(err) == refusal.NotFound
			if err != nil && !shown.Barred {
				return err
			}
		}
		if i < optionsUnfolded {
			c.Options = append(c.Options, shown)
		} else {
			c.MoreOptions = append(c.MoreOptions, shown)
		}
		if !o.SameHouse {
			c.Rooms = append(c.Rooms, choice{Value: o.Room.ID.String(), Label: o.Room.Name + ", " + o.PropertyName})
		}
	}
	return c.addOtherRooms(v)
}

// addOtherRooms lists the house's own rooms; or, in place of all others, those of
// the properties that the reader has searched for.
func (c *caseView) addOtherRooms(v *visit) error {
	properties := []master.Property{c.Property}
	c.Sought = v.r.URL.Query().Get("elsewhere")
	if c.Sought != "" {
		found, err := v.server.app.FindProperties(v.ctx, v.who, c.Sought, master.Page[master.Property]{Limit: propertiesOffered})
		if err != nil {
			return err
		}
		c.Rooms, properties = nil, slices.DeleteFunc(found, func(p master.Property) bool { return !p.TakesRescues && p.ID != c.Property.ID })
	}
	for _, p := range properties {
		rooms, err := v.rooms(p.ID)
		if err != nil {
			return err
		}
		for _, room := range rooms {
			if room.ID != c.Mover.Room {
				c.Rooms = append(c.Rooms, choice{Value: room.ID.String(), Label: room.Name + ", " + p.Name})
			}
		}
	}
	return nil
}
