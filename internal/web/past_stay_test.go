package web_test

import (
	"testing"
	"time"
)

func TestAPastStayThatIsSaidToBeUnpaidIsOwedBeforeAnyPayment(t *testing.T) {
	h := newHome(t)
	h.Wait(10 * 24 * time.Hour)
	form := "/properties/" + h.property + "/past-stay"
	b := h.host.Open(form).Press("Enter this stay", "check_in", day(1), "check_out", day(2), "total", "3,300", "method", "unpaid").Want("₹3,300 to pay")
	b.Open(form).Press("Enter this stay", "check_in", day(2), "check_out", day(3), "total", "1,100", "site", "booking", "method", "unpaid").Want("₹1,100 to pay")
	b.Open(form).Press("Enter this stay", "check_in", day(4), "check_out", day(5), "total", "5,000", "site", "airbnb").WantNot("to pay")
	b.Open(form).Press("Enter this stay", "check_in", day(3), "check_out", day(4), "total", "900", "method", "cash").WantNot("to pay")
	h.Get("/v1/properties/"+h.property+"/report?from="+day(0)+"&to="+day(10)).Is("owed", 440000)
}
