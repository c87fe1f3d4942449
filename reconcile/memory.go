package reconcile

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"nightbook/ical"
	"nightbook/master/night"
)

// Ref names one of a connection's stays for as long as it lasts.
type Ref int

// Memory is all that is remembered about one connection. The zero Memory is a
// connection that has never been read. No method changes its receiver.
type Memory struct{ s state }

// state is Memory's stored form. Its JSON must stay readable by later releases.
type state struct {
	Polled   bool                  `json:"polled,omitzero"`
	LastRef  Ref                   `json:"last_ref,omitzero"`
	Stays    []stay                `json:"stays,omitempty"`
	Versions map[string]version    `json:"versions,omitempty"`
	Limits   limits                `json:"limits,omitzero"`
	Linked   night.Set             `json:"linked,omitzero"`
	Echo     echoState             `json:"echo,omitzero"`
	Ages     []age                 `json:"ages,omitempty"`
	Mirror   mirror                `json:"mirror,omitzero"`
	Concerns map[Concern]night.Set `json:"concerns,omitempty"`
	Guard    night.Set             `json:"guard,omitzero"`
}

// stay is one unit of the room that the site itself has closed on some nights.
type stay struct {
	Ref     Ref         `json:"ref"`
	Label   ical.Kind   `json:"label"`
	Verdict Verdict     `json:"verdict,omitzero"`
	UID     string      `json:"uid,omitzero"`
	Renames int         `json:"renames,omitzero"` // Polls in a row that gave it a new UID.
	Code    string      `json:"code,omitzero"`
	Link    string      `json:"link,omitzero"`
	Summary string      `json:"summary,omitzero"`
	Dates   night.Range `json:"dates"`
	// Nights runs from today, and includes those that are waiting to reopen.
	Nights  night.Set `json:"nights"`
	Absent  []absence `json:"absent,omitempty"`
	Claimed night.Set `json:"claimed,omitzero"` // What the calendar was last told that it takes.
}

// kind is the label, as corrected by the host.
func (s *stay) kind() ical.Kind {
	switch s.Verdict {
	case IsGuest:
		return ical.Booking
	case IsBlock:
		return ical.Block
	default:
		return s.Label
	}
}

func (s *stay) missing() night.Set {
	return unionOf(s.Absent, func(a absence) night.Set { return a.Nights })
}

func (s *stay) present() night.Set { return s.Nights.Minus(s.missing()) }

// drop takes nights out of the stay.
func (s *stay) drop(nights night.Set) {
	if s.Nights.Overlaps(nights) {
		s.keep(s.Nights.Minus(nights))
	}
}

// keep narrows the stay to some of its nights.
func (s *stay) keep(nights night.Set) {
	s.Nights = nights
	s.Absent = narrow(s.Absent, func(a *absence) *night.Set { return &a.Nights }, nights.Intersect)
}

// dated is some nights, and the moment at which something happened to them.
type dated struct {
	Nights night.Set `json:"nights"`
	At     time.Time `json:"at"`
	Ticket Ticket    `json:"ticket,omitzero"` // The last one issued by then.
}

func datedNights(d *dated) *night.Set { return &d.Nights }

// nightsOf returns the nights of the records that pass the test.
func nightsOf(records []dated, test func(dated) bool) night.Set {
	var nights night.Set
	for _, d := range records {
		if test(d) {
			nights = nights.Union(d.Nights)
		}
	}
	return nights
}

// narrow returns the records with f applied to their nights, less the empty ones.
func narrow[T any](records []T, nights func(*T) *night.Set, f func(night.Set) night.Set) []T {
	var kept []T
	for _, record := range records {
		if n := nights(&record); !f(*n).Empty() {
			*n = f(*n)
			kept = append(kept, record)
		}
	}
	return kept
}

func unionOf[T any](items []T, nights func(T) night.Set) night.Set {
	if len(items) == 1 {
		return nights(items[0])
	}
	runs := make([]night.Range, 0, len(items))
	for _, item := range items {
		runs = append(runs, nights(item).Runs()...)
	}
	return night.SetOf(runs...)
}

// from returns a copy without the nights before today. A stay whose nights have
// all passed is forgotten: it was not cancelled.
func (s state) from(today night.Night) state {
	coming := func(nights night.Set) night.Set { return nights.From(today) }
	stays := make([]stay, 0, len(s.Stays))
	for _, st := range s.Stays {
		st.keep(coming(st.Nights))
		st.Claimed = coming(st.Claimed)
		if !st.Nights.Empty() {
			stays = append(stays, st)
		}
	}
	s.Stays, s.Versions = stays, maps.Clone(s.Versions)
	maps.DeleteFunc(s.Versions, func(_ string, v version) bool { return v.Dates.To <= today })
	s.Linked, s.Guard = coming(s.Linked), coming(s.Guard)
	s.Limits.SiteOnly, s.Limits.WasStay = coming(s.Limits.SiteOnly), coming(s.Limits.WasStay)
	s.Ages = narrow(s.Ages, ageNights, coming)
	s.Echo = s.Echo.from(today)
	return s
}

// MarshalJSON writes the memory for storage. Equal memories give equal bytes.
func (m Memory) MarshalJSON() ([]byte, error) { return json.Marshal(m.s) }

// UnmarshalJSON reads a stored memory.
func (m *Memory) UnmarshalJSON(data []byte) error {
	m.s = state{}
	return json.Unmarshal(data, &m.s)
}

// Status is what a connection currently holds, from a given day on.
type Status struct {
	Held     night.Set // The site's own closures, including the next two.
	SiteOnly night.Set // Those that close no other site.
	Waiting  night.Set // Those that have left the feed and will reopen.
	Echoes   night.Set // Our closures, shown back to us.
	Given    night.Set // What the site's last fetch of our feed listed.
	Echoing  Echoing
	// EchoingSet says that the host chose Echoing, so that it is no longer learned.
	EchoingSet bool
}

// Status describes the connection from today on.
func (m Memory) Status(today night.Night) Status {
	s := m.s.from(today)
	held := unionOf(s.Stays, func(st stay) night.Set { return st.Nights })
	return Status{
		Held:       held,
		SiteOnly:   held.Minus(unionOf(s.Stays, func(st stay) night.Set { return st.Claimed })),
		Waiting:    unionOf(s.Stays, func(st stay) night.Set { return st.missing() }),
		Echoes:     s.Echo.Nights,
		Given:      s.Echo.given(),
		Echoing:    s.Echo.echoing(),
		EchoingSet: s.Echo.Told != EchoingUnknown,
	}
}

func (s *state) find(ref Ref) *stay {
	if i := slices.IndexFunc(s.Stays, func(st stay) bool { return st.Ref == ref }); i >= 0 {
		return &s.Stays[i]
	}
	return nil
}
