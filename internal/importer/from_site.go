package importer

import (
	"strings"

	"nightbook/master"
)

// FromSiteCell names the columns whose values a site's download gave, as in total | commission | guests.
func FromSiteCell(from master.FromSite) string {
	var names []string
	for _, value := range []struct {
		name    string
		isSites bool
	}{{"total", from.Total}, {"payout", from.Payout}, {"commission", from.Commission}, {"guests", from.Party != 0}} {
		if value.isSites {
			names = append(names, value.name)
		}
	}
	return strings.Join(names, " | ")
}

// fromSite undoes [FromSiteCell], for a row with that party.
func (c cell) fromSite(party int) (from master.FromSite, _ error) {
	for _, name := range splitList(c.text) {
		switch fold(name) {
		case "total":
			from.Total = true
		case "payout":
			from.Payout = true
		case "commission":
			from.Commission = true
		case "guests":
			from.Party = party
		default:
			return master.FromSite{}, c.refuseUnlike("total | payout | commission | guests")
		}
	}
	return from, nil
}
