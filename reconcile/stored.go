package reconcile

import (
	"encoding/json"
	"fmt"

	"nightbook/ical"
	"nightbook/master/ground"
	"nightbook/master/night"
)

// format numbers the stored form of [Memory]. A change that an older form would be
// misread under raises it, and adds a step to UnmarshalJSON. The first had no number.
const format = 2

// upgrade is what is left to do for a memory that was stored in the first format.
type upgrade struct {
	Pending bool `json:"pending,omitzero"` // The calendar has yet to be told.
	// Floor is the day of the upgrade. That format forgot a night at midnight, so on
	// that morning the night in progress would be taken for a second sale.
	Floor night.Night `json:"floor,omitzero"`
}

// MarshalJSON writes the memory for storage. Equal memories give equal bytes.
func (m Memory) MarshalJSON() ([]byte, error) {
	m.s.Format = format
	return json.Marshal(m.s)
}

// UnmarshalJSON reads a memory that any release has stored.
func (m *Memory) UnmarshalJSON(data []byte) error {
	m.s = state{}
	switch err := json.Unmarshal(data, &m.s); {
	case err != nil:
		return err
	case m.s.Format > format:
		return fmt.Errorf("a connection's memory is in format %d, and this nightbook reads up to %d; upgrade it", m.s.Format, format)
	case m.s.Format == format || !m.s.Polled:
		return nil
	}
	return m.s.upgradeFirstFormat(data)
}

// upgradeFirstFormat keeps the limits and links that the site had labelled blocks.
// The rest were guessed, or cannot be told from guesses, so they close and are asked about.
func (s *state) upgradeFirstFormat(data []byte) error {
	var old struct {
		Linked   night.Set
		Concerns map[Topic]night.Set
	}
	if err := json.Unmarshal(data, &old); err != nil {
		return err
	}
	blocks := s.heldNights(func(st *stay) bool { return st.Label == ical.Block })
	w, n := &s.Limits.Window, &s.Limits.Notice
	w.Labelled = blocks.Contains(w.Tail.To - 1)
	if !w.Labelled {
		w.Edge, w.Distance = 0, 0
	}
	if n.Kind != ical.Block {
		n.Learned = 0
	}
	s.SiteOnly = s.SiteOnly.With(ground.LinkedBlock, old.Linked.Intersect(blocks))
	delete(old.Concerns, "mirrored")
	s.Asked, s.Upgrade.Pending = old.Concerns, true
	if old.Concerns[MassRelease].Empty() {
		return nil
	}
	for i := range s.Stays {
		for j := range s.Stays[i].Absent {
			s.Stays[i].Absent[j].Delay = MassRelease
		}
	}
	return nil
}
