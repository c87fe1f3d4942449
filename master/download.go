package master

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/master/terms"
)

// Download is what a site's own file of reservations says of one stay.
type Download struct {
	StayDetails
	SiteAmounts

	Site, Code string
	Room       RoomID // The one sold.
	Dates      night.Range
}

// fromDownload is what files have said of a stay. It tells their word from a person's, and a new file from an old one.
type fromDownload struct {
	// Expected says that its site's feed should show it, and LackedBy which feeds have been read without it.
	Expected bool           `json:"expected,omitzero"`
	LackedBy []ConnectionID `json:"lacked_by,omitempty"`
	// GaveCode says that the stay's connection knows it by no code.
	GaveCode bool `json:"gave_code,omitzero"`
	// Site is the one whose files list it, if that is not its source, as when a listing's manager reports it.
	Site string `json:"site,omitzero"`
	// Offered are the details that downloads have had. One that has gone since was cleared or erased, and stays so.
	Offered offeredDetails `json:"offered,omitzero"`
	// Places are the rooms and dates that have been taken from downloads, oldest first.
	Places []soldPlace `json:"places,omitempty"`
	// Seen are their amounts, oldest first.
	Seen []datedAmounts `json:"seen,omitempty"`
	// Fees are what they say its site pays for its cancellation, oldest first.
	Fees []SiteAmounts `json:"fees,omitempty"`
	// Filled and Party are what downloads have put in the stay. What still equals them is theirs to change.
	Filled datedAmounts `json:"filled,omitzero"`
	Party  int          `json:"party,omitzero"`
	// EarlierParties are the sizes that downloads gave before that one.
	EarlierParties []int `json:"earlier_parties,omitempty"`
}

type offeredDetails struct {
	Name  bool `json:"name,omitzero"`
	Phone bool `json:"phone,omitzero"`
	Email bool `json:"email,omitzero"`
	Note  bool `json:"note,omitzero"`
}

// forgetDropped lets a download give again the details that go because they were another guest's, since nobody cleared those.
func (o *offeredDetails) forgetDropped(was, now Guest) {
	o.Name, o.Phone, o.Email = o.Name && was.Name == now.Name, o.Phone && was.Phone == now.Phone, o.Email && was.Email == now.Email
}

// offerOnce blanks what a download says of a detail that has gone since one last gave it.
func offerOnce(said *string, has string, offered *bool) {
	if *offered && has == "" {
		*said = ""
	}
	*offered = *offered || *said != ""
}

type soldPlace struct {
	Room  RoomID      `json:"room"`
	Dates night.Range `json:"dates"`
}

// Downloaded reports whether its site's own download has listed the stay.
func (s Stay) Downloaded() bool { return len(s.fromDownload.Places) > 0 || s.fromDownload.GaveCode }

// DownloadSite returns the site whose download has listed the stay, or "".
func (s Stay) DownloadSite() string {
	if !s.Downloaded() {
		return ""
	}
	return cmp.Or(s.fromDownload.Site, s.Source)
}

// SellerHasCode reports whether the stay's code is its connection's word, and not only a download's.
func (s Stay) SellerHasCode() bool {
	return !s.Connection.IsZero() && s.Code != "" && !s.fromDownload.GaveCode
}

// WasDownloadedAt reports whether a download has ever given the stay that room and those dates.
func (s Stay) WasDownloadedAt(room RoomID, dates night.Range) bool {
	return slices.Contains(s.fromDownload.Places, soldPlace{room, dates})
}

// Learned is what became of a download's word on a stay.
type Learned struct {
	Changed bool
	Was, Is SiteValues
	// KeptTyped says that a person had entered other amounts, and KeptNewer that a later download had given others, or another party.
	KeptTyped, KeptNewer bool
	KeptCommission       bool    // It gave another total, and no commission.
	LeftOut              []error // The refusals of what the stay cannot have.

	newAmounts bool // No download had given them before.
}

// SiteValues are those of a stay that a later download may replace.
type SiteValues struct {
	SiteAmounts

	Fee   *terms.Money
	Party int
}

