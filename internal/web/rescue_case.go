package web

import (
	"cmp"
	"slices"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/app"
	"nightbook/master"
	"nightbook/reconcile/rescue"
)

// optionsUnfolded is how many options show before the rest are folded away.
const optionsUnfolded = 4

// caseView is the page of one case.
type caseView struct {
	app.Dossier
	app.CaseRights

	Shift    shiftView // Only whether the reader is off duty.
	Path     string
	Open     bool
	Clock    countdown
	Step     string
	RoomName string
	// Rehousing is false while the case is only a question, or once its clash has ended,
	// unless the reader has asked for rooms.
	Rehousing bool
	// HostNumber and HostChat reach the host, for anybody else.
	HostNumber, HostChat string

	Stays    []caseStay
	Suspects []choice  // The stays that may be no guest.
	Mover    *caseStay // Whom the options are for; nil if nobody is advised or chosen.
	Overlap  overlap

	Live, Past           []caseOffer // Open or accepted, and the rest.
	Sent                 []caseOutside
	Full                 bool // The mover can be given no more offers.
	Options, MoreOptions []caseOption
	Rooms                []choice // What can be offered on other terms.
	Sought               string   // The search for a property whose rooms are not among the options.

	Colleagues []choice
	Books      caseBooks
	Timeline   timeline

	snoozable time.Duration // How much later the deadline can be.
}

type caseStay struct {
	rescue.Party

	Name           string
	Moves, Advised bool
	Contact        guestContact
	Rules          rescue.Wording
	ToAsk          string // The facts that are missing, in words.
	Presence       string // "yes", "no", or empty if nobody has said.
}

type caseOffer struct {
	offerView

	Guest   string
	Contact guestContact
}

// Penalised reports whether the stay's site is known to charge for a cancellation.
func (s caseStay) Penalised() bool { return s.PenaltyPercent != nil && *s.PenaltyPercent > 0 }

// Acts reports whether the reader can decide anything now.
func (c *caseView) Acts() bool { return c.Open && c.MayDecide }

// MaySnooze reports whether the deadline can be put off by some hours.
func (c *caseView) MaySnooze(hours int) bool { return time.Duration(hours)*time.Hour <= c.snoozable }

func (s *server) showCase(v *visit) error {
	d, err := s.app.Dossier(v.ctx, v.who, pathID[master.Case](v, "case"))
	if err != nil {
		return err
	}
	v.here, v.Zone = &d.Property, d.Property.Zone
	shift := shiftView{Here: casePath(d.Case.ID)}
	if shift.OffSince, err = s.app.OffDutySince(v.ctx, v.who); err != nil {
		return err
	}
	c := &caseView{
		Dossier: d, CaseRights: shift.rights(v, d.Case), Shift: shift, Path: casePath(d.Case.ID), Open: d.Case.Closed == nil, Clock: v.caseClock(d.Case),
	}
	c.snoozable = rescue.LatestDue(d.Case, d.Property).Sub(v.snoozeFrom(d.Case))
	c.addStays(v)
	c.addOffers(v)
	c.addOutside(v)
	c.Overlap = overlapOf(d.Case.Nights, c.Stays)
	if v.who.Role != account.Host {
		c.HostNumber = dialable(d.Property.Phone, v.Zone)
		c.HostChat = whatsApp(c.HostNumber, v.T(wordedFor(d.Case.ByHand, "message.host"), "Room", c.RoomName, "Home", d.Property.Name,
			"Nights", v.Nights(d.Case.Nights)))
	}
	if err := cmp.Or(c.addOptions(v), c.addColleagues(v), c.addBooks(v), c.addTimeline(v)); err != nil {
		return err
	}
	return v.render("rescue", c)
}

