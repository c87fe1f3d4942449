package web_test

import "testing"

func TestAnUploadsQuestionsAreOnOnePage(t *testing.T) {
	h := newHome(t)
	garden := h.Room(h.property, body{"name": "Garden"})
	h.host.Open("/import").Want("the file that you downloaded", "Booking.com: reservations", "In the extranet")
	const file = `Confirmation code,Status,Guest name,Start date,# of nights,Listing,Booked,Earnings
HMQ1,Confirmed,Lata,03/04/2027,2,<i>Snow</i> view,,₹7760
HMQ2,Snoozed,Om,05/04/2027,1,My sister's flat,,
HMQ3,Canceled by guest,Ira,06/04/2027,1,<i>Snow</i> view,,`
	const dates, status, snow, flat = "dates <b>sheet.csv", "status snoozed", "room airbnb:<i>snow</i> view", "room airbnb:my sister's flat"
	path, _ := upload(t, h.host, file)
	b := h.host.Open(path).Want("Which date is 03/04/2027", "What does “Snoozed” mean?", "Which room is “<i>Snow</i> view” on Airbnb?", "Not one of my rooms").
		Press("Check the files", dates, "day-first", snow, "Deodar House/Attic").Want("Before we go on").
		Press("Check the files", status, "coming", flat, "none").
		Want("3 rows: 1 new, 2 passed over", "Cancelled: row 4", "Not one of your rooms: row 3").
		Follow("Change a room").Press("Change and check again", snow, "Deodar House/Garden").Want("view Garden", "flat Not one of my rooms")
	h.Get("/v1/stays").Items(0)
	b.Press("Import").Want("Import finished")
	h.Get("/v1/stays").Items(1)[0].Is("room", garden).Is("source", "airbnb").Is("check_in", "2027-04-03")

	path, _ = upload(t, h.host, file)
	h.host.Open(path).Want("Which date is").WantNot("Which room")
}
