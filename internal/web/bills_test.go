package web_test

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

// csvAt returns the file that the host downloads from a path.
func (h home) csvAt(t *testing.T, path string) string {
	t.Helper()
	res, err := h.host.Client.Get(h.Base + path)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	text, _ := io.ReadAll(res.Body)
	return string(text)
}

func TestAConfirmationIsShownInTheChosenLanguageAndStaysTextInItsLinks(t *testing.T) {
	h := newHome(t)
	h.OK("PATCH /v1/properties/"+h.property, body{"phone": "0135 000000", "cancellation": []body{{"within_days": 7, "fee_percent": 50}}})
	guest := body{"name": "A+B &bcc=x@example.com <i>", "phone": "90000 11111", "email": "a&b?cc=c@example.com", "party": 2}
	stay := h.Create("/v1/bookings", apitest.Dates(10, 12, body{"room": h.room, "guest": guest})).ID()
	h.Create("/v1/stays/"+stay+"/payments", body{"amount": 200000, "method": "upi"})
	b := h.host.Open("/stays/"+stay).Follow("Send a confirmation").Want("Deodar House is confirmed", "Room: Attic", "Check-in: Thu 11 Mar 2027",
		"Guests: 2", "Total: ₹8,400", "Paid: ₹2,000", "Balance: ₹6,400", "Free to cancel until the end of Wed 3 Mar", "0135 000000")
	text := b.Open(b.URL.Path+"?in=hi").Want("बाकी: ₹6,400", "Send on WhatsApp").Find("textarea").Text()

	chat, _ := url.Parse(b.Find(`a[href^="https://wa.me/"]`).AttrOr("href", ""))
	if chat.Path != "/919000011111" || chat.Query().Get("text") != text || !strings.Contains(text, "A+B &bcc=x@example.com <i>") {
		t.Errorf("the chat is %s, for %s", chat, text)
	}
	mail, _ := url.Parse(b.Find(`a[href^="mailto:"]`).AttrOr("href", ""))
	if mail.Opaque != "a%26b%3Fcc%3Dc@example.com" || len(mail.Query()) != 2 || mail.Query().Get("body") != strings.ReplaceAll(text, "\n", "\r\n") {
		t.Errorf("the mail is %s", mail)
	}
	h.Cancel(stay)
	b.Open(b.URL.Path).Want("Only a confirmed booking")
}

func TestABillIsSeenIssuedAndCorrected(t *testing.T) {
	h := newHome(t)
	property := "/properties/" + h.property
	h.OK("PATCH /v1"+property, body{"taxes": []body{{"name": "GST", "percent": 5}}, "stay_discounts": []body{{"nights": 3, "percent": 10}}})
	stay := "/stays/" + h.bookGuest(h.room, "=Meera", 1, 3)
	b := h.host.Open(stay).Follow("Bill").Want("Draft", "GST 5% on ₹8,400", "only a host with a GSTIN").Follow("Your name, address and GSTIN")
	b.Press("Save", "legal_name", "Asha Rawat", "address", "Landour", "gstin", "05ABCPR1234K1ZA").Want("typing mistake").WantField("address", "Landour")
	b.Press("Save", "gstin", "05ABCPR1234K1ZT").Want("Saved")

	b.Open(stay+"/bill").Press("Issue this bill", "buyer.gstin", "27AAPFU0939F1ZV").Want("needed with a GSTIN")
	b.Press("Issue this bill", "buyer.address", "Pune").Want("Tax invoice", "T/26-27/0001", "1 Mar 2027", "Asha Rawat", "Landour", "05ABCPR1234K1ZT",
		"27AAPFU0939F1ZV", "SAC 996311", "Taxable value", "CGST 2.5% on ₹8,400", "SGST 2.5%", "₹8,820", "reverse charge: No", "Authorised signatory")
	first := b.URL.Path
	h.Create("/v1"+stay+"/payments", body{"amount": 82000, "method": "cash"})
	b.Open(first).Want("Paid since", "₹8,000").Open(stay + "/bill").WantNot("Draft")

	h.OK("PATCH /v1"+stay, body{"check_out": day(4)})
	b.Open(first).Want("has changed since").Follow("Correct it").Want("10% off for a longer stay").Press("Issue a corrected bill").Want("T/26-27/0002", "Replaces T/26-27/0001", "Pune")
	b.Press("हिन्दी").Open(first).Want("इसकी जगह T/26-27/0002", "₹8,820").Open(property+"/bills").Want("T/26-27/0001", "बदला गया")
	if csv := h.csvAt(t, property+"/bills.csv"); !strings.Contains(csv, "'=Meera,27AAPFU0939F1ZV,T/26-27/0002,INR,8400.00,0.00,8820.00,CGST,2.5,8400.00,210.00") {
		t.Error(csv)
	}

	stranger := webtest.SignIn(t, h.Daemon, account.Host, h.Host().Property())
	for _, path := range []string{first, stay + "/bill", stay + "/confirmation", property + "/bills", property + "/bills.csv", property + "/month", property + "/month.csv"} {
		stranger.Open(path).WantStatus(http.StatusNotFound)
	}
}

func TestTheMonthPageAddsUpAndListsWhatItLacks(t *testing.T) {
	h := newHome(t)
	property := "/properties/" + h.property
	meera := h.bookGuest(h.Room(h.property, body{"name": "=Loft", "price": 300000}), "Meera", 29, 33)
	h.Create("/v1/stays/"+meera+"/payments", body{"amount": 100000, "method": "upi"})
	h.Connect(h.room, "airbnb", apitest.Reserved(2, 5, "HMAAAAAAAA"))
	h.Connect(h.room, "booking", apitest.Closed(8, 10))
	b := h.host.Open(property+"/calendar").Follow("Month").Want("March 2027", "8.1%", "5 of 62 room nights", "₹6,000", "₹3,000", "₹11,000",
		"1 stay has no known amount", "2 nights may be guests or blocks", "Not known", "Airbnb guest")
	if bars := b.Find("svg.chart rect").Length(); bars != 5 {
		t.Errorf("the chart has %d bars", bars)
	}
	csv := h.csvAt(t, b.Find(`a[href*="month.csv"]`).AttrOr("href", ""))
	if !strings.Contains(csv, "room,'=Loft,2,2,2,31,6.5,INR,6000.00,3000.00,") || !strings.Contains(csv, "site,Airbnb,3,0,3,62,4.8,INR,,,") {
		t.Error(csv)
	}
	b.Open(property + "/month?month=2027-02").Want("No guest has a night").Open(property + "/month?month=0000-13").Want("March 2027")
	b.Press("हिन्दी").Open(property + "/month").Want("मार्च 2027")
}

func TestTheBookingFormOffersToEnterAPastStay(t *testing.T) {
	h := newHome(t)
	property := "/properties/" + h.property
	b := h.host.Open(property + "/book").WantNot("past stay")
	b.Press("Confirm", "check_in", day(-9), "check_out", day(-7), "guest.name", "Meera").Press("Enter it as a past stay").WantField("guest.name", "Meera")
	b.Press("Enter this stay", "site", "airbnb", "total", "5,000", "method", "site").Want("in your books", "Meera", "Entered as a past stay")
	b.Open(property+"/month?month=2027-02").Want("₹5,000", "Airbnb", "Guests owe you₹0").Follow("Enter a past stay")
	b.Press("Enter this stay", "check_in", day(-8), "check_out", day(-6)).Want("Attic had another guest on 21 Feb")
}
