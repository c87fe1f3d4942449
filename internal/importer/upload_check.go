package importer

import (
	"encoding/hex"
	"encoding/json"
	"slices"

	"nightbook/master/refusal"
)

// ErrCheckChanged refuses to import an upload that is no longer as the person saw it.
var ErrCheckChanged = refusal.New(refusal.Conflict, "import.check_changed")

// checkKey stands for an upload's answers and for all that its check showed.
func (s Service) checkKey(u Upload) string {
	shown, _ := json.Marshal([]any{u.Options.Answers, u.Report}) // They have nothing that could fail.
	return hex.EncodeToString(s.Box.Fingerprint(shown))
}

// SameRooms reports whether two reports take each listing for the same rooms.
func (r Report) SameRooms(other Report) bool {
	return r.NeedsRooms == other.NeedsRooms && slices.EqualFunc(r.Listings, other.Listings, func(a, b Listing) bool {
		return a.Key() == b.Key() && slices.Equal(a.Values(), b.Values())
	})
}
