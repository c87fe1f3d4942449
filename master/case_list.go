package master

import (
	"cmp"
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"nightbook/master/night"
	"nightbook/master/phone"
	"nightbook/master/refusal"
)

// CaseFilter selects cases.
type CaseFilter struct {
	Scope
	CaseSearch

	Open, Closed bool
	// Review selects the cases of one seller's review.
	Review ConnectionID
	// FoldReviews lists only the first open case of each review.
	FoldReviews bool
	// Unescalated selects the overdue cases, outside reviews, that have not been escalated.
	Unescalated bool
}

// CaseSearch is what somebody is looking for among cases. A zero field does not narrow. A case's
// guests are those of every stay that has been in it, and any of them can meet each field.
type CaseSearch struct {
	// Text is words, in any order, of a guest's name or booking code, or of the property's
	// name and town; or a guest's or the host's phone number, however either was typed.
	Text string
	Town string
	Site string // As [Stay.SoldBy] gives it.
	// FirstArrival and LastArrival bound a guest's check-in. Both are included, and the first alone is that day.
	FirstArrival, LastArrival night.Night
	// Owners are values of [CaseHandling.Owner].
	Owners []string
	Part   CasePart
}

// Narrows reports whether any field is set.
func (s CaseSearch) Narrows() bool {
	return s.Text+s.Town+s.Site != "" || s.FirstArrival != 0 || s.LastArrival != 0 || s.Owners != nil || s.Part != CasePart{}
}

func (s CaseSearch) check() error {
	if s.LastArrival != 0 && s.LastArrival < s.FirstArrival {
		return refusal.BadField("arrival_last", "queue.arrivals_reversed")
	}
	return cmp.Or(CheckLine("q", s.Text), CheckLine("town", s.Town), CheckLine("site", s.Site), CheckLine("agent", strings.Join(s.Owners, " ")),
		CheckLine("cause", string(s.Part.Cause)), CheckLine("cause_site", s.Part.CauseSite))
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// wordPatterns returns a LIKE pattern for each word of a text, in lower case.
func wordPatterns(text string) (patterns []string) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(text), ",", " ")) {
		patterns = append(patterns, "%"+likeEscaper.Replace(word)+"%")
	}
	return patterns
}

// hasGuest is the SQL that says whether a case c has a guest g who meets a condition.
func hasGuest(condition string) string {
	return `EXISTS (SELECT FROM case_guests g WHERE g.case_id = c.id AND (` + condition + `))`
}

// sql returns the search's conditions on a case c in a property p, and adds their arguments.
func (s CaseSearch) sql(args pgx.NamedArgs) (conditions string) {
	if args["words"] = wordPatterns(s.Text); s.Text != "" {
		guest := `g.words LIKE ALL(@words)`
		house := `lower(name || ' ' || town) LIKE ALL(@words)`
		if sought := phone.Sought(s.Text); sought != nil {
			args["sought"], args["runs"], args["digits"] = sought, wordPatterns(strings.Join(sought, " ")), sought[0]
			// Some feeds give no more of a number than its end.
			guest += ` OR g.digits LIKE ANY(@runs) OR g.digits = '' AND g.phone_ending <> '' AND @digits LIKE '%' || g.phone_ending`
			house += ` OR ` + hasPhone("phone", "@sought")
		}
		conditions += ` AND (c.property_id IN (SELECT id FROM properties WHERE ` + house + `) OR ` + hasGuest(guest) + `)`
	}
	if args["town"] = wordPatterns(s.Town); s.Town != "" {
		conditions += ` AND lower(p.town) LIKE ALL(@town)`
	}
	if args["site"] = s.Site; s.Site != "" {
		conditions += ` AND ` + hasGuest(`g.sold_by = @site`)
	}
	if s.FirstArrival != 0 || s.LastArrival != 0 {
		args["first"], args["last"] = s.FirstArrival, cmp.Or(s.LastArrival, s.FirstArrival)
		conditions += ` AND ` + hasGuest(`g.check_in BETWEEN @first AND @last`)
	}
	if args["owners"] = s.Owners; s.Owners != nil {
		conditions += ` AND c.owner = ANY(@owners)`
	}
	return conditions + s.Part.SQL(args)
}

// urgency orders open cases: a guest at the door first and reviews last. In between,
// what is due within half an hour, then within two hours, then later; and within
// each of those, confirmed before suspected.
const urgency = `NOT c.at_door, c.review_id IS NOT NULL, c.due_at > nightbook_now() + '30m', c.due_at > nightbook_now() + '2h',
	c.certainty, c.due_at, c.id`

// The ends of the queries for open and for closed cases.
const (
	openCases = `c.closed_at IS NULL
		AND NOT (@fold AND EXISTS (
			SELECT FROM cases o WHERE o.property_id = c.property_id AND o.closed_at IS NULL
				AND o.review_id = c.review_id AND (o.due_at, o.id) < (c.due_at, c.id)))
		AND (NOT @unescalated OR NOT c.escalated AND c.review_id IS NULL AND c.due_at <= nightbook_now())
		AND (@after::uuid IS NULL OR (` + urgency + `) > (SELECT ` + urgency + ` FROM cases c WHERE id = @after AND (closed_at IS NULL OR NOT @closed_too)))
		ORDER BY ` + urgency
	closedCases = `c.closed_at IS NOT NULL
		AND NOT EXISTS (SELECT FROM cases a WHERE a.id = @after AND (c.closed_at, a.id) >= (a.closed_at, c.id))
		ORDER BY c.closed_at DESC, c.id`
)

// Cases lists the open cases, the most urgent first, and then the closed ones, the latest first.
func Cases(ctx context.Context, q Querier, f CaseFilter, page Page[Case]) (cases []Case, err error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	args := pgx.NamedArgs{
		"account": f.Account, "property": f.Property, "review": f.Review, "fold": f.FoldReviews, "unescalated": f.Unescalated,
		"after": page.After, "closed_too": f.Closed, "limit": page.Limit,
	}
	query := selectCases + `JOIN properties p ON p.id = c.property_id
		WHERE p.deleted_at IS NULL AND (@account::uuid IS NULL OR p.account_id = @account) AND (@property::uuid IS NULL OR p.id = @property)
			AND (@review::uuid IS NULL OR c.review_id = @review)` + f.sql(args) + ` AND `
	const limit = ` LIMIT nullif(@limit, 0)`
	if f.Open {
		if cases, err = list(ctx, q, scanCase, query+openCases+limit, args); err != nil {
			return nil, err
		}
	}
	if !f.Closed || page.Limit > 0 && len(cases) == page.Limit {
		return cases, nil
	}
	args["limit"] = max(page.Limit-len(cases), 0)
	closed, err := list(ctx, q, scanCase, query+closedCases+limit, args)
	return append(cases, closed...), err
}
