package web

import (
	"slices"
	"time"

	"nightbook/channels"
	"nightbook/channels/manual"
	"nightbook/internal/app"
	"nightbook/internal/notify"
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
	Tone  string // Empty if all is well.
	Cause string // Why it is failing, as it was stored.
	badge string // The key of the badge that it earns, unless the other direction's is worse.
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
	if c.Feed != nil {
		s.Out = v.fetching(c, s.Name)
	} else {
		s.Out = v.sending(c)
	}
	worst := s.In
	if slices.Index(tones, s.Out.Tone) > slices.Index(tones, s.In.Tone) || s.In.badge == "" {
		worst = s.Out
	}
	if s.Tone, s.Badge = worst.Tone, v.Or("state."+worst.badge, "state.working"); worst.badge == "" {
		s.Tone = "good"
	}
	return s
}

func (v *visit) reading(c app.Connection) flow {
	switch h := c.Health; {
	case c.Feed == nil && c.Channex == nil:
		return flow{Text: v.T("state.sends_own")}
	case c.Channex != nil && len(c.Channex.Rooms) == 0:
		return flow{Text: v.T("state.unmapped"), Tone: "warn", badge: "unfinished"}
	case h.Failures > 0 && h.LastSuccess == nil:
		return flow{v.T("state.never_read"), "bad", h.LastError, "unreadable"}
	case h.Failures > 0:
		return flow{v.T("state.unread", "Ago", v.Ago(*h.LastSuccess)), "bad", h.LastError, "unreadable"}
	case h.Partial:
		return flow{Text: v.T("state.read_in_part", "Ago", v.Ago(*h.LastSuccess)), Tone: "bad", badge: "partly_read"}
	case h.NextPoll == nil && c.Kind == manual.Kind:
		return flow{Text: v.T("state.in_by_hand")}
	case h.NextPoll == nil && c.Feed != nil:
		return flow{Text: v.T("state.no_link"), Tone: "warn", badge: "one_way"}
	case h.LastSuccess == nil:
		return flow{Text: v.T("state.first_read"), Tone: "info", badge: "starting"}
	default:
		return flow{Text: v.T("state.read", "Ago", v.Ago(*h.LastSuccess))}
	}
}

func (v *visit) fetching(c app.Connection, name string) flow {
	profile, _ := v.server.app.Sites().Get(c.Site)
	switch at := c.Feed.LastFetched; {
	case c.Kind == manual.Kind && at == nil:
		return flow{Text: v.T("state.out_by_hand"), badge: "by_hand"}
	case c.Kind == manual.Kind:
		return flow{Text: v.T("state.ticked", "Ago", v.Ago(*at)), badge: "by_hand"}
	case c.Feed.LinkReplaced:
		return flow{Text: v.T("state.link_replaced", "Site", name), Tone: "bad", badge: "not_fetching"}
	case at == nil:
		return flow{Text: v.T("state.never_fetched", "Site", name), Tone: "warn", badge: "unfinished"}
	case v.Now.Sub(*at) >= notify.Silence(profile):
		return flow{Text: v.T("state.fetched", "Site", name, "Ago", v.Ago(*at)), Tone: "bad", badge: "not_fetching"}
	default:
		return flow{Text: v.T("state.fetched", "Site", name, "Ago", v.Ago(*at))}
	}
}

func (v *visit) sending(c app.Connection) flow {
	if c.Push.Paused != "" {
		return flow{v.T("state.out_paused"), "bad", c.Push.Paused, "paused"}
	}
	if i := slices.IndexFunc(c.Push.Streams, func(s channels.StreamStatus) bool { return s.Failing }); i >= 0 {
		return flow{v.T("state.out_failing"), "bad", c.Push.Streams[i].LastError, "not_sending"}
	}
	var sent time.Time
	var refused int
	var waiting bool
	for _, s := range c.Push.Streams {
		if s.LastSent != nil && s.LastSent.After(sent) {
			sent = *s.LastSent
		}
		refused, waiting = max(refused, s.Refused), waiting || s.WaitingSince != nil
	}
	switch {
	case len(c.Push.Streams) == 0:
		return flow{Text: v.T("state.out_nothing"), Tone: "warn", badge: "one_way"}
	case refused > 0:
		return flow{Text: v.T("state.refused", "Count", refused), Tone: "bad", badge: "not_sending"}
	case sent.IsZero():
		return flow{Text: v.T("state.out_waiting"), Tone: "info", badge: "starting"}
	case waiting:
		return flow{Text: v.T("state.out_waiting")}
	default:
		return flow{Text: v.T("state.sent", "Ago", v.Ago(sent))}
	}
}