// LearnFromDownload gives a confirmed stay its site's code, the details that it lacks, and the site's amounts.
// Guest is the stay, then those merged with it or superseded by it. They are read again only if there is
// something to write, so that a file with no news costs no query. It returns them as they then are.
func (e *Editor) LearnFromDownload(ctx context.Context, guest []Stay, d Download) ([]Stay, Learned, error) {
	after, learned := e.learn(guest, d)
	if reflect.DeepEqual(after, guest) {
		return guest, learned, nil
	}
	before := make([]Stay, len(guest))
	for i := range guest {
		var err error
		if before[i], err = e.Stay(ctx, guest[i].ID); err != nil {
			return nil, learned, err
		}
	}
	after, learned = e.learn(before, d)
	for i, s := range after {
		e.saveLearned(before[i], s)
	}
	named := before[0].Code != after[0].Code && !after[0].Connection.IsZero() // That may answer a question of [SameGuest].
	if named || before[0].Kind != after[0].Kind || before[0].Source != after[0].Source {
		return after, learned, e.settle(ctx, changeOf(after[0]))
	}
	return after, learned, e.flush(ctx)
}

func (e *Editor) saveLearned(old, s Stay) {
	if reflect.DeepEqual(old, s) {
		return
	}
	e.save(s)
	if old.Source != s.Source {
		e.queue(`UPDATE stays SET source = $2 WHERE id = $1`, s.ID, s.Source)
	}
	if !old.Downloaded() && s.Downloaded() {
		e.record(HistoryLine{Action: ActionImported, Room: s.Room, Stay: s.ID, Nights: s.Nights, Rule: ground.Downloaded})
	} else if old.StayDetails != s.StayDetails {
		e.recordStay(s, ActionDescribed, refusal.Message{})
	}
	if detail := describeRepricing(old.Quote, s.Quote); !detail.IsZero() {
		e.recordStay(s, ActionRepriced, detail)
	}
	if !reflect.DeepEqual(old.Payout, s.Payout) || !reflect.DeepEqual(old.Commission, s.Commission) {
		e.recordMoney(s, ActionPayoutChanged)
	}
	if !reflect.DeepEqual(old.CancellationFee, s.CancellationFee) {
		e.recordMoney(s, ActionFeeChanged)
	}
}

// learn is the part of [Editor.LearnFromDownload] that touches no table.
func (e *Editor) learn(guest []Stay, d Download) (after []Stay, l Learned) {
	after = slices.Clone(guest)
	s := &after[0]
	l.LeftOut = s.takeDetails(d.StayDetails)
	if s.Source == Direct && len(guest) == 1 { // A sheet with no Site column had made it the host's own.
		s.Source, s.SoldRoom = d.Site, s.Room
	}
	if s.Source != Direct {
		e.takeIdentity(s, d)
	}
	priced := func(s Stay) bool { return s.Quote != nil || s.Payout != nil || s.Commission != nil }
	if slices.ContainsFunc(after, func(s Stay) bool { return !s.TakesPayout() && s.Quote != nil }) {
		d.Total = nil // The host's own booking for this guest has it.
	}
	holder := slices.IndexFunc(after, func(s Stay) bool { return s.TakesPayout() && priced(s) })
	if holder < 0 {
		holder = slices.IndexFunc(after, Stay.TakesPayout)
	}
	if holder >= 0 {
		e.takeAmounts(&after[holder], datedAmounts{d.SiteAmounts, d.Dates}, &l)
		l.Was.SiteAmounts, l.Is.SiteAmounts = guest[holder].siteAmounts(), after[holder].siteAmounts()
	}
	s.takeParty(d.Guest.Party, &l)
	l.Was.Party, l.Is.Party = guest[0].Guest.Party, s.Guest.Party
	l.Changed = !slices.EqualFunc(guest, after, func(a, b Stay) bool {
		a.fromDownload, b.fromDownload = fromDownload{}, fromDownload{}
		return reflect.DeepEqual(a, b)
	})
	return after, l
}

// takeParty follows the size of a party that no person entered. A size that it has had before
// shows an older file, unless it comes with new amounts.
func (s *Stay) takeParty(party int, l *Learned) {
	if err := (StayDetails{Guest: Guest{Party: party}}).check(); err != nil {
		l.LeftOut = append(l.LeftOut, err)
		return
	}
	known := &s.fromDownload
	if party == 0 || s.EnteredGuest().Party != 0 && s.Guest.Party != known.Party {
		return
	}
	if known.Party != 0 && known.Party != party {
		if l.KeptNewer || !l.newAmounts && slices.Contains(known.EarlierParties, party) {
			l.KeptNewer = true
			return
		}
		known.EarlierParties = append(slices.Clip(known.EarlierParties), known.Party)
	}
	s.Guest.Party, known.Party = party, party
	s.enter(Guest{Party: party})
}

