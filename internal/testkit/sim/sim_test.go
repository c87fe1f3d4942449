package sim

import (
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"nightbook/internal/infra/postgres/scratch"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// bench plays seeds.
type bench struct {
	*testing.T

	cluster *scratch.Cluster
}

func newBench(t *testing.T) bench {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a daemon")
	}
	t.Parallel()
	return bench{t, pgtest.Cluster(t)}
}

// play returns a seed's tally and its story.
func (b bench) play(s Scenario, seed uint64) (Tally, string) {
	b.Helper()
	db, err := NewDatabase(b.Context(), b.cluster)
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

func TestAFewSeedsOfEachScenarioKeepThePromises(t *testing.T) {
	skipUnderRace(t)
	b := newBench(t)
	for _, s := range Scenarios() {
		seeds := []uint64{1, 2}
		if s.Days > 0 {
			seeds = seeds[:1]
		}
		for _, seed := range seeds {
			if tally, story := b.play(s, seed); len(s.Broken(tally)) > 0 {
				t.Errorf("%s, seed %d: %v\n%s", s.Name, seed, s.Broken(tally), story)
			}
		}
	}
}

// A pass means something only if each audit can find fault. A control begins at a seed
// that is known to do, and goes on to others if a change has made that one dull.
func TestTheAuditsFindWhatTheyLookFor(t *testing.T) {
	const spareSeeds = 12
	b := newBench(t)
	endless := Scenario{Name: "endless", Faults: FaultLengths{100 * time.Hour, 100 * time.Hour, 100 * time.Hour}}
	slow := Scenario{Name: "slow", Partner: PartnerFaults{Outage: time.Minute, Delay: 48 * time.Hour}}
	for _, c := range []struct {
		scenario Scenario
		first    uint64
		want     []Figure
	}{
		{scenario("prompt"), 3, []Figure{Flagged, EchoedNights, Holds, Changes}},
		{scenario("push"), 1, []Figure{Repeated, Overtaken, FaultyWebhooks}},
		{scenario("faults"), 6, []Figure{FalseEcho, HeldBackNotices}},
		{scenario("half-listed"), 13, []Figure{FalseBlock, FalseSiteLink, FalseLimit}},
		{scenario("half-listed"), 10, []Figure{ClosedUnanswered}},
		{Scenario{Name: "untold", SkipsSetUp: true}, 5, []Figure{Questions, WakingQuestions}},
		{scenario("leftover"), 3, []Figure{FalseLeftover}},
		{scenario("mirrored"), 4, []Figure{FalseMirror, FalseUrgent, Answers}},
		{endless, 3, []Figure{FaultyPolls, Reopened, SoldOnSale, Hidden}},
		{endless, 6, []Figure{ClosedWithoutCause}},
		{Scenario{Name: "deaf", Partner: PartnerFaults{Outage: 100 * time.Hour, Delay: time.Minute}}, 6, []Figure{PartnerDrift}},
		{scenario("prepared"), 1, []Figure{Groups, EarlyEnds, SoldAfterEarlyEnd}},
		{Scenario{Name: "unprepared", Prepares: true, Faults: endless.Faults}, 4, []Figure{GapOnSale}},
		{slow, 1, []Figure{LostBookings, SurplusBookings}},
	} {
		missing := c.want
		for seed := c.first; len(missing) > 0 && seed <= c.first+spareSeeds; seed++ {
			tally, _ := b.play(c.scenario, seed)
			missing = slices.DeleteFunc(missing, func(f Figure) bool { return tally[f] > 0 })
		}
		if len(missing) > 0 {
			t.Errorf("%s, from seed %d: never met %q", c.scenario.Name, c.first, missing)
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

func TestSkippedPollsChangeNothing(t *testing.T) {
	skipUnderRace(t)
	b, s := newBench(t), scenario("late")
	_, skipping := b.play(s, 5)
	s.EveryPoll = true
	if _, polling := b.play(s, 5); skipping != polling {
		t.Errorf("skipping idle polls:\n%s\nmaking them all:\n%s", skipping, polling)
	}
}

func TestASweepFailsAtItsBounds(t *testing.T) {
	for _, c := range []struct {
		scenario string
		total    Tally
		want     int
	}{
		{"faults", Tally{DoubleSales: 101, Hidden: 1}, 0},
		{"faults", Tally{DoubleSales: 100, Hidden: 1}, 1},
		{"late", Tally{DoubleSales: 101, Hidden: 2}, 0},
		{"late", Tally{DoubleSales: 100, Hidden: 2}, 1},
		{"prompt", Tally{Sales: 100, FalseUrgent: 1, WakingQuestions: 1, FalseInReview: 9, Questions: 9}, 0},
		{"prompt", Tally{Sales: 99, FalseUrgent: 1, WakingQuestions: 1}, 1},
	} {
		if got := scenario(c.scenario).Exceeded(c.total); len(got) != c.want {
			t.Errorf("%s, %v: exceeds %q, want %d", c.scenario, c.total, got, c.want)
		}
	}
}
