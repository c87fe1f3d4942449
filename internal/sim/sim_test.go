package sim

import (
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"nightbook/internal/postgres/scratch"
)

// regressions are the seeds that once broke a promise.
var regressions = []struct {
	scenario string
	seed     uint64
	fault    string
}{
	{"prompt", 17, "a declared guest and another closure held each other up"},
	{"prompt", 1200, "the audit took a unit that was sold again before its release for an echo"},
	{"faults", 1, "a cottage's block was read long before the sale behind it"},
	{"faults", 10, "a closure lost its age to an empty feed"},
	{"faults", 82, "a guest was taken for an echo when an empty feed came back"},
	{"faults", 89, "a stay followed the UID of a merged range"},
	{"faults", 104, "an empty feed taught that a site does not echo"},
	{"faults", 107, "a doubtful block outranked a guest"},
	{"faults", 119, "an empty feed hid a sale from the look before serving"},
	{"faults", 159, "a missing guest was given its own echo"},
	{"faults", 403, "a guest back from an empty feed ranked below a masked cancellation"},
	{"push", 49, "a sale on part of a withdrawn echo was taken for the rest of it"},
}

// bench plays seeds on a server of its own.
type bench struct {
	*testing.T

	cluster *scratch.Cluster
}

func newBench(t *testing.T) bench {
	t.Helper()
	t.Parallel()
	cluster, err := scratch.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cluster.Stop(); err != nil {
			t.Error(err)
		}
	})
	return bench{t, cluster}
}

// play returns a seed's tally and its story.
func (b bench) play(s Scenario, seed uint64) (Tally, string) {
	b.Helper()
	db, err := b.cluster.NewDatabase(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	defer db.Pool.Close()
	var story strings.Builder
	tally, err := Run(b.Context(), db, s, seed, &story)
	if err != nil {
		b.Fatalf("%v\n%s", err, &story)
	}
	return tally, story.String()
}

// skipUnderRace leaves a test to the plain run. The race detector makes a seed
// several times slower, and a run does one thing at a time.
func skipUnderRace(t *testing.T) {
	t.Helper()
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("too slow with -race")
	}
}

func scenario(name string) Scenario {
	all := Scenarios()
	return all[slices.IndexFunc(all, func(s Scenario) bool { return s.Name == name })]
}

func TestSeedsThatOnceFailedKeepThePromises(t *testing.T) {
	skipUnderRace(t)
	b := newBench(t)
	for _, r := range regressions {
		s := scenario(r.scenario)
		if tally, story := b.play(s, r.seed); len(s.Broken(tally)) > 0 {
			t.Errorf("%s, seed %d (%s): %v\n%s", s.Name, r.seed, r.fault, s.Broken(tally), story)
		}
	}
}

// The manual describes this seed, and must change when it does.
func TestAMaskedCancellationReopensANightOnItsOwnSiteOnly(t *testing.T) {
	skipUnderRace(t)
	s := scenario("prompt")
	tally, story := newBench(t).play(s, 1175)
	if !slices.Equal(s.Broken(tally), []Figure{Reopened}) || tally[Reopened] != 1 || tally[FalseMasked] != 1 ||
		!strings.Contains(story, "["+Reopened.String()+"] booking/cottage") {
		t.Errorf("broken: %v\n%s", s.Broken(tally), story)
	}
}

func TestAFaultyPartnerConverges(t *testing.T) {
	skipUnderRace(t)
	b, s := newBench(t), scenario("push")
	var total Tally
	for seed := uint64(1); seed <= 4; seed++ {
		tally, story := b.play(s, seed)
		if total.Add(tally); len(s.Broken(tally)) > 0 {
			t.Errorf("seed %d: %v\n%s", seed, s.Broken(tally), story)
		}
	}
	for _, f := range []Figure{Repeated, Overtaken, FaultyWebhooks, Flagged} {
		if total[f] == 0 {
			t.Errorf("the seeds never met %q", f)
		}
	}
}

// A pass means something only if each audit can find fault.
func TestTheAuditsFindWhatTheyLookFor(t *testing.T) {
	b := newBench(t)
	endless := Scenario{Name: "endless", Faults: FaultLengths{100 * time.Hour, 100 * time.Hour, 100 * time.Hour}}
	slow := Scenario{Name: "slow", Partner: PartnerFaults{Outage: time.Minute, Delay: 48 * time.Hour}}
	for _, c := range []struct {
		scenario Scenario
		seed     uint64
		want     []Figure
	}{
		{scenario("prompt"), 4, []Figure{Flagged, EchoedNights, Holds, Changes}},
		{scenario("late"), 9, []Figure{FalseAwaitingRelease}},
		{scenario("faults"), 252, []Figure{FaultyPolls, FalseEcho}},
		{scenario("leftover"), 4, []Figure{FalseLeftover}},
		{scenario("mirrored"), 2, []Figure{FalseMirror, FalseInReview}},
		{endless, 5, []Figure{Reopened, SoldOnSale, ClosedWithoutCause, Hidden}},
		{Scenario{Name: "deaf", Partner: PartnerFaults{Outage: 100 * time.Hour, Delay: time.Minute}}, 1, []Figure{PartnerDrift}},
		{slow, 4, []Figure{LostBookings}},
		{slow, 11, []Figure{SurplusBookings}},
	} {
		tally, story := b.play(c.scenario, c.seed)
		for _, f := range c.want {
			if tally[f] == 0 {
				t.Errorf("%s, seed %d: want some of %q\n%s", c.scenario.Name, c.seed, f, story)
			}
		}
	}
}

func TestASeedAlwaysTellsTheSameStory(t *testing.T) {
	skipUnderRace(t)
	b := newBench(t)
	for _, s := range []Scenario{scenario("faults"), scenario("push")} {
		_, first := b.play(s, 5)
		if _, second := b.play(s, 5); first != second {
			t.Errorf("%s, first:\n%s\nsecond:\n%s", s.Name, first, second)
		}
	}
}
