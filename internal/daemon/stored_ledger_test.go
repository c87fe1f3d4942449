package daemon_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// The backup and its statement were written at schema 37, with Asha bearing 60% of costs. She moved one guest to Bhim's Loft,
// and support corrected that cost, and added a taxi and a penalty. Support moved a second there, undid that, and found
// them a hotel. A third was refunded, which was then split like a cost.
func TestALedgerFromSchema37KeepsItsTotals(t *testing.T) {
	d := restored(t, apitest.Start(t, fixedKey), "testdata/ledger-37.zip")
	d.OK("POST /v1/restore/resume", body{"force": true})
	d.RunJobs()

	lines := d.Get("/v1/settlements").Items(18)
	first := lines[slices.IndexFunc(lines, func(l apitest.Value) bool {
		return l.Str("entered_by") == "host (Asha)" && l.Str("payer") != "platform"
	})]
	first.Is("payee_name", "Bhim").Is("guest_name", "Meera").Is("nights.0.from", apitest.Day(10))
	got, want := string(d.Get("/v1/accounts/"+first.Str("payer")+"/statement").Raw), string(must(os.ReadFile("testdata/ledger-37.csv")))
	if got != want {
		t.Errorf("the statement is\n%s\nand was\n%s", got, want)
	}

	names := strings.NewReplacer(first.Str("payer"), "Asha", first.Str("payee"), "Bhim")
	wantDebts := func(query string, want ...string) {
		t.Helper()
		var got []string
		for _, debt := range d.Get("/v1/settlements/debts" + query).List("items") {
			got = append(got, names.Replace(fmt.Sprintf("%s>%s %s", debt.Str("payer"), debt.Str("payee"), debt.Str("amount"))))
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("the debts are %q, want %q", got, want)
		}
	}
	wantDebts("", "Asha>Bhim 780", "Asha>guest 1800", "Asha>outside 420", "Asha>outside 420", "Asha>outside 540",
		"platform>Bhim 520", "platform>guest 1200", "platform>outside 280", "platform>outside 281", "platform>outside 360")

	bhim := d.As(d.Create("/v1/accounts/"+first.Str("payee")+"/tokens", body{"role": "host"}).Str("token"))
	if his := bhim.Get("/v1/settlements").Has("items", "support (Chand)").Has("items", "Loft").Text(); strings.Contains(his, "host (Asha)") {
		t.Errorf("the receiving host is shown %s", his)
	}

	statement := webtest.SignIn(t, d, account.Support).Open("/settlements").Want("Earlier moves", "Meera", "₹45")
	earlier := func(reader string) []rescue.EarlierMove {
		return must(rescue.EarlierMoves(t.Context(), d.Pool, rescue.Books{Reader: master.AccountID(uuid.MustParse(reader))}, 0))
	}
	if his := earlier(first.Str("payee")); len(his) != 1 || !his[0].Received || his[0].Room != "Loft" || his[0].Price != 4500 {
		t.Errorf("the receiving host's earlier moves are %+v", his)
	}
	if others := earlier(first.Str("case")); len(others) != 0 {
		t.Errorf("another host's earlier moves are %+v", others)
	}

	path := "/v1/rescues/" + first.Str("case")
	d.OK("POST "+path+"/worth", body{"move": d.Get(path).Str("moves.0.id"), "worth": 3200})
	wantDebts("?account="+first.Str("payee"), "Asha>Bhim 3980", "platform>Bhim 520")
	statement.Open("/settlements").WantNot("Earlier moves")
	d.OK("POST "+path+"/undo", nil)
	wantDebts("?account=" + first.Str("payee"))
}
