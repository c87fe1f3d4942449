package feed

import (
	"context"

	"github.com/jackc/pgx/v5"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/ground"
	"nightbook/master/night"
	"nightbook/master/refusal"
	"nightbook/reconcile"
)

// AnswerStay applies a person's answer to a stay of the connection, or to some of its
// nights. It returns the stay that then has those nights, or had them last.
func (s *Service) AnswerStay(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, stay master.Stay,
	answer ground.Answer, nights night.Range,
) (master.Stay, error) {
	var ref reconcile.Ref
	err := s.redecide(ctx, tx, e, c, func(m reconcile.Memory, l reconcile.Listing, cal reconcile.Calendar) (plan reconcile.Plan, err error) {
		plan, ref, err = m.ApplyRuling(l, cal, reconcile.Ruling{Ref: refOf(stay.SellerRef), Answer: answer, Nights: nights})
		return plan, err
	})
	if err != nil {
		return master.Stay{}, err
	}
	ruled, err := e.SoldStay(ctx, c.ID, refText(ref))
	if err != nil {
		return master.Stay{}, err
	}
	if nights.Empty() {
		nights = ruled.Dates
	}
	detail := refusal.Verbatim(string(answer))
	return ruled, e.Record(ctx, master.HistoryLine{Action: master.ActionRuled, Room: ruled.Room, Stay: ruled.ID, Nights: night.SetOf(nights), Detail: detail})
}

// Answers returns what a person can say of one of a feed's stays. It is empty for any other stay.
func Answers(ctx context.Context, q master.Querier, stay master.Stay, tonight night.Night) ([]ground.Answer, error) {
	st, err := scanState(q.QueryRow(ctx, selectState, stay.Connection))
	if refusal.CodeOf(err) == refusal.NotFound {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return st.memory.Answers(refOf(stay.SellerRef), tonight), nil
}

// AnswerQuestion applies a person's answer to one of the connection's questions.
func (s *Service) AnswerQuestion(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, question master.Alert, answer ground.Answer) error {
	err := s.redecide(ctx, tx, e, c, func(m reconcile.Memory, l reconcile.Listing, cal reconcile.Calendar) (reconcile.Plan, error) {
		return m.Answer(l, cal, reconcile.Topic(question.Kind), answer), nil
	})
	if err != nil {
		return err
	}
	return e.Record(ctx, master.HistoryLine{Action: master.ActionRuled, Room: c.Room, Nights: question.Nights, Detail: refusal.Verbatim(string(answer))})
}

// UndoEchoAnswer takes back a person's answer that some of the connection's nights are an echo.
func (s *Service) UndoEchoAnswer(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, nights night.Set) error {
	return s.redecide(ctx, tx, e, c, func(m reconcile.Memory, l reconcile.Listing, cal reconcile.Calendar) (reconcile.Plan, error) {
		return m.UndoEcho(l, cal, nights), nil
	})
}

// ReleaseNow reopens the nights that are waiting to, without waiting. Within
// narrows it to some nights, unless it is empty.
func (s *Service) ReleaseNow(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, within night.Range) error {
	err := s.redecide(ctx, tx, e, c, func(m reconcile.Memory, l reconcile.Listing, cal reconcile.Calendar) (reconcile.Plan, error) {
		return m.ReleaseNow(l, cal, within), nil
	})
	if err != nil {
		return err
	}
	detail := refusal.Verbatim(c.Site)
	return e.Record(ctx, master.HistoryLine{Action: master.ActionConnectionReleased, Room: c.Room, Nights: night.SetOf(within), Detail: detail})
}

// Rejoin gives back to one of the connection's stays the parts that an answer cut from it.
func (s *Service) Rejoin(ctx context.Context, tx pgx.Tx, e *master.Editor, c channels.Connection, whole master.Stay, parts []master.Stay) error {
	refs := make([]reconcile.Ref, len(parts))
	for i, part := range parts {
		refs[i] = refOf(part.SellerRef)
	}
	return s.redecide(ctx, tx, e, c, func(m reconcile.Memory, l reconcile.Listing, cal reconcile.Calendar) (reconcile.Plan, error) {
		return m.Rejoin(l, cal, refOf(whole.SellerRef), refs), nil
	})
}
