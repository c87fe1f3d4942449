package configs_test

import (
	"testing"
	"time"

	"nightbook/configs"
	"nightbook/ical"
)

// An interval is a promise to the host, so a site has one only if it is known.
func TestSitesClaimOnlyWhatIsKnown(t *testing.T) {
	sites, err := ical.ParseSites(configs.Sites)
	if err != nil {
		t.Fatal(err)
	}
	readsEvery := map[string]time.Duration{"airbnb": 3 * time.Hour, "booking": 2 * time.Hour, "vrbo": 30 * time.Minute}
	for _, site := range sites.All() {
		if site.ReadsEvery != readsEvery[site.ID] {
			t.Errorf("%s reads every %v, want %v", site.ID, site.ReadsEvery, readsEvery[site.ID])
		}
		if site.ClosedTail != (site.ID == "booking") {
			t.Errorf("%s: closed_tail is %v", site.ID, site.ClosedTail)
		}
	}
	if _, ok := sites.Get("other"); !ok {
		t.Error(`there is no "other" profile`)
	}
}
