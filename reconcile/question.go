package reconcile

import (
	"slices"
	"time"

	"nightbook/master/ground"
	"nightbook/master/night"
)

// Topic is what a connection's question is about. It has at most one on each.
type Topic string

// The topics.
const (
	MassRelease  Topic = "mass_release"  // Has the feed really lost so much?
	GuestMissing Topic = "guest_missing" // Has a guest who is here, or nearly, really gone?
	LongClosure  Topic = "long_closure"  // Is a closure to the feed's far end meant for every site?
	NoticePeriod Topic = "notice_period" // Are the first nights a notice period, or guests?
	LinkedRoom   Topic = "linked_room"   // Does the site close the whole place when a room in it is taken?
	MaybeEcho    Topic = "maybe_echo"    // Is the whole place closed only because we closed it, for a room inside?
	MaybeGone    Topic = "maybe_gone"    // Has all of a closure gone, where a notice period or an echo would hide that?
	SiteLimit    Topic = "site_limit"    // Is it right that a moving block closes this site only?
)

// quietAfterConnecting is how long a new connection's questions wait before they wake anybody.
// The host is looking at them.
const quietAfterConnecting = 30 * time.Minute

// Question is something that only the host can settle.
type Question struct {
	Topic   Topic
	Nights  night.Set       // Empty once it is over.
	Answers []ground.Answer // The likely one first.
	New     bool            // It has just arisen, or has spread to other nights.
	// UrgentFrom is the earliest that it may wake the host. It is zero for one that
	// settles itself, or that is only about when nights which had a cause may reopen.
	UrgentFrom time.Time
}

// topics says how each is asked about.
var topics = []struct {
	Topic

	nights  func(*decision) night.Set
	answers []ground.Answer
	wakes   bool
	// moves says that it gains a later night daily, which is no news.
	moves bool
}{
	{MassRelease, func(d *decision) night.Set { return d.delayed(MassRelease).Intersect(d.claimedNights()) }, []ground.Answer{ground.Release}, false, false},
	{GuestMissing, func(d *decision) night.Set { return d.delayed(GuestMissing) }, []ground.Answer{ground.Release}, false, false},
	{LongClosure, (*decision).possibleWindow, []ground.Answer{ground.SiteOnly, ground.IsBlock}, true, true},
	{NoticePeriod, (*decision).possibleNotice, []ground.Answer{ground.SiteOnly, ground.IsGuest}, true, true},
	{LinkedRoom, (*decision).possibleLinks, []ground.Answer{ground.SiteOnly, ground.IsGuest}, true, false},
	{MaybeEcho, (*decision).possibleEchoes, []ground.Answer{ground.IsEcho, ground.IsGuest, ground.IsBlock}, true, false},
	{MaybeGone, (*decision).possiblyGone, []ground.Answer{ground.IsEcho, ground.IsGuest, ground.IsBlock}, false, false},
	{SiteLimit, (*decision).learnedLimits, []ground.Answer{ground.SiteOnly, ground.IsBlock}, false, true},
}

// learnedLimits returns the labelled blocks that close this site only, with no word from the host.
func (d *decision) learnedLimits() night.Set {
	return d.SiteOnly[ground.MovingWindow].Union(d.SiteOnly[ground.MovingNotice])
}

// spread reports whether a question has new nights, besides those by which it moves.
func spread(was, is night.Set, moves bool) bool {
	return slices.ContainsFunc(is.Minus(was).Runs(), func(run night.Range) bool { return !moves || !was.Contains(run.From-1) })
}

// ask returns the questions that have begun, changed or ended.
func (d *decision) ask() (questions []Question) {
	var asked map[Topic]night.Set
	for _, t := range topics {
		was, is := d.Asked[t.Topic], t.nights(d)
		if !is.Empty() {
			if asked == nil {
				asked = map[Topic]night.Set{}
			}
			asked[t.Topic] = is
		}
		if was.Equal(is) && (is.Empty() || !d.Upgrade.Pending) {
			continue
		}
		moves := t.moves && (t.Topic != NoticePeriod || d.Options.NoticeDays == nil)
		q := Question{Topic: t.Topic, Nights: is, Answers: t.answers, New: d.Upgrade.Pending || spread(was, is, moves)}
		wakes := t.wakes
		switch {
		case t.Topic == LongClosure && !d.likelyWindow():
			q.Answers = []ground.Answer{ground.IsBlock, ground.SiteOnly}
		case t.Topic == MaybeGone && is.Overlaps(d.maskedByNotice()):
			q.Answers = []ground.Answer{ground.SiteOnly, ground.IsGuest, ground.IsBlock}
		case t.Topic == LinkedRoom:
			wakes = d.Options.LinksRooms == nil
		}
		if wakes {
			q.UrgentFrom = d.Now
		}
		if wakes && d.firstPoll {
			q.UrgentFrom = d.Now.Add(quietAfterConnecting)
		}
		questions = append(questions, q)
	}
	d.Asked = asked
	return questions
}
