package chromium

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

func TestADownloadIsImportedOnAPhone(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	attic := d.Room(property, apitest.Body{"name": "Attic"})
	d.Room(property, apitest.Body{"name": "Garden"})
	file := filepath.Join(t.TempDir(), "reservations_from_2027-03-01_to_2028-03-01_all_listings.csv")
	err := os.WriteFile(file, []byte(`Confirmation code,Status,Guest name,Start date,# of nights,Listing,Booked,Earnings
HMQ1,Awaiting payment,Lata,03/04/2027,2,"Sunlit attic with a view of the snows, ten minutes from the Mall Road",,₹7760
HMQ2,Snoozed,Om,05/04/2027,1,Garden,,
HMQ3,Canceled by guest,Ira,06/04/2027,1,Garden,,`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	const fits = `document.documentElement.scrollWidth <= 390`
	p := newPhone(t)
	p.signIn(d.Base, webtest.Session(t, d, account.Host, property))
	p.open(d.Base + "/import")
	p.tap("Where to find them")
	p.see("In the extranet")
	p.tap("Or use your own")
	p.await(fits)
	p.do(chromedp.SetUploadFiles("#downloads-file", []string{file}))
	p.tap("Check the files")

	p.tap("The day comes first")
	p.tap("The guest is coming")
	p.tap("Attic")
	p.await(fits)
	p.tap("Check the files")
	p.see("3 rows: 2 new, 1 passed over")
	p.await(fits)
	p.await(`document.querySelector("main .primary").focus() ?? true`)
	p.press("\r")
	p.see("Import finished")
	d.WantFree(attic, 32, "1001")
}
