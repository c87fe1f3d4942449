package rescue

import (
	"context"
	"strings"

	"nightbook/master"
	"nightbook/master/refusal"
)

// Take makes the agent the case's owner, if [Agent.MayTake] allows.
func (w *Work) Take(ctx context.Context) error {
	if err := w.checkOpen(); err != nil || w.agent.Owns(w.Case) {
		return err
	}
	if !w.agent.MayTake(w.Case) {
		return refusal.New(refusal.Conflict, "case.already_taken", "Owner", w.Case.OwnerName)
	}
	return w.take(ctx, "")
}

// MayTakeOver reports whether a colleague has the case. Staff are no host's colleagues. A closed
// case can be taken over too, or nobody could undo the mistake of somebody who has gone home.
func (a Agent) MayTakeOver(c master.Case) bool {
	return c.Owner != "" && !a.Owns(c) && (!a.Host || isHost(c.Owner))
}

// TakeOver takes the case though a colleague has it, and tells them. The note may be empty.
func (w *Work) TakeOver(ctx context.Context, note string) error {
	switch {
	case w.agent.Owns(w.Case):
		return w.leaveNote(ctx, note, !w.agent.Host)
	case w.agent.MayTake(w.Case), w.agent.MayTakeOver(w.Case):
		return w.take(ctx, note)
	}
	return w.CheckMayDecide()
}

func (w *Work) take(ctx context.Context, note string) error {
	if err := checkOnDuty(ctx, w.tx, w.agent, refusal.New(refusal.Conflict, "duty.you_are_off")); err != nil {
		return err
	}
	if w.Case.Escalated && w.Case.Closed == nil { // So that it is not snatched straight back.
		if err := w.restartClock(ctx); err != nil {
			return err
		}
	}
	if w.Case.Owner == "" {
		return w.assign(ctx, w.agent, Entry{Action: ActionTaken, Detail: w.agent.Name}, note)
	}
	return w.assign(ctx, w.agent, Entry{Action: ActionTakenOver, Detail: w.Case.OwnerName}, note)
}

// Reassign gives the case to another agent, or back to the queue if to is zero. The note may be empty.
func (w *Work) Reassign(ctx context.Context, to Agent, note string) error {
	if w.IsWith(to) { // A second tap, or a colleague was quicker. The note is still wanted.
		return w.leaveNote(ctx, note, !w.agent.Host && !to.Host)
	}
	if err := w.CheckMayDecide(); err != nil {
		return err
	}
	if err := CheckAvailable(ctx, w.tx, to); err != nil {
		return err
	}
	return w.assign(ctx, to, Entry{Action: ActionReassigned, Detail: to.Name}, note)
}

// IsWith reports whether the case is open and that agent's, or for the zero agent nobody's.
func (w *Work) IsWith(a Agent) bool { return w.Case.Closed == nil && w.Case.Owner == a.owner() }

// assign changes the owner, and tells those concerned. The note is internal unless a host writes it or is given the case.
func (w *Work) assign(ctx context.Context, to Agent, e Entry, note string) error {
	former, internal := w.Case.Owner, !w.agent.Host && !to.Host
	e.About.From, e.About.To = w.Case.OwnerName, to.Name
	w.Case.Owner, w.Case.OwnerName = to.owner(), to.Name
	if err := w.SaveAndKeepOpen(ctx, e); err != nil {
		return err
	}
	if err := w.leaveNote(ctx, note, internal); err != nil {
		return err
	}
	noteToFormer := note
	if internal && isHost(former) {
		noteToFormer = ""
	}
	if err := w.tell(ctx, former, NewsTakenAway, noteToFormer); err != nil {
		return err
	}
	if to.ID == "" {
		return w.tellTeam(ctx, NewsReturned, note)
	}
	return w.tell(ctx, to.owner(), NewsHandedOver, note)
}

// leaveNote logs the note that goes with a change of owner, unless it is empty or is the case's latest already.
func (w *Work) leaveNote(ctx context.Context, text string, internal bool) error {
	if err := master.CheckNote(text); err != nil || strings.TrimSpace(text) == "" {
		return err
	}
	var repeated bool
	err := w.tx.QueryRow(ctx, `
		SELECT coalesce((SELECT (action, actor, detail) = ($2, $3, $4) FROM case_log WHERE case_id = $1 ORDER BY at DESC, id DESC LIMIT 1), false)`,
		w.Case.ID, ActionNoted, w.agent.Name, text).Scan(&repeated)
	if err != nil || repeated {
		return err
	}
	return w.Log(ctx, Entry{Action: ActionNoted, Detail: text, Internal: internal})
}

func isHost(owner string) bool { return strings.HasPrefix(owner, hostOwner) }