// addStays also settles who moves: whoever the reader has chosen, or else has
// an offer, or else is advised.
func (c *caseView) addStays(v *visit) {
	mover := c.Advice.Stay
	for _, o := range c.Offers {
		if o.State == rescue.Open {
			mover = o.Stay
		}
	}
	if chosen, _ := parseID[master.Stay](v.text("mover")); slices.Contains(c.Case.Stays, chosen) {
		mover = chosen
	}
	c.Stays = make([]caseStay, len(c.Parties))
	for i, p := range c.Parties {
		stay := &c.Stays[i]
		*stay = caseStay{
			Party: p, Name: cmp.Or(p.Guest.Name, v.T("rescue.unnamed", "Site", v.site(p.SoldBy()))), Advised: p.ID == c.Advice.Stay,
			Contact: v.contactGuest(p, v.askToTalk(p)), Rules: p.Playbook.In(string(v.Language)),
		}
		if p.Guest.Name == "" && p.SoldBy() == master.Direct {
			stay.Name = v.T("rescue.unnamed_direct")
		}
		var missing []string
		for _, fact := range p.Missing {
			missing = append(missing, v.T("fact."+fact))
		}
		stay.ToAsk = v.List(missing)
		if p.Arrived != nil {
			stay.Presence = map[bool]string{true: "yes", false: "no"}[*p.Arrived]
		}
		if c.Open && p.ID == mover {
			stay.Moves, c.Mover = true, stay
		}
		if p.Kind == master.Unknown && !p.Connection.IsZero() {
			c.Suspects = slices.Insert(c.Suspects, 0, choice{Value: p.ID.String(), Label: v.site(p.Source).Name + ", " + v.Stay(p.Dates)})
		}
		if p.Room == c.Case.Room || c.RoomName == "" {
			c.RoomName = cmp.Or(p.Booked.Name, v.T("room.removed"))
		}
	}
}

// stay returns one of the case's stays. A guest who has left the case has only a name.
func (c *caseView) stay(v *visit, id master.StayID) caseStay {
	if i := slices.IndexFunc(c.Stays, func(s caseStay) bool { return s.ID == id }); i >= 0 {
		return c.Stays[i]
	}
	return caseStay{Name: v.T("rescue.another_guest")}
}

func (c *caseView) addOffers(v *visit) {
	var open, movers int
	for _, o := range c.Offers {
		stay := c.stay(v, o.Stay)
		shown := caseOffer{offerView: v.offerView(o), Guest: stay.Name}
		if o.State != rescue.Open && o.State != rescue.Accepted {
			c.Past = append(c.Past, shown)
			continue
		}
		words := v.tellOfOpenOffer(o, c.Case.ByHand)
		if o.State == rescue.Accepted {
			words = tellOfLodgings(c.Lodgings[o.ID], o.GuestURL)
		}
		shown.Contact = v.contactGuest(stay.Party, words)
		c.Live = append(c.Live, shown)
		if o.State == rescue.Open {
			open++
			if stay.Moves {
				movers++
			}
		}
	}
	c.Step, c.Full = nextStep(c.Case, open), movers >= rescue.MaxOpenOffers
	asked := v.text("mover") != ""
	switch c.Step {
	case "ask":
		c.Rehousing = asked
	case "settle":
		c.Rehousing = asked && c.Mover != nil && c.Mover.NeedsBed
	default:
		c.Rehousing = true
	}
	if c.Step == "offer" && c.Mover == nil {
		c.Step = "choose"
	}
}

func (c *caseView) addColleagues(v *visit) error {
	if !c.Acts() {
		return nil
	}
	people, err := v.server.app.CaseAssignees(v.ctx, v.who, c.Case.ID)
	for _, p := range people {
		if !p.Token().Agent().Owns(c.Case) {
			c.Colleagues = append(c.Colleagues, choice{Value: p.ID.String(), Label: p.Name + " (" + v.T("role."+string(p.Role)) + ")"})
		}
	}
	slices.SortFunc(c.Colleagues, func(a, b choice) int { return cmp.Compare(a.Label, b.Label) })
	return err
}
