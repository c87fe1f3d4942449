package explain

import (
	"slices"
	"strings"

	"nightbook/ical"
	"nightbook/internal/account"
	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// Words puts records into a reader's language.
type Words struct {
	locale.Printer

	Sites *ical.Sites
}

// Site names the source of a stay.
func (w Words) Site(id string) string {
	if app, ok := master.AppOf(id); ok {
		return w.App(app)
	}
	switch profile, known := w.Sites.Get(id); {
	case id == master.Direct:
		return w.T("site.direct")
	case id == "other":
		return w.T("site.another")
	case known:
		return profile.Name
	case id != "":
		return strings.ToUpper(id[:1]) + id[1:]
	}
	return ""
}

// connection names a site, or else a connection to one that has no name of its own.
func (w Words) connection(site, name string) string {
	if site == "other" && name != "" {
		return name
	}
	return w.Site(site)
}

// App names a booking app.
func (w Words) App(app string) string {
	if !master.AppIsNamed(app) {
		return w.T("site.app")
	}
	return app
}

// Actor names whoever made a change: a site by its name, a token by its role and name, and anybody else as recorded.
func (w Words) Actor(name string) string {
	if _, isSite := w.Sites.Get(name); isSite {
		return w.Site(name)
	}
	switch name {
	case rescue.Guest:
		return w.T("trail.the_guest")
	case rescue.OtherHost:
		return w.T("trail.another_host")
	case account.Admin.Actor():
		return w.T("role.operator")
	}
	role, _, _ := strings.Cut(name, " (")
	if slices.Contains([]account.Role{account.Operator, account.Support, account.Host, account.Staff, account.Seller, account.Partner}, account.Role(role)) {
		return w.T("role."+role) + name[len(role):]
	}
	return name
}

// Guest names the guest whom a line is about, or else says where they booked.
func (w Words) Guest(e Event) string {
	switch {
	case e.Guest != "":
		return e.Guest
	case e.About.Site == master.Direct:
		return w.T("rescue.unnamed_direct")
	}
	return w.T("rescue.unnamed", "Site", w.connection(e.About.Site, e.siteName))
}
