package rescue

import (
	"context"
	"slices"
	"strings"

	"nightbook/master"
	"nightbook/master/refusal"
)

// Note adds a note. Anybody who can see the case may, even once it has closed.
func (w *Work) Note(ctx context.Context, text string) error { return w.note(ctx, text, false) }

// InternalNote adds a note that only support and operators can write or read.
func (w *Work) InternalNote(ctx context.Context, text string) error {
	if w.agent.Host {
		return refusal.New(refusal.Forbidden, "access.wrong_role", "Role", "host").At("internal")
	}
	return w.note(ctx, text, true)
}

func (w *Work) note(ctx context.Context, text string, internal bool) error {
	if strings.TrimSpace(text) == "" {
		return refusal.BadField("note", "input.empty")
	}
	if err := master.CheckNote(text); err != nil {
		return err
	}
	if err := w.Log(ctx, Entry{Action: ActionNoted, Detail: text, Internal: internal}); err != nil || isHost(w.Case.Owner) {
		return err
	}
	return w.tell(ctx, w.Case.Owner, NewsNoted, "")
}

// Visible returns the entries that the agent may read: for a host, none that is internal.
func (a Agent) Visible(entries []Entry) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Internal && a.Host })
}
