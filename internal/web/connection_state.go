package web

import (
	"slices"
	"time"

	"nightbook/channels"
	"nightbook/internal/app"
	"nightbook/master/refusal"
)

// linkState is how a connection is doing, for parts/connection.html.
type linkState struct {
	Name        string // The site's, or the host's own for a partner.
	Tone, Badge string
	// In is what comes from the site, and Out what goes to it.
	In, Out flow
}

// flow is one direction of a connection, in words.
type flow struct {
	Text  string
	Tone  string          // Empty if all is well.
	Cause refusal.Message // Why it is failing.
	badge string          // The key of its badge, if nothing is broken and the other direction's is no worse.
}

// Tones, from the calmest.
var tones = []string{"", "info", "warn", "bad"}

func (v *visit) linkName(c app.Connection) string {
	if c.Name != "" && (c.Feed == nil || c.Site == "other") {
		return c.Name
	}
	return v.site(c.Site).Name
}

func (v *visit) linkState(c app.Connection) linkState {
	s := linkState{Name: v.linkName(c), In: v.reading(c)}
	s.Out = v.sending(c, s.Name)
	switch condition := c.Status.Condition; {
	case condition.Broken():
		s.Tone, s.Badge = "bad", v.T("state."+string(condition))
	case s.In.badge != "" && slices.Index(tones, s.In.Tone) >= slices.Index(tones, s.Out.Tone):
		s.Tone, s.Badge = s.In.Tone, v.T("state."+s.In.badge)
	case s.Out.badge != "":
		s.Tone, s.Badge = s.Out.Tone, v.T("state."+s.Out.badge)
	default:
		s.Tone, s.Badge = "good", v.T("state.working")
	}
	return s
}

func (v *visit) reading(c app.Connection) flow {
	ago := v.agoIfEver(c.Health.LastSuccess)
	switch c.Status.Read {
	case channels.ReadNotPolled:
		return flow{Text: v.T("state.sends_own")}
	case channels.ReadUnmapped:
		return flow{Text: v.T("state.unmapped"), Tone: "warn", badge: "unfinished"}
	case channels.ReadFailing:
		if ago == "" {
			return flow{Text: v.T("state.never_read"), Tone: "bad", Cause: c.Health.LastError}
		}
		return flow{Text: v.T("state.unread", "Ago", ago), Tone: "bad", Cause: c.Health.LastError}
	case channels.ReadInPart:
		return flow{Text: v.T("state.read_in_part", "Ago", ago), Tone: "bad"}
	case channels.ReadByHand:
		return flow{Text: v.T("state.in_by_hand")}
	case channels.ReadNoLink:
		return flow{Text: v.T("state.no_link"), Tone: "warn", badge: "one_way"}
	case channels.ReadStarting:
		return flow{Text: v.T("state.first_read"), Tone: "info", badge: "starting"}
	default:
		return flow{Text: v.T("state.read", "Ago", ago)}
	}
}

func (v *visit) sending(c app.Connection, name string) flow {
	if c.Feed != nil {
		return v.fetching(c, name)
	}
	all := c.Push.Overall()
	switch c.Status.Send {
	case channels.SendPaused:
		return flow{Text: v.T("state.out_paused"), Tone: "bad", Cause: c.Push.Paused}
	case channels.SendFailing:
		return flow{Text: v.T("state.out_failing"), Tone: "bad", Cause: all.LastError}
	case channels.SendRefused:
		return flow{Text: v.T("state.refused", "Count", all.Refused), Tone: "bad"}
	case channels.SendOff:
		return flow{Text: v.T("state.out_nothing"), Tone: "warn", badge: "one_way"}
	case channels.SendStarting:
		return flow{Text: v.T("state.out_waiting"), Tone: "info", badge: "starting"}
	default:
		if all.WaitingSince != nil {
			return flow{Text: v.T("state.out_waiting")}
		}
		return flow{Text: v.T("state.sent", "Ago", v.agoIfEver(all.LastSent))}
	}
}

func (v *visit) fetching(c app.Connection, name string) flow {
	ago := v.agoIfEver(c.Feed.LastFetched)
	switch c.Status.Send {
	case channels.SendByHand:
		if ago == "" {
			return flow{Text: v.T("state.out_by_hand"), badge: "by_hand"}
		}
		return flow{Text: v.T("state.ticked", "Ago", ago), badge: "by_hand"}
	case channels.SendLinkReplaced:
		return flow{Text: v.T("state.link_replaced", "Site", name), Tone: "bad"}
	case channels.SendNeverFetched:
		return flow{Text: v.T("state.never_fetched", "Site", name), Tone: "warn", badge: "unfinished"}
	case channels.SendFetchStopped:
		return flow{Text: v.T("state.fetched", "Site", name, "Ago", ago), Tone: "bad"}
	default:
		return flow{Text: v.T("state.fetched", "Site", name, "Ago", ago)}
	}
}

func (v *visit) agoIfEver(at *time.Time) string {
	if at == nil {
		return ""
	}
	return v.Ago(*at)
}
