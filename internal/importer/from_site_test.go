package importer_test

import (
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/internal/testkit/apitest"
	"nightbook/master"
)

func TestAfterAnExportDownloadsStillReplaceOnlyTheirOwn(t *testing.T) {
	h := newInn(t)
	h.Connect(h.attic, "booking", apitest.Closed(10, 15))
	h.download(bookingFile, tara, omar)
	h.OK("PATCH "+h.path(1), apitest.Body{"total": 650000, "guest": apitest.Body{"party": 2}})
	archive, _ := exported(t, h.Daemon, must(h.App.Accounts(t.Context(), account.Admin, master.Page[master.Account]{}))[0].ID)

	t.Run("elsewhere", func(t *testing.T) {
		h := inn{Daemon: apitest.Start(t), t: t}
		run(t, h.Daemon, account.Admin, false, true, []importer.File{{Name: "export.zip", Data: archive}})
		h.OK("POST /v1/connections/"+h.Get("/v1/connections").Items(1)[0].ID()+"/sync", nil)
		r := h.download(bookingFile, "7100000001,ok,@10,@13,Tara Bisht,Attic,9600 INR,1440 INR,3", "7100000002,ok,@13,@15,Omar Khan,Attic,7000 INR,1050 INR,3")
		h.wantTold(r, importer.Tally{Updated: 2}, "total from ₹9,000 to ₹9,600", "commission from ₹900 to ₹1,050", "somebody entered")
		h.Get(h.path(0)).Is("commission", 144000).Is("guest.party", 3)
		h.Get(h.path(1)).Is("total", 650000).Is("guest.party", 2)
	})
}
