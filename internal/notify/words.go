package notify

import (
	"regexp"

	"nightbook/channels"
	"nightbook/ical"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/night"
)

// Title names an alert in a line.
func Title(p locale.Printer, sites *ical.Sites, a master.Alert) string {
	return locale.Capitalised(say(p, sites, a, "title"))
}

// Words says what happened, whether the nights are closed, and what to do.
func Words(p locale.Printer, sites *ical.Sites, a master.Alert) string {
	return locale.Capitalised(say(p, sites, a, "text"))
}

// say returns one of the messages of an alert's kind. Each may use Site, Detail and Refresh.
func say(p locale.Printer, sites *ical.Sites, a master.Alert, part string) string {
	name := siteName(p, sites, a.Seller.Site)
	if a.Detail.Is(channels.LinkReplaced) { // Whatever its kind would advise, only the new link helps.
		return p.T("alert.link_replaced."+part, "Site", name)
	}
	refresh := p.T("alert.refresh.other", "Site", name)
	if profile, _ := sites.Get(a.Seller.Site); profile.RefreshButton != "" {
		refresh = p.T("alert.refresh.press", "Site", name, "Button", profile.RefreshButton)
	}
	return p.Or("alert."+string(a.Kind)+"."+part, "alert.other."+part, "Site", name, "Detail", spellDates(p, p.Message(a.Detail)), "Refresh", refresh)
}

// storedDates matches a date, or a range as [night.Range] writes it.
var storedDates = regexp.MustCompile(`(^|[\s(])(\d{4}-\d\d-\d\d)(?: to (\d{4}-\d\d-\d\d))?\b`)

// spellDates puts the dates in what a partner wrote into the reader's words.
func spellDates(p locale.Printer, detail string) string {
	return storedDates.ReplaceAllStringFunc(detail, func(text string) string {
		parts := storedDates.FindStringSubmatch(text)
		from, fromErr := night.Parse(parts[2])
		to, toErr := night.Parse(parts[3])
		switch {
		case fromErr != nil:
			return text
		case toErr != nil:
			return parts[1] + p.Date(from)
		}
		return parts[1] + p.Stay(night.Range{From: from, To: to})
	})
}

func siteName(p locale.Printer, sites *ical.Sites, id string) string {
	switch site, known := sites.Get(id); {
	case id == "other":
		return p.T("message.another_site")
	case known:
		return site.Name
	}
	return p.Or("hub."+id+".name", "verbatim", "Text", id)
}
