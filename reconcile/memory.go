package reconcile

import (
	"maps"
	"math"
	"slices"

	"nightbook/master/ground"
	"nightbook/master/night"
)

// Memory is all that is remembered about one connection. The zero Memory is a
// connection that has never been read. No method changes its receiver.
type Memory struct{ s state }

// state is Memory's stored form; see stored.go before changing it.
type state struct {
	Format   int                `json:"format"`
	Upgrade  upgrade            `json:"upgrade,omitzero"`
	Polled   bool               `json:"polled,omitzero"`
	LastRef  Ref                `json:"last_ref,omitzero"`
	Stays    []stay             `json:"stays,omitempty"`
	Versions map[string]version `json:"versions,omitempty"`
	Options  ListingOptions     `json:"habits,omitzero"`
	Limits   limits             `json:"limits,omitzero"`
	// SiteOnly is the stays' nights that close this site only, and why.
	SiteOnly ground.Findings `json:"spared,omitempty"`
	// LinkedWholly is the nights that were taken for a link while the site had every room inside.
	LinkedWholly night.Set `json:"linked_wholly,omitzero"`
	Echo         echoState `json:"echo,omitzero"`
	Ages         []age     `json:"ages,omitempty"`
	// Remnants are what is left of closures that may have gone altogether.
	Remnants  night.Set           `json:"remnants,omitzero"`
	Asked     map[Topic]night.Set `json:"asked,omitempty"`
	EchoGuard night.Set           `json:"guard,omitzero"`
	MayBeEcho night.Set           `json:"may_be_echo,omitzero"`
}

// from returns a copy without the nights before tonight. A stay whose nights have
// all passed is in time forgotten: it was not cancelled.
func (s state) from(tonight night.Night) state {
	coming := func(nights night.Set) night.Set { return nights.From(tonight) }
	stays := make([]stay, 0, len(s.Stays))
	for i := range s.Stays {
		if st := s.Stays[i].from(tonight); !st.Nights.Empty() || !st.Slept.Empty() {
			stays = append(stays, st)
		}
	}
	s.Stays, s.Versions = stays, maps.Clone(s.Versions)
	maps.DeleteFunc(s.Versions, func(_ string, v version) bool { return v.Dates.To <= tonight })
	s.SiteOnly, s.EchoGuard = s.SiteOnly.Within(night.SetOf(night.Range{From: tonight, To: math.MaxInt32})), coming(s.EchoGuard)
	s.Limits.WasStay, s.Limits.Notice.Unsold = coming(s.Limits.WasStay), coming(s.Limits.Notice.Unsold)
	s.Ages = narrow(s.Ages, ageNights, coming)
	s.Echo = s.Echo.from(tonight)
	return s
}

// WithoutGuestsBefore returns the memory less what the site wrote of the stays that ended
// before a date, and reports whether there was any.
func (m Memory) WithoutGuestsBefore(date night.Night) (_ Memory, erased bool) {
	m.s.Stays = slices.Clone(m.s.Stays)
	for i := range m.s.Stays {
		if s := &m.s.Stays[i]; s.Dates.To < date && s.Summary+s.Link != "" {
			s.Summary, s.Link, erased = "", "", true
		}
	}
	return m, erased
}

// Status is what a connection currently holds, from a given night on.
type Status struct {
	Held     night.Set // The site's own closures, including the next two.
	SiteOnly night.Set // Those that close no other site.
	Waiting  night.Set // Those that have left the feed and will reopen.
	Echoes   night.Set // Our closures, shown back to us.
	Given    night.Set // What the site's last fetch of our feed listed.
	// Why has the rule for each night of SiteOnly and Echoes.
	Why     ground.Findings
	Options ListingOptions
	Echoing Echoing
	// EchoingSet says that the host chose Echoing, so that it is no longer learned.
	EchoingSet bool
}

// Status describes the connection from a night on.
func (m Memory) Status(first night.Night) Status {
	s := m.s.from(first)
	held := s.heldNights(anyStay)
	siteOnly := held.Minus(s.claimedNights())
	return Status{
		Held: held, SiteOnly: siteOnly, Waiting: s.missingNights(), Echoes: s.Echo.Nights, Given: s.Echo.given(),
		Why:     s.SiteOnly.Within(siteOnly).With(ground.SaidEcho, s.Echo.HostConfirmed).With(ground.Echo, s.Echo.Nights),
		Options: s.Options, Echoing: s.Echo.echoing(), EchoingSet: s.Echo.HostSet != EchoingUnknown,
	}
}

func (s *state) find(ref Ref) int {
	return slices.IndexFunc(s.Stays, func(st stay) bool { return st.Ref == ref && !st.Nights.Empty() })
}

// heldNights returns the nights of the stays that pass the test.
func (s *state) heldNights(test func(*stay) bool) night.Set {
	runs := make([]night.Range, 0, len(s.Stays))
	for i := range s.Stays {
		if test(&s.Stays[i]) {
			runs = append(runs, s.Stays[i].Nights.Runs()...)
		}
	}
	return night.SetOf(runs...)
}

func (s *state) missingNights() night.Set {
	return unionOf(s.Stays, func(st stay) night.Set { return st.missing() })
}

func (s *state) claimedNights() night.Set {
	return unionOf(s.Stays, func(st stay) night.Set { return st.Claimed })
}
