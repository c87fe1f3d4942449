package web

import (
	"slices"
	"strings"

	"nightbook/internal/locale"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// unitActions have as their detail the names of the units, if the room has several.
var unitActions = []master.Action{master.ActionCheckedIn, master.ActionNumbered, master.ActionCleaned, master.ActionCleaningUndone}

// historyText puts a line of history into words.
func (v *visit) historyText(l master.HistoryLine) string {
	if l.Action == master.ActionRuled {
		return v.Or("history.ruled_"+l.Detail.String(), "history.changed")
	}
	if l.Action == master.ActionAdopted && (l.Rule != "" || l.Detail.Key == "history_detail.taken_over_by") {
		return v.T("history.taken_over")
	}
	if l.Action == master.ActionMoved && strings.HasPrefix(l.Detail.Key, "history_detail.was_") {
		return v.describeMove(l.Detail)
	}
	if l.Action == master.ActionRepriced {
		return v.describeRepricing(l.Detail)
	}
	if slices.Contains(unitActions, l.Action) && !l.Detail.IsZero() {
		return v.T("history."+string(l.Action)) + " (" + l.Detail.String() + ")"
	}
	if strings.HasPrefix(l.Detail.Key, "history_detail.room_change_") {
		return locale.Capitalised(v.Message(l.Detail))
	}
	if l.Action == master.ActionConnectionMapped {
		return v.T("history.connection.mapped", "Hub", v.site(l.Detail.String()).Name)
	}
	return v.Or("history."+string(l.Action), "history.changed")
}

// describeMove names the room and the dates that a moved stay had.
func (v *visit) describeMove(was refusal.Message) string {
	var changes []string
	if room, ok := was.Args["Room"].(string); ok {
		changes = append(changes, v.T("history.moved_from", "Room", room))
	}
	if dates, ok := was.Args["Dates"].(night.Range); ok {
		changes = append(changes, v.T("history.redated", "Dates", v.Stay(dates)))
	}
	return strings.Join(changes, " · ")
}

func (v *visit) actor(name string) string { return v.words().Actor(name) }
