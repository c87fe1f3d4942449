package importer_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/importer"
	"nightbook/internal/testkit/apitest"
)

func TestAccountsImportedSideBySideGiveTheSameReport(t *testing.T) {
	d := apitest.Start(t)
	files := sheets(`Account,Property,Room,Price,Airbnb link
Asha,Deodar,Attic,4200,https://airbnb.invalid/1.ics
Bina,Oak,Attic,,https://airbnb.invalid/2.ics
Chetan,Pine,Attic,3000,https://airbnb.invalid/3.ics
chetan,Fir,Attic,3000,
Dev,Elm,Attic,3000,
Esha,Ash,Attic,3000,
Farid,Yew,Attic,3000,
`, `Account,Property,Room,Check-in,Check-out,Guest
Asha,Deodar,Attic,@3,@5,Meera
Asha,Deodar,Attic,@-9,@-7,Kabir
Chetan,Pine,Cellar,@3,@5,Tara
`)
	report := func(atOnce int, dryRun bool) (r importer.Report, doneAfterEachStep []int) {
		im, err := d.App.PlanImport(t.Context(), account.Admin, files, importer.Options{}, dryRun)
		if err != nil {
			t.Fatal(err)
		}
		im.AtOnce = atOnce
		err = d.App.Import(t.Context(), account.Admin, im, func() bool {
			doneAfterEachStep = append(doneAfterEachStep, im.Report.Done)
			return true
		})
		if err != nil {
			t.Fatal(err)
		}
		checkEveryRowIsCounted(t, im.Report)
		return im.Report, doneAfterEachStep
	}
	alone, _ := report(1, true)
	together, _ := report(4, true)
	first, _ := json.Marshal(alone)
	if second, _ := json.Marshal(together); !slices.Equal(first, second) || len(alone.Problems) != 2 {
		t.Errorf("%s\n%s", first, second)
	}
	imported, steps := report(4, false)
	if imported.Tallies != alone.Tallies || fmt.Sprint(steps) != "[3 7]" { // Chetan's second house waits for his first.
		t.Error(imported.Tallies, steps)
	}
}
