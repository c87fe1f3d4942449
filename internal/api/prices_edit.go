package api

import (
	"context"

	"nightbook/internal/account"
	"nightbook/master"
	"nightbook/master/terms"
)

type pricedRoom struct {
	Room  string       `json:"room"`
	Price *terms.Money `json:"price,omitempty" doc:"In place of the price for all the rooms."`
}

type pricesChange struct {
	NightsChange

	Rooms         []pricedRoom  `json:"rooms" minItems:"1" maxItems:"500"`
	CopyLastYear  bool          `json:"copy_last_year,omitempty" doc:"Give each night the price of the same weekday, 52 weeks before."`
	ChangeAmount  terms.Money   `json:"change_amount,omitempty" doc:"Added to each night's price, or to the copied one. It may be negative."`
	ChangePercent terms.Percent `json:"change_percent,omitempty" doc:"Likewise. A price in whole units of the currency is rounded to a whole unit."`
}

type roomEditedJSON struct {
	Room     string      `json:"room"`
	Nights   int         `json:"nights" doc:"How many were set."`
	Unpriced []rangeJSON `json:"unpriced,omitempty" doc:"The nights that keep their price, since none was known to copy or to change."`
}

func (s *server) editPrices(ctx context.Context, who account.Token, in *withBody[master.Property, pricesChange]) (list[roomEditedJSON], error) {
	b := in.Body
	edit := master.RoomsEdit{
		NightsEdit: b.edit(), RoomPrices: map[master.RoomID]terms.Money{}, CopyLastYear: b.CopyLastYear,
		Adjust: terms.Adjustment{Amount: b.ChangeAmount, Percent: b.ChangePercent},
	}
	for _, r := range b.Rooms {
		id := idOf[master.Room](r.Room)
		edit.Rooms = append(edit.Rooms, id)
		if r.Price != nil {
			edit.RoomPrices[id] = *r.Price
		}
	}
	edited, err := s.app.EditRooms(ctx, who, in.id(), edit)
	return list[roomEditedJSON]{Items: each(edited, func(r master.RoomEdited) roomEditedJSON {
		return roomEditedJSON{r.Room.ID.String(), r.Nights.Len(), rangesOf(r.Unpriced)}
	})}, err
}