// takeDetails fills in those, besides the party, that the stay lacks or has only from a feed.
func (s *Stay) takeDetails(d StayDetails) (leftOut []error) {
	var said StayDetails
	g := d.Guest
	for _, one := range []StayDetails{
		{Guest: Guest{Name: g.Name}}, {Guest: Guest{Phone: g.Phone}}, {Guest: Guest{Email: g.Email}}, {Note: d.Note},
	} {
		if err := one.check(); err != nil {
			leftOut = append(leftOut, err)
			continue
		}
		said = said.Or(one)
	}
	offered := &s.fromDownload.Offered
	offerOnce(&said.Guest.Name, s.Guest.Name, &offered.Name)
	offerOnce(&said.Guest.Phone, s.Guest.Phone, &offered.Phone)
	offerOnce(&said.Guest.Email, s.Guest.Email, &offered.Email)
	offerOnce(&said.Note, s.Note, &offered.Note)
	s.enter(said.Guest)
	s.Note = cmp.Or(s.Note, said.Note)
	return leftOut
}

// takeIdentity makes the stay that reservation. Any other number that it had is the host's own.
func (e *Editor) takeIdentity(s *Stay, d Download) {
	first := !s.Downloaded()
	s.fromDownload.Site = unless(d.Site, s.Source)
	if !strings.EqualFold(s.Code, d.Code) {
		s.Code, s.Reference, s.fromDownload.GaveCode = d.Code, cmp.Or(s.Reference, s.Code), true
	}
	if first && strings.EqualFold(s.Reference, d.Code) {
		s.Reference = ""
	}
	over := s.Dates.To <= e.tonight()
	if s.Kind == Unknown && (over || s.Connection.IsZero()) { // Otherwise its feed says what it is.
		s.Kind = Booking
	}
	if first && !over {
		s.Kept, s.fromDownload.Expected = false, true
	}
	if !s.WasDownloadedAt(d.Room, d.Dates) && !d.Dates.Empty() {
		s.fromDownload.Places = append(slices.Clip(s.fromDownload.Places), soldPlace{d.Room, d.Dates})
	}
}

// ReviseFromDownload gives a stay the room and the dates that its site's download has for it, and
// brings it back if it was cancelled. Like any site's sale, it is never refused for want of a bed.
func (e *Editor) ReviseFromDownload(ctx context.Context, id StayID, room RoomID, dates night.Range) (Stay, error) {
	old, err := e.Stay(ctx, id)
	if err != nil {
		return old, err
	}
	stay, err := e.applySale(Seller{}, Sale{
		Ref: old.ID.String(), Room: room, Kind: Booking, Dates: dates, Whole: true, Units: old.Units, Code: old.Code, Summary: old.Summary,
	}, old, Stay{})
	if err != nil {
		return old, err
	}
	stay.fromDownload.GaveCode = old.fromDownload.GaveCode
	stay.Kept, stay.fromDownload.Expected, stay.fromDownload.LackedBy = false, true, nil
	e.save(stay)
	e.recordSale(old, stay)
	e.queue(`UPDATE alerts SET closed_at = $3 WHERE property_id = $1 AND closed_at IS NULL AND kind = $4 AND stay_id = $2`, e.property.ID, id, e.now, StillComing)
	return stay, e.settle(ctx, changeOf(old, stay))
}

// CloseUntilRead closes the dates that a download gives a stay whose feed cannot be read. They are held
// by a copy that is merged with the stay, and that the feed's next whole reading ends.
func (e *Editor) CloseUntilRead(ctx context.Context, id StayID, dates night.Range) (Stay, error) {
	stay, err := e.Stay(ctx, id)
	if err != nil {
		return stay, err
	}
	copied, err := e.expectMerged(stay, MergedEntry{Site: stay.Source, Code: stay.Code, Kind: Booking, Room: stay.SoldRoom, Dates: dates}, ground.SameCode)
	if err != nil {
		return copied, err
	}
	return copied, e.settle(ctx, changeOf(stay, copied))
}

// CancelFromDownload cancels the whole of a stay that its site's download lists as cancelled.
func (e *Editor) CancelFromDownload(ctx context.Context, id StayID) error {
	stay, err := e.Stay(ctx, id)
	if err != nil {
		return err
	}
	was := stay
	if err := e.withdraw(&stay, stay.Dates.From, ground.Cancelled); err != nil {
		return err
	}
	return e.settle(ctx, changeOf(was))
}
