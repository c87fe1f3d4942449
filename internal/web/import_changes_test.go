package web_test

import (
	"fmt"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func TestImportAppliesOnlyTheChangesThatItShowedAndAreTicked(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room := d.Room(property, apitest.Body{"name": "Attic"})
	b := webtest.SignIn(t, d, account.Host, property).Open("/import")
	check := func(nights int) {
		file := "Book number,Status,Check-in,Check-out,Guest name(s),Unit type"
		for i, name := range []string{"<b>Tara", "Omar", "Lila"} {
			file += fmt.Sprintf("\n710000000%d,ok,%s,%s,%s,Attic", i, apitest.Day(10+3*i), apitest.Day(10+3*i+nights), name)
		}
		path, _ := upload(t, b, file)
		b.Open(path)
	}
	check(1)
	b.Press("Import").Want("3 added")

	check(2)
	b.Want("3 to update", "<b>Tara, Booking.com 7100000000: now Attic")
	d.WantFree(room, 10, "011011011")
	boxes := b.Find(`input[name="change"][checked]`)
	d.OK("PATCH /v1/stays/"+d.Get("/v1/stays?q=Omar").Items(1)[0].ID(), apitest.Dates(13, 16))
	b.Press("Import", "change", boxes.Eq(0).AttrOr("value", ""), "change", boxes.Eq(1).AttrOr("value", "")).Want("1 updated", "2 with a change that was not applied")
	d.WantFree(room, 10, "001000011")

	check(2)
	b.Press("Import").Want("2 updated")
	d.WantFree(room, 10, "001001001")
}
