// Package rescue takes a clash to a guest with a bed and a settled bill: owners,
// advice, options, offers, and who pays. The case itself is a [master.Case].
package rescue

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"nightbook/master"
	"nightbook/master/night"
	"nightbook/master/refusal"
)

// Agent is somebody acting on a case.
type Agent struct {
	ID   string // Empty for a guest, a receiving host or the daemon, who own no case.
	Name string
	// Overrides lets them act on a case that somebody else has taken.
	Overrides bool
	// Host says that they are the property's host, and not the platform's staff.
	Host    bool
	Account master.AccountID // A host's.
}

// OtherHost is the actor of what a host does in another account's calendar or case.
const OtherHost = "another host"

// at returns the agent as a property knows them. To another account a host has no name, and owns no case.
func (a Agent) at(p master.Property) Agent {
	if a.Host && a.Account != p.Account {
		return Agent{Name: OtherHost}
	}
	return a
}

const hostOwner = "host:"

// owner is how the agent is stored on a case that they have taken.
func (a Agent) owner() string {
	if a.Host {
		return hostOwner + a.ID
	}
	return a.ID
}

// Owns reports whether the agent has taken the case.
func (a Agent) Owns(c master.Case) bool { return a.ID != "" && c.Owner == a.owner() }

// MayDecide reports whether nobody else's having the case stands in the agent's way.
func (a Agent) MayDecide(c master.Case) bool {
	return a.ID == "" || a.Overrides || c.Owner == "" || a.Owns(c)
}

// MayDecline reports whether the agent can end an open offer: whoever may decide its case,
// and the host who would take the guest in.
func (a Agent) MayDecline(c master.Case, o Offer) bool {
	return a.MayDecide(c) || a.Host && o.Host != o.Property && o.HostAccount == a.Account
}

// MayTake reports whether the case is there for the taking: nobody has it, or
// their time is up. Staff can always take a case from its host.
func (a Agent) MayTake(c master.Case) bool {
	return c.Closed == nil && !a.Owns(c) && (c.Owner == "" || c.Escalated || !a.Host && isHost(c.Owner))
}

// Work is one agent's transaction on one case. After any error the transaction
// must be rolled back.
type Work struct {
	Case master.Case

	tx        pgx.Tx
	agent     Agent
	home      *master.Editor
	editors   map[master.PropertyID]*master.Editor
	offers    []Offer
	playbooks Playbooks
}

// Begin locks the case's property, those that its offers are in, and any others
// given, all in id order. It then acts on what has happened to the offers meanwhile.
func Begin(ctx context.Context, tx pgx.Tx, id master.CaseID, agent Agent, playbooks Playbooks, others ...master.PropertyID) (*Work, error) {
	w := &Work{tx: tx, agent: agent, playbooks: playbooks, editors: map[master.PropertyID]*master.Editor{}}
	w.Case.ID = id
	if err := w.reload(ctx); err != nil {
		return nil, err
	}
	properties := append(slices.Clone(others), w.Case.Property)
	for _, o := range w.offers {
		if o.matters() {
			properties = append(properties, o.Host)
		}
	}
	slices.SortFunc(properties, master.PropertyID.Compare)
	properties = slices.Compact(properties)
	for _, property := range properties {
		e, err := lockAs(ctx, tx, property, agent)
		// A property that once took a guest may have left since. Its editor is then nil.
		if err != nil && (refusal.CodeOf(err) != refusal.NotFound || property == w.Case.Property || slices.Contains(others, property)) {
			return nil, err
		}
		w.editors[property] = e
	}
	w.home = w.editors[w.Case.Property]
	w.agent = agent.at(w.home.Property())
	if err := w.reload(ctx); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(w.offers, func(o Offer) bool { return o.matters() && !slices.Contains(properties, o.Host) }) {
		return nil, refusal.New(refusal.Conflict, "case.offer_just_made")
	}
	return w, w.catchUp(ctx)
}

func lockAs(ctx context.Context, tx pgx.Tx, id master.PropertyID, agent Agent) (*master.Editor, error) {
	p, err := master.GetProperty(ctx, tx, id)
	if err != nil {
		return nil, err
	}
	return master.Lock(ctx, tx, id, agent.at(p).Name)
}

func (w *Work) reload(ctx context.Context) (err error) {
	if w.Case, err = master.GetCase(ctx, w.tx, w.Case.ID); err != nil {
		return err
	}
	w.offers, err = Offers(ctx, w.tx, OfferFilter{Case: w.Case.ID}, master.Page[Offer]{})
	return err
}

// Home returns the editor of the case's property.
func (w *Work) Home() *master.Editor { return w.home }

// Properties returns those that the work has locked, and so may have changed.
func (w *Work) Properties() []master.PropertyID { return slices.Collect(maps.Keys(w.editors)) }

func (w *Work) tonight() night.Night { return w.home.Property().Tonight(w.home.Now()) }

// CheckRevision refuses to go on if the case has changed since that revision was read.
func (w *Work) CheckRevision(revision int) error {
	if revision != w.Case.Revision {
		return refusal.New(refusal.Conflict, "case.changed").At("revision")
	}
	return nil
}

func (w *Work) checkOpen() error {
	if w.Case.Closed != nil {
		return refusal.New(refusal.Conflict, "case.closed")
	}
	return nil
}

func (w *Work) checkOwner() error {
	switch {
	case w.agent.MayDecide(w.Case):
		return nil
	case w.agent.MayTake(w.Case), w.agent.MayTakeOver(w.Case):
		return refusal.New(refusal.Conflict, "case.held_by_colleague", "Owner", w.Case.OwnerName)
	}
	return refusal.New(refusal.Conflict, "case.held_by_other", "Owner", w.Case.OwnerName)
}

// CheckMayDecide refuses a case that has closed, or that somebody else has.
func (w *Work) CheckMayDecide() error { return cmp.Or(w.checkOpen(), w.checkOwner()) }

// beginDecision readies an open case for a decision. It refuses one that somebody else
// has, takes one that nobody has, and keeps it from closing by itself.
func (w *Work) beginDecision(ctx context.Context) error {
	if err := w.checkOpen(); err != nil {
		return err
	}
	if w.Case.Owner == "" && w.agent.ID != "" {
		return w.Take(ctx)
	}
	return w.checkOwner()
}

// SaveAndKeepOpen keeps the case from closing by itself, without taking it.
func (w *Work) SaveAndKeepOpen(ctx context.Context, e Entry) error {
	w.Case.Touched = cmp.Or(w.Case.Touched, new(w.home.Now()))
	return w.save(ctx, e)
}

// save stores the case's [master.CaseHandling], and a line in its audit trail.
func (w *Work) save(ctx context.Context, e Entry) (err error) {
	if w.Case, err = w.home.SaveCase(ctx, w.Case.ID, w.Case.CaseHandling); err != nil {
		return err
	}
	return w.Log(ctx, e)
}
