package phone_test

import (
	"slices"
	"strings"
	"testing"

	"nightbook/master/phone"
)

func TestNumbersAreFoundAsPeopleTypeThem(t *testing.T) {
	const first, second = "+919000011111", "+919000022222"
	for typed, want := range map[string]string{
		"90000 11111": first, "090000-11111": first, "91 90000 11111": first, "९०००० १११११": first, "+91 090000 11111": first,
		"90000–11111": first, "(+91) 90000.11111": first, "\u202a+91 90000\u00a011111\u202c": first, "Asha's: 9000011111 (after 6)": first,
		"90000 11111 / 90000 22222": first + " " + second, "90000 11111 90000 22222": first + " " + second,
		"+919000011111, +919000022222": first + " " + second, "9000011111 or 9000022222": first + " " + second,
		"9000011111-9000022222": first + " " + second, "+ 65 8123 4567": "+6581234567",
		"+44 (0)20 7946 0000": "+442079460000", "0044 20 7946 0000": "+442079460000", "263 0000": "2630000", "ask at shop 12": "",
	} {
		var got []string
		for _, n := range phone.Find(typed, "IN") {
			got = append(got, n.Dial)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q is dialled as %q, want %q", typed, got, want)
		}
	}
}

func TestACountryThatWasNotTypedIsMarkedAsAssumed(t *testing.T) {
	for _, c := range []struct {
		typed, zone string
		want        phone.Number
	}{
		{"07700 900123", "Asia/Kolkata", phone.Number{Dial: "+917700900123", Spaced: "+91 77009 00123", Country: "IN", Assumed: true}},
		{"+91 77009 00123", "Europe/London", phone.Number{Dial: "+917700900123", Spaced: "+91 77009 00123", Country: "IN"}},
		{"020 7946 0000", "Europe/London", phone.Number{Dial: "+442079460000", Spaced: "+44 20 7946 0000", Country: "GB", Assumed: true}},
		{"90000 11111", "UTC", phone.Number{Dial: "9000011111", Spaced: "9000011111"}},
	} {
		if got := phone.First(c.typed, phone.CountryAt(c.zone)); got != c.want {
			t.Errorf("%q in %s is %+v, want %+v", c.typed, c.zone, got, c.want)
		}
	}
}

func TestZonesHaveTheirCountries(t *testing.T) {
	for zone, want := range map[string]phone.Country{
		"Asia/Kolkata": "IN", "Asia/Calcutta": "IN", "Asia/Kathmandu": "NP", "Asia/Colombo": "LK", "Asia/Bangkok": "TH", "Asia/Ho_Chi_Minh": "VN",
		"Europe/Rome": "IT", "America/Chicago": "US", "Australia/Sydney": "AU", "Asia/Makassar": "ID", "UTC": "",
	} {
		if got := phone.CountryAt(zone); got != want {
			t.Errorf("%s is in %q, want %q", zone, got, want)
		}
	}
}

func TestASearchSeeksANumberWithoutItsPrefixes(t *testing.T) {
	for _, search := range []string{
		"+919000011111", "090000 11111", "९०००० १११११", "0091 90000–11111", "+91 090000 11111", "919000011111",
		"(+91) 90000 11111", "+ 91 90000 11111", "\u202a+91 90000 11111\u202c",
	} {
		if sought := phone.Sought(search); !slices.Contains(sought, "9000011111") {
			t.Errorf("%q seeks %q", search, sought)
		}
	}
	if sought := phone.Sought("HM12345678"); sought != nil {
		t.Errorf("a code seeks the numbers %q", sought)
	}
}
