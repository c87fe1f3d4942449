package web

import (
	"nightbook/internal/app"
	"nightbook/master"
)

// guest reads the fields of the template "guest-fields".
func (v *visit) guest() master.Guest {
	return master.Guest{Name: v.text("guest.name"), Phone: v.text("guest.phone"), Party: v.number("guest.party"), Email: v.text("guest.email")}
}

func (v *visit) stayDetails() master.StayDetails {
	return master.StayDetails{Guest: v.guest(), Note: v.text("note")}
}

func (s *server) describeStay(v *visit, stay master.Stay) (app.Claimed, error) {
	typed := v.stayDetails()
	return s.updateStay(v, stay, func(e *app.StayEdit) {
		setIfEdited(v, "guest.name", &e.Guest.Name, typed.Guest.Name)
		setIfEdited(v, "guest.phone", &e.Guest.Phone, typed.Guest.Phone)
		setIfEdited(v, "guest.party", &e.Guest.Party, typed.Guest.Party)
		setIfEdited(v, "guest.email", &e.Guest.Email, typed.Guest.Email)
		setIfEdited(v, "note", &e.Note, typed.Note)
	})
}
