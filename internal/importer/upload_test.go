package importer

import (
	"encoding/json"
	"testing"
)

func TestAnEarlierReleasesQuestionAboutDatesCanStillBeAnswered(t *testing.T) {
	var stored storedUpload
	err := json.Unmarshal([]byte(`{"Doubt":{"File":"1.csv","Row":2,"Cell":"03/04/2027","DayFirst":"2027-04-03","MonthFirst":"2027-03-04"}}`), &stored)
	if err != nil {
		t.Fatal(err)
	}
	q := stored.current().Questions.List[0]
	p := planWith(t, Options{Answers: Answers{q.Key(): q.Choices[1].Value}}, "Room,Check-in,Nights\nA,03/04/2027,1")
	if got := p.Properties[0].Bookings[0].Dates; asked(p) != "" || got != q.Choices[1].Dates || got.From.String() != "2027-03-04" {
		t.Error(got, asked(p))
	}
}
