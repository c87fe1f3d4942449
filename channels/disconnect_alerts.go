package channels

import (
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// The alerts that a connection leaves behind. They name its site and not its id, so that they outlive it.
const (
	AlertLeftUnread  master.AlertKind = "left_unread"
	AlertLeftUnheard master.AlertKind = "left_unheard"
)

// LeftUnreadAlert says why the connection's site could not be read one last time.
func (c Connection) LeftUnreadAlert(cause refusal.Message) master.Alert {
	return master.Alert{
		Property: c.Property, Kind: AlertLeftUnread, Room: c.Room, Seller: master.Seller{Site: c.Site}, Subject: c.ID.String(), Detail: cause,
	}
}

// LeftUnheardAlert names the closed nights of a room that the connection's site was never told of.
func (c Connection) LeftUnheardAlert(room master.RoomID, nights night.Set) master.Alert {
	return master.Alert{
		Property: c.Property, Kind: AlertLeftUnheard, Room: room, Seller: master.Seller{Site: c.Site},
		Subject: c.ID.String() + "/" + room.String(), Nights: nights,
	}
}
