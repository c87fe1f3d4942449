package web_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

func timelineFile(t *testing.T, d doubleBooking, b *webtest.Browser) string {
	t.Helper()
	res, err := b.Client.Get(d.Base + b.Open(d.path).Find(`a:contains("Download the timeline")`).AttrOr("href", ""))
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	file, _ := io.ReadAll(res.Body)
	if !strings.HasPrefix(res.Header.Get("Content-Disposition"), "attachment; filename=timeline-") {
		t.Fatalf("%d, %v: %s", res.StatusCode, res.Header, file)
	}
	return string(file)
}

func TestATimelinePrintsAndDownloadsWhole(t *testing.T) {
	d := soldTwice(t)
	id := strings.TrimPrefix(d.path, "/rescues/")
	for i := range 10 {
		d.Wait(time.Minute)
		d.OK("POST /v1"+d.path+"/notes", body{"note": fmt.Sprint("Call ", i)})
	}
	d.OK("POST /v1"+d.path+"/notes", body{"note": "<b>Rang</b>\n\n1 Mar 2027, 12:00:00 IST\n    Airbnb read our calendar."})
	whole := []string{"Deodar House", id, "Attic", "Asia/Kolkata (UTC+05:30)", "13:00:00 IST", "Guest: Meera.", "Code: HMAAAA1111.", "Call 0", "Call 9", "<b>Rang</b>"}

	page := d.host.Open(d.path).Follow("See all and print").Want(whole...)
	if page.Find("#record details, #record b").Length() > 0 {
		t.Error("something is folded away, or a note has become markup")
	}
	file := timelineFile(t, d, d.host)
	for _, want := range append(whole, "\n    > 1 Mar 2027, 12:00:00 IST\n", "End of the timeline: 15 lines.") {
		if !strings.Contains(file, want) {
			t.Errorf("the file lacks %q:\n%s", want, file)
		}
	}
	if hindi := string(d.Get("/v1" + d.path + "/timeline.txt?language=hi").Raw); !strings.Contains(hindi, "मामला खुला।") || strings.Contains(hindi, "⟦") {
		t.Errorf("in Hindi it is\n%s", hindi)
	}
	d.neighbour.Open(d.path + "/timeline").WantStatus(404)
	d.neighbour.Open(d.path + "/timeline.txt").WantStatus(404)
}

func TestAHostsCopyOfATimelineHasNoInternalNote(t *testing.T) {
	d := soldTwice(t)
	var id master.CaseID
	_ = id.UnmarshalText([]byte(d.Cases(1)[0].ID()))
	_, err := d.App.WorkCase(t.Context(), account.Admin, id, func(ctx context.Context, _ pgx.Tx, w *rescue.Work) error {
		return w.InternalNote(ctx, "The host is slow to answer")
	})
	if err != nil {
		t.Fatal(err)
	}
	d.support.Open(d.path+"/timeline").Want("slow to answer", "Internal")
	d.host.Open(d.path+"/timeline").WantNot("slow to answer", "Internal")
	if file := timelineFile(t, d, d.host); strings.Contains(file, "slow") {
		t.Errorf("her file is\n%s", file)
	}
}

func TestAGuestWhoHasLeftACaseOfThreeKeepsTheirName(t *testing.T) {
	d := soldTwice(t)
	d.Connect(d.room, "vrbo", apitest.Reserved(4, 5, "HMBBBB2222"))
	offer := d.Create("/v1"+d.path+"/offers", body{"room": d.spare, "stay": d.Cases(1)[0].Str("stays.0")})
	d.OK("POST /v1/offers/"+offer.ID()+"/accept", nil)
	d.support.Open(d.path).Want("Moved Meera").WantNot("nother guest")
}

func TestATimelineSaysWhoseAnswerWasRecordedAndWhoHadPaid(t *testing.T) {
	d := soldTwice(t)
	b := d.support.Open(d.path)
	for _, answer := range [][2]string{
		{"Drop this offer", "Dropped the offer of Loft"},
		{"The guest said no", "Recorded that the guest refused Loft"},
		{"Its host said no", "Recorded that the host of Loft, Oak <i>View</i> refused"},
	} {
		b.Press("Offer Loft").WantNot(answer[1]).Press(answer[0]).Want(answer[1])
	}
	offer := d.Create("/v1"+d.path+"/offers", body{"room": d.spare, "host_agreed": true})
	d.OK("POST /v1/offers/"+offer.ID()+"/accept", nil)
	b.Open(d.path+"/timeline").Want("Recorded that the guest agreed to Loft").WantNot("Declined", "Accepted")
	b.Open(d.path).Press("Record the cost", "amount", "400", "paid_by", "guest").Want("Transport: ₹400, already paid by the guest")
	b.Press("हिन्दी").Want("मेहमान ने पहले ही चुका दिया था").WantNot("⟦")
}

func TestATimelineDoesNotCallSomebodyWhoWasRemovedOffDuty(t *testing.T) {
	d := soldTwice(t)
	night, id := d.colleague(t, "Nandini")
	night.Open(d.path).Press("Take this case").Press("Record how it ended", "outcome", "refunded")
	d.OK("DELETE /v1/people/"+id, nil)
	d.OK("POST /v1"+d.path+"/undo", nil)
	d.Wait(2 * time.Minute)
	d.RunJobs()
	d.support.Open(d.path).Want("since Nandini no longer works on cases").WantNot("is off duty")
}
