package sim

import "testing"

// The control is the same guests without festival mode, who do collide.
func TestFestivalModeSellsNoNightTwice(t *testing.T) {
	skipUnderRace(t)
	b := newBench(t)
	outcomes := map[Setup]Outcome{}
	for _, setup := range Setups() {
		db, err := NewDatabase(t.Context(), b.cluster)
		if err != nil {
			t.Fatal(err)
		}
		outcomes[setup], err = Rush{Setup: setup, Rooms: 4, Demand: 5, Shortlist: 3, Seed: 102}.Play(t.Context(), db, nil)
		if db.Pool.Close(); err != nil {
			t.Fatal(err)
		}
	}
	with, without := outcomes[FestivalMode], outcomes[Nightbook]
	if without.DoubleSold == 0 || len(without.Detected) == 0 {
		t.Errorf("the control met no clash: %+v", without)
	}
	if with.DoubleSold > 0 || 10*with.Sold < 9*without.Sold {
		t.Errorf("with festival mode: %+v\nwithout: %+v", with, without)
	}
	if linked := outcomes[LinkedSites]; linked.WronglyClosed <= without.WronglyClosed {
		t.Errorf("echoes between linked sites closed no more than nightbook did: %+v", outcomes)
	}
}
