package recheck

import (
	"context"
	"slices"
	"strings"

	"nightbook/channels"
	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Unchecked names, by id, the sites that may have sold a claim's nights unseen.
type Unchecked struct {
	Unread []string // They could not be read whole just before.
	TooFar []string // They do not export guests that far ahead.
}

// Sites returns them all, each once.
func (u Unchecked) Sites() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(u.Unread, u.TooFar))))
}

// BeforeSelling is [Service.Poll] for a claim that would gain those nights. A person is
// told what is unchecked, and may go ahead. A booking app is refused while a site is
// stale or the nights are too far ahead, and a property may choose to refuse everybody
// whenever anything is unchecked.
func (r *Service) BeforeSelling(ctx context.Context, isApp bool, property master.PropertyID, room master.RoomID, nights night.Set) (Unchecked, error) {
	sources, unread, err := r.Poll(ctx, property, room)
	if err != nil {
		return Unchecked{}, err
	}
	return r.judge(ctx, isApp, sources, unread, nights)
}

// AsLastRead is what [Service.BeforeSelling] would say if every site answered as it last did. It reads no site.
func (r *Service) AsLastRead(ctx context.Context, isApp bool, room master.RoomID, nights night.Set) (Unchecked, error) {
	byRoom, err := r.sources(ctx, r.Pool, room)
	if err != nil {
		return Unchecked{}, err
	}
	unread := slices.DeleteFunc(slices.Clone(byRoom[room]), func(s channels.Source) bool { return !s.Due || !s.Health.Failing() })
	return r.judge(ctx, isApp, byRoom[room], unread, nights)
}

func (r *Service) judge(ctx context.Context, isApp bool, sources, unread []channels.Source, nights night.Set) (Unchecked, error) {
	if len(sources) == 0 {
		return Unchecked{}, nil
	}
	if nights.Bounds().To > sources[0].Coming.From.Add(master.HorizonDays) {
		return Unchecked{}, nil // The calendar refuses these itself, and says why.
	}
	unseen, err := r.unseenNights(ctx, r.Pool, sources, nights)
	if err != nil {
		return Unchecked{}, err
	}
	far := slices.DeleteFunc(slices.Clone(sources), func(s channels.Source) bool { return unseen[s.ID].Empty() })
	stale := slices.DeleteFunc(slices.Clone(unread), func(s channels.Source) bool { return !s.Stale })
	strict := sources[0].RefuseUnchecked
	switch {
	case len(far) > 0 && (isApp || strict):
		return Unchecked{}, r.refuseTooFar(far[0].Site, unseen[far[0].ID])
	case len(stale) > 0 && isApp:
		return Unchecked{}, refusal.New(refusal.Unchecked, "unchecked.stale", "Sites", r.siteNames(stale))
	case len(unread) > 0 && strict:
		return Unchecked{}, refusal.New(refusal.Unchecked, "unchecked.unread", "Sites", r.siteNames(unread))
	}
	return Unchecked{Unread: sitesOf(unread), TooFar: sitesOf(far)}, nil
}

func (r *Service) refuseTooFar(site string, nights night.Set) error {
	profile, _ := r.Feeds.Sites.Get(site)
	refused := refusal.New(refusal.TooFarAhead, "unchecked.too_far_ahead", "Site", profile.Name, "Days", profile.GuestHorizonDays)
	refused.Nights = nights
	return refused
}

// unseenNights returns, for each source, those of the nights that lie beyond where its
// site exports guests and that its feed does not show shut.
func (r *Service) unseenNights(ctx context.Context, q master.Querier, sources []channels.Source, nights night.Set) (map[master.ConnectionID]night.Set, error) {
	unseen := map[master.ConnectionID]night.Set{}
	var ids []master.ConnectionID
	for _, s := range sources {
		profile, _ := r.Feeds.Sites.Get(s.Site)
		far := nights.From(s.Coming.From.Add(profile.GuestHorizonDays))
		if profile.GuestHorizonDays > 0 && !far.Empty() {
			unseen[s.ID], ids = far, append(ids, s.ID)
		}
	}
	if len(ids) == 0 {
		return unseen, nil
	}
	feeds, err := r.Feeds.Describe(ctx, q, ids)
	for id, details := range feeds {
		shut := details.Held.Minus(details.Waiting).Union(details.Echoes)
		unseen[id] = unseen[id].Minus(shut)
	}
	return unseen, err
}

func sitesOf(sources []channels.Source) []string {
	var sites []string
	for _, s := range sources {
		sites = append(sites, s.Site)
	}
	slices.Sort(sites)
	return slices.Compact(sites)
}

func (r *Service) siteNames(sources []channels.Source) string {
	names := sitesOf(sources)
	for i, site := range names {
		if profile, known := r.Feeds.Sites.Get(site); known {
			names[i] = profile.Name
		} else if hub, ok := channels.DriverAs[channels.Hub](r.Drivers, channels.Kind(site)); ok {
			names[i] = hub.Name()
		}
	}
	return strings.Join(names, ", ")
}
