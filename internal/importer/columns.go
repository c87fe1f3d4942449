package importer

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"nightbook/ical"
)

// Columns are named as the API's fields are, so that a refusal finds its own.
// Each lists its headings, folded; the first is the one that we write.
type columns map[string]string

const linkField = "import_url"

// FeedURLColumn heads the column of our own feeds' links, which an import ignores.
const FeedURLColumn = "link_for_the_site"

var (
	common = columns{
		"account":  "account accountname",
		"property": "property propertyname homestay homestayname house hotel hotelname प्रॉपर्टी होमस्टे",
		"room":     "room roomname roomtype roomno roomnumber कमरा",
		"units":    "units rooms numberofrooms noofrooms quantity qty",
	}
	roomColumns = with(common, columns{
		"town": "town city village शहर", "phone": "phone mobile phonenumber phoneno mobileno contact फ़ोन फोन",
		"timezone": "timezone", "currency": "currency", "latitude": "latitude lat", "longitude": "longitude lon lng",
		"takes_rescues": "takesrescues", "refuse_unchecked": "refuseunchecked", "kept_from_apps": "keptfromapps",
		"price":  "price rate tariff pricepernight ratepernight nightlyrate कीमत किराया",
		"sleeps": "sleeps guests maxguests capacity occupancy", "min_stay": "minstay minimumstay minnights minimumnights",
		"grade": "grade", "features": "features amenities", "contains": "contains",
		"site":    "site channel platform ota साइट",
		linkField: "link url calendarlink calendarurl feedlink feedurl ical icallink icalurl importurl exportlink लिंक",
		"by_hand": "byhand", "ignore_blocks": "ignoreblocks", "end_is_last_night": "endislastnight", FeedURLColumn: "linkforthesite",
	})
	bookingColumns = with(common, columns{
		"check_in":   "checkin checkindate arrival arrivaldate startdate start from चेकइन आगमन",
		"check_out":  "checkout checkoutdate departure departuredate enddate end to चेकआउट प्रस्थान",
		"nights":     "nights noofnights numberofnights ofnights रातें",
		"guest.name": "guest guestname name guestnames मेहमान नाम", "guest.party": "guests party pax people persons noofguests numberofguests",
		"guest.phone": "phone mobile phonenumber phoneno mobileno guestphone contact फ़ोन फोन",
		"site":        "site source channel platform ota bookedvia साइट",
		"reference":   "reference ref code bookingid bookingref bookingnumber confirmationcode reservationnumber",
		"total":       "total amount totalamount totalprice रकम", "note": "note notes remarks comments नोट", "kind": "kind", "status": "status state",
	})
	nightColumns = with(common, columns{
		"from": "firstnight", "to": "lastnight", "price": roomColumns["price"], "min_stay": roomColumns["min_stay"], "closed": "closed",
	})
)

// The columns of [details]. Unlike the others, they never tell what a file holds, and may be repeated.
var (
	propertyDetailColumns = columns{
		"taxes": "taxes tax taxrates", "stay_discounts": "staydiscounts discounts longstaydiscounts", "cancellation": cancellationHeadings,
		"legal_name": "legalname businessname", "address": "address billingaddress पता", "gstin": "gstin gstno gstnumber",
		"invoice_series": "lastinvoiceseries lastinvoice lastinvoicenumber",
	}
	roomDetailColumns = columns{
		"included_guests":   "includedguests guestsincluded baseoccupancy",
		"extra_guest_price": "extraguestprice extraguest extraguestcharge extraguestfee extraperson extrapersoncharge",
		"max_stay":          maxStayHeadings, "notice_days": "noticedays notice advancenotice", "cut_off": "cutoff cutofftime",
		"preparation_nights": "preparationnights preparation preparationtime prepnights buffernights",
		"unit_names":         unitNamesHeadings + " roomnumbers",
	}
	bookingDetailColumns = columns{
		"total":       bookingColumns["total"],
		"guest.email": "email emailaddress emailid guestemail ईमेल",
		"taxes":       "taxrates taxrate", "tax": "taxintotal taxincluded",
		"payments":       "payments paid advance advancepaid advanceamount advancereceived amountpaid paidamount amountreceived एडवांस अग्रिम जमा",
		"payment_method": "paymentmethod paymentmode modeofpayment paidby",
		"payout":         "payout hostpayout netpayout", "commission": "commission commissionamount कमीशन",
		"cancellation": cancellationHeadings, "fee": "cancellationfee noshowfee",
		"group": "groupid groupref groupreference groupcode groupname", "moves_from": "movesfrom previousroom",
		"checked_in_at": "checkedinat", "checked_out_at": "checkedoutat", "unit_names": unitNamesHeadings,
		"sold_room": "soldroom", "earlier_rooms": "earlierrooms", "walked": "walked", "merged_with": "mergedwith", "unanswered": "unanswered",
		"no_show": "noshow", "left_on": "lefton leftearlyon", "nights_in_total": "nightsintotal",
		"adults": "adults noofadults numberofadults ofadults", "children": "children kids noofchildren numberofchildren ofchildren",
		"currency": "currency", "from_site": "fromsite", "app": "app", "paid_to_app": "paidtoapp",
	}
	nightDetailColumns = columns{
		"max_stay": maxStayHeadings, "closed_to_arrival": "closedtoarrival noarrival cta", "closed_to_departure": "closedtodeparture nodeparture ctd",
	}
	detailColumns = map[sheetKind]columns{
		ofRooms: with(propertyDetailColumns, maps.Clone(roomDetailColumns)), ofBookings: bookingDetailColumns, ofNights: nightDetailColumns,
	}
)

const (
	cancellationHeadings = "cancellationterms cancellation cancellationpolicy"
	maxStayHeadings      = "maxstay maximumstay maxnights maximumnights"
	unitNamesHeadings    = "unitnames unitname unitnumbers"
)

func with(base, more columns) columns {
	maps.Copy(more, base)
	return more
}

var aside = regexp.MustCompile(`\(.*\)|\[.*\]`)

// fold keeps what tells one heading or word from another.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) {
			return unicode.ToLower(r)
		}
		return -1
	}, aside.ReplaceAllString(norm.NFKC.String(text), ""))
}

func among(words, text string) bool { return slices.Contains(strings.Fields(words), fold(text)) }

// field returns the column that a heading names, or "".
func (c columns) field(heading string) string {
	for field, headings := range c {
		if among(headings, heading) {
			return field
		}
	}
	return ""
}

// siteNamed finds a site by its id, its name, another name that people have for it, or one of those with a domain's ending.
func siteNamed(sites *ical.Sites, name string) (id string, ok bool) {
	all := sites.All()
	whole, bare := fold(name), fold(domainEnding.ReplaceAllString(name, ""))
	if i := slices.IndexFunc(all, func(site ical.Site) bool { return whole == fold(site.ID) || whole == fold(site.Name) }); i >= 0 {
		return all[i].ID, true
	}
	for _, site := range all {
		if slices.ContainsFunc(append([]string{site.ID, site.Name}, site.AlsoCalled...), func(known string) bool { return fold(known) == whole || fold(known) == bare }) {
			return site.ID, true
		}
	}
	return "", false
}

var domainEnding = regexp.MustCompile(`(?i)^www\.|(\.(com|co|in))+$`)

var linkWords = regexp.MustCompile(`(ical|ics|calendar|feed|export|link|url|लिंक)+$`)

// siteColumn reads a heading such as "Airbnb link".
func siteColumn(sites *ical.Sites, heading string) (id string, ok bool) {
	return siteNamed(sites, linkWords.ReplaceAllString(fold(heading), ""))
}
