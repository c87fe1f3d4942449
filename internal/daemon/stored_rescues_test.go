package daemon_test

import (
	"strings"
	"testing"

	"nightbook/internal/testkit/apitest"
)

// The backup was written at schema 13. An app's guests, on days 10, 20, 30 and 40, were each
// offered Bhim's Loft by Asha, twice: he declined, and then they accepted. The app cancelled
// the first, Asha cancelled the second, corrected the third's phone, and undid the fourth.
// On that case she recorded a taxi for 300, and support one for 800.
func TestRescuesFromSchema13AreFollowedAndNameNoOtherHost(t *testing.T) {
	d := restored(t, apitest.Start(t, fixedKey), "testdata/rescues-13.zip")
	d.OK("POST /v1/restore/resume", body{"force": true})
	d.RunJobs()

	offers := d.Get("/v1/offers").Items(8)
	loft := offers[0].Str("room")
	for day, free := range map[int]string{10: "1", 20: "0", 30: "0", 40: "1"} {
		d.WantFree(loft, day, free)
	}
	d.Get("/v1/stays/"+offers[5].Str("booking")).Has("guest.phone", "22222")

	oak := d.Get("/v1/rooms/" + loft).Str("property")
	theirs := d.Get("/v1/properties/"+oak+"/history").Has("items", "Bhim").Text() + d.Get("/v1/stays?state=cancelled&property=" + oak).Items(2)[1].Text()
	if strings.Contains(theirs, "Asha") || strings.Contains(theirs, "Kiran") {
		t.Errorf("the receiving host is shown %s", theirs)
	}
	path := "/v1/rescues/" + d.Cases(1)[0].ID()
	dossier := d.Get(path).Has("trail", "Asha")
	if strings.Contains(dossier.Text(), "Bhim") {
		t.Errorf("the first host is shown %s", dossier.Text())
	}

	account := d.Get("/v1/properties/" + dossier.Str("property")).Str("account")
	host := d.As(d.Create("/v1/accounts/"+account+"/tokens", body{"role": "host"}).Str("token"))
	host.Do("POST "+path+"/ledger", body{"kind": "transport", "amount": -800}).Want(403)
	host.OK("POST "+path+"/ledger", body{"kind": "transport", "amount": -300})
}

// The backup was written at schema 13. Direct guests on days 10 and 20 were moved to another
// room of the house. The host then cancelled the first one's new stay, and re-dated the second's old one.
func TestAnUpgradeCancelsNothingThatAHostOnlyTidied(t *testing.T) {
	d := restored(t, apitest.Start(t, fixedKey), "testdata/tidied-13.zip")
	d.Get("/v1/offers").Items(2)[0].Is("bed", "cancelled") // Before its case has looked, as it never does once the nights are over.
	d.OK("POST /v1/restore/resume", body{"force": true})
	d.RunJobs()

	d.Get("/v1/stays?state=cancelled").Items(1)
	d.Cases(1)[0].Is("nights.0", apitest.Day(10))
	d.WantFree(d.Get("/v1/offers").Items(2)[1].Str("room"), 20, "00")
}
