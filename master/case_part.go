package master

import (
	"github.com/jackc/pgx/v5"

	"nightbook/master/cause"
	"nightbook/master/night"
)

// CasePart selects cases in the ways that their numbers are split. A zero field does not narrow.
type CasePart struct {
	Scope

	From, To night.Night // Bound a case's first night. To is not itself included.
	Cause    cause.Cause
	// CauseSite is the site that the cause blames.
	CauseSite string
}

// SQL returns the part's conditions on a case c in a property p, each after an AND, and adds their arguments.
func (f CasePart) SQL(args pgx.NamedArgs) (conditions string) {
	narrow := func(given bool, column, name string, value any) {
		if given {
			conditions, args[name] = conditions+` AND `+column+` @`+name, value
		}
	}
	narrow(!f.Account.IsZero(), `p.account_id =`, "part_account", f.Account)
	narrow(!f.Property.IsZero(), `p.id =`, "part_property", f.Property)
	narrow(f.From != 0, `lower(c.nights) >=`, "part_from", f.From)
	narrow(f.To != 0, `lower(c.nights) <`, "part_to", f.To)
	narrow(f.Cause != "", `c.cause =`, "part_cause", f.Cause)
	narrow(f.CauseSite != "", `c.cause_site =`, "part_site", f.CauseSite)
	return conditions
}
