package importer

import (
	"cmp"
	"fmt"
	"regexp"

	"nightbook/internal/infra/spreadsheet"
	"nightbook/master"
	"nightbook/master/night"
)

// The words of an export's column "unanswered", for the two stays of an open question of [master.SameGuest].
const (
	UnansweredGuest = "guest"
	UnansweredEntry = "entry"
)

// moves is where a guest sleeps, has slept or is listed, other than in their row's room.
type moves struct {
	soldRoom master.RoomID // Zero unless their site sold another.
	earlier  []master.EarlierRoom
	walked   night.Set
	merged   []master.MergedEntry
}

// MovesCells writes a stay's sold room if it is in another, then Attic until 2027-03-12, then the
// nights on which it was walked as 2027-03-12 to 2027-03-14.
func MovesCells(s master.Stay, named map[master.RoomID]string) []string {
	var sold string
	if s.SoldRoom != s.Room {
		sold = named[s.SoldRoom]
	}
	return []string{
		spreadsheet.Text(sold),
		joinItems(s.EarlierLegs(), func(leg master.Leg) string { return named[leg.Room] + " until " + leg.Dates.To.String() }),
		joinItems(s.Walked.Runs(), night.Range.String),
	}
}

// MergedCell writes the sites' entries that are one guest with a stay, as booking unknown 2027-03-12 to 2027-03-14 in Attic,
// with "code" and any code after the kind.
func MergedCell(entries []master.Stay, named map[master.RoomID]string) string {
	return joinItems(entries, func(s master.Stay) string {
		var code string
		if s.Code != "" {
			code = " code " + s.Code
		}
		return fmt.Sprintf("%s %s%s %s in %s", s.Source, s.Kind, code, s.Dates, named[s.SoldRoom])
	})
}

var (
	mergedItem      = regexp.MustCompile(`^(\S+) (booking|unknown|block)(?: code (.+?))? (\S+ to \S+) in (.+)$`)
	earlierRoomItem = regexp.MustCompile(`(?i)^(.+) until (.+)$`)
	nightsItem      = regexp.MustCompile(`(?i)^(.+) to (.+)$`)
)

func (m *propertyImport) readMoves(b Booking) (said moves) {
	room := func(c cell) (master.RoomID, error) {
		room, err := m.roomNamed(c.field, c.text)
		return room.ID, err
	}
	r := m.reader(b.details)
	setDetail(r, "sold_room", &said.soldRoom, room)
	setDetail(r, "earlier_rooms", &said.earlier, func(c cell) ([]master.EarlierRoom, error) {
		return readItems(c, earlierRoomItem, "Attic until 2027-03-14", func(groups []cell) (earlier master.EarlierRoom, err error) {
			if earlier.Room, err = room(groups[0]); err != nil {
				return earlier, err
			}
			earlier.Until, err = groups[1].date()
			return earlier, err
		})
	})
	setDetail(r, "walked", &said.walked, cell.nights)
	setDetail(r, "merged_with", &said.merged, func(c cell) ([]master.MergedEntry, error) {
		return readItems(c, mergedItem, "booking unknown 2027-03-14 to 2027-03-16 in Attic", func(groups []cell) (master.MergedEntry, error) {
			nights, nightsErr := groups[3].nights()
			sold, roomErr := room(groups[4])
			entry := master.MergedEntry{Site: groups[0].text, Kind: master.Kind(groups[1].text), Code: groups[2].text, Room: sold, Dates: nights.Bounds()}
			return entry, cmp.Or(nightsErr, roomErr)
		})
	})
	return said
}

func (c cell) nights() (night.Set, error) {
	runs, err := readItems(c, nightsItem, "2027-03-14 to 2027-03-16", func(groups []cell) (run night.Range, err error) {
		if run.From, err = groups[0].date(); err != nil {
			return run, err
		}
		run.To, err = groups[1].date()
		return run, err
	})
	return night.SetOf(runs...), err
}
