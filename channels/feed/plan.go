package feed

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/reconcile"
)

// redecide decides and applies with no new poll, as after a person's answer.
func (s *Service) redecide(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, rule decider) error {
	st, err := lockState(ctx, tx, c.ID)
	if err != nil {
		return err
	}
	plan, err := s.decide(ctx, tx, e, c, st, rule)
	if err != nil {
		return err
	}
	if _, err := s.apply(ctx, tx, e, c, st, plan.Plan); err != nil {
		return fmt.Errorf("apply a plan to connection %s: %w", c.ID, err)
	}
	return nil
}

// apply carries out a plan in the calendar and stores its memory. It reports
// whether anything changed.
func (s *Service) apply(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, st state, plan reconcile.Plan) (bool, error) {
	if !plan.PollAt.IsZero() {
		if err := channels.PollBy(ctx, tx, c.ID, plan.PollAt); err != nil {
			return false, err
		}
	}
	stored, err := json.Marshal(plan.Memory)
	if err != nil {
		return false, err
	}
	if bytes.Equal(stored, st.stored) && len(plan.Unshown) == 0 {
		return e.RecordFeed(ctx, c.Seller(), s.reportOf(plan))
	}
	store := func() error {
		if err := s.writePlan(ctx, e, c, plan); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `UPDATE feeds SET memory = $2, revision = revision + 1, settled_version = NULL WHERE connection_id = $1`, c.ID, stored)
		return err
	}
	if len(plan.Changed)+len(plan.Withdrawn) == 0 || !e.IsInside(c.Room) {
		return true, store()
	}
	return true, e.DeferCaseUpdates(ctx, func() error {
		if err := store(); err != nil {
			return err
		}
		return s.refreshOuterRooms(ctx, tx, e, c)
	})
}

// writePlan writes a plan's stays, echo guard and questions into the calendar.
func (s *Service) writePlan(ctx context.Context, e *master.Editor, c channels.Connection, plan reconcile.Plan) error {
	if err := s.writeStays(ctx, e, c, plan); err != nil {
		return err
	}
	for id, nights := range plan.Unshown {
		if err := e.AskAboutUnshown(ctx, c.Seller(), id, nights); err != nil {
			return err
		}
	}
	if plan.EchoGuard != nil {
		if err := e.SetEchoGuard(ctx, c.Seller(), c.Room, *plan.EchoGuard); err != nil {
			return err
		}
	}
	for _, q := range plan.Questions {
		err := e.Ask(ctx, master.Question{
			Topic: master.AlertKind(q.Topic), Seller: c.Seller(), Room: c.Room, Nights: q.Nights, Answers: q.Answers, New: q.New, UrgentFrom: q.UrgentFrom,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) writeStays(ctx context.Context, e *master.Editor, c channels.Connection, plan reconcile.Plan) error {
	sales := make([]master.Sale, len(plan.Changed))
	var newSales []master.Sale
	for i, claim := range plan.Changed {
		sales[i] = master.Sale{
			Ref: refText(claim.Ref), Room: c.Room, Kind: master.Kind(claim.Kind), Dates: claim.Dates, Nights: claim.Nights, Opens: claim.Opens,
			Units: 1, UID: claim.UID, Code: claim.Code, Link: claim.Link, Summary: claim.Summary, SplitFrom: refText(claim.SplitFrom), Review: plan.FirstPoll,
			MayBeEcho: claim.MayBeEcho, Expected: claim.Expected,
			Leaving: claim.Leaving, Linked: claim.Linked,
		}
		if claim.New && claim.SplitFrom == 0 {
			newSales = append(newSales, sales[i])
		}
	}
	withdrawn := make([]master.Withdrawal, len(plan.Withdrawn))
	for i, w := range plan.Withdrawn {
		withdrawn[i] = master.Withdrawal{Ref: refText(w.Ref), From: w.From, Rule: w.Rule}
	}
	// A stay that the first read lacks was not in the site's calendar, so later entries may be other guests.
	var matchRule ground.Rule
	if plan.FirstPoll {
		matchRule = ground.SameEntry
	}
	duplicates, err := e.Adopt(ctx, c.Seller(), newSales, matchRule)
	if err != nil {
		return err
	}
	for i := range sales {
		sales[i].PossibleDuplicates = duplicates[sales[i].Ref]
	}
	for _, ref := range plan.Detached {
		kept, err := e.KeepAsOurs(ctx, c.ID, refText(ref))
		if err != nil {
			return err
		}
		if pairWith(kept, sales, plan.Changed) {
			continue
		}
		if err := e.AskStillComing(ctx, c.Seller(), kept); err != nil {
			return err
		}
	}
	report := s.reportOf(plan)
	report.Sales, report.Withdrawn = sales, withdrawn
	_, err = e.RecordFeed(ctx, c.Seller(), report)
	return err
}

// reportOf returns what the plan's entries say of their guests.
func (s *Service) reportOf(plan reconcile.Plan) master.FeedReport {
	report := master.FeedReport{Entries: make(map[string]master.FeedEntry, len(plan.Entries)), Issuer: s.Sites.Issuer}
	for ref, entry := range plan.Entries {
		g := entry.Guest
		report.Entries[refText(ref)] = master.FeedEntry{Code: entry.Code, Guest: master.FeedGuest{
			Guest: master.Guest{Name: g.Name, Phone: g.Phone, Party: g.Party, Email: g.Email}, PhoneEnding: g.PhoneEnding,
		}}
	}
	return report
}

// pairWith makes a kept stay a possible duplicate of each new sale on its nights, and reports whether there is any.
func pairWith(kept master.Stay, sales []master.Sale, claims []reconcile.Claim) (paired bool) {
	for i, claim := range claims {
		if claim.New && claim.Nights.Overlaps(kept.Nights) {
			sales[i].PossibleDuplicates = append(sales[i].PossibleDuplicates, kept)
			paired = true
		}
	}
	return paired
}

func refText(ref reconcile.Ref) string {
	if ref == 0 {
		return ""
	}
	return strconv.Itoa(int(ref))
}

func refOf(text string) reconcile.Ref {
	n, _ := strconv.Atoi(text) // Zero names no stay.
	return reconcile.Ref(n)
}
