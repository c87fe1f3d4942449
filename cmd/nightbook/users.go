package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"nightbook/internal/app"
	"nightbook/internal/auth"
	"nightbook/internal/daemon"
	"nightbook/master"
)

// commandLine is who commands act as. Whoever can run them has the database anyway.
var commandLine = auth.Token{Role: auth.Operator, Name: "command line"}

type usersCommand struct {
	List   listUsers  `cmd:"" help:"List the people who can sign in, and those invited."`
	Invite inviteUser `cmd:"" help:"Add a person, and print the link with which they choose a password."`
	Reset  resetUser  `cmd:"" help:"Print a link with which a person chooses a new password."`
	Remove removeUser `cmd:"" help:"Remove a person, and sign them out everywhere."`
}

type userJSON struct {
	ID       auth.PersonID    `json:"id"`
	Name     string           `json:"name"`
	Email    string           `json:"email"`
	Role     auth.Role        `json:"role"`
	Account  master.AccountID `json:"account,omitzero"`
	Language string           `json:"language,omitempty"`
	Joined   bool             `json:"joined"`
	Created  time.Time        `json:"created"`
}

type listUsers struct{ Installation }

func (cmd *listUsers) Run(ctx context.Context, c console) error {
	return cmd.with(ctx, c, func(d *daemon.Daemon) error {
		people, peopleErr := d.App.People(ctx, commandLine, master.AccountID{}, "", master.Page[auth.Person]{})
		accounts, accountsErr := d.App.Accounts(ctx, commandLine, master.Page[master.Account]{})
		if err := cmp.Or(peopleErr, accountsErr); err != nil {
			return err
		}
		names := map[master.AccountID]string{{}: "all"}
		for _, a := range accounts {
			names[a.ID] = a.Name
		}
		var words strings.Builder
		table, items := tabwriter.NewWriter(&words, 0, 0, 2, ' ', 0), []userJSON{}
		fmt.Fprintln(table, "EMAIL\tROLE\tSTATE\tNAME\tACCOUNT")
		for _, p := range people {
			state := "invited"
			if p.Joined {
				state = "joined"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", p.Email, p.Role, state, p.Name, names[p.Account])
			items = append(items, userJSON(p))
		}
		return errors.Join(table.Flush(), cmd.print(c, map[string][]userJSON{"items": items}, words.String()))
	})
}

type inviteUser struct {
	Email    string    `arg:"" help:"The address that they will sign in with."`
	Name     string    `required:"" help:"Their name."`
	Role     auth.Role `enum:"host,support,operator" default:"host" help:"host, support or operator."`
	Account  string    `placeholder:"NAME" help:"A host's account, by name or id. Not needed while there is only one."`
	Language string    `placeholder:"en|hi" help:"The language of their pages. By default their browser's."`

	Installation
}

func (cmd *inviteUser) Run(ctx context.Context, c console) error {
	return cmd.with(ctx, c, func(d *daemon.Daemon) (err error) {
		p := auth.Person{Name: cmd.Name, Email: cmd.Email, Role: cmd.Role, Language: cmd.Language}
		if cmd.Role == auth.Host || cmd.Account != "" {
			if p.Account, err = cmd.account(ctx, d.App); err != nil {
				return err
			}
		}
		link, err := d.App.Invite(ctx, commandLine, p)
		if err != nil {
			return err
		}
		return cmd.printLink(c, link)
	})
}

func (cmd *inviteUser) account(ctx context.Context, a *app.App) (master.AccountID, error) {
	accounts, err := a.Accounts(ctx, commandLine, master.Page[master.Account]{})
	accounts = slices.DeleteFunc(accounts, func(a master.Account) bool {
		return cmd.Account != "" && cmd.Account != a.ID.String() && !strings.EqualFold(cmd.Account, a.Name)
	})
	switch {
	case err != nil:
	case len(accounts) == 1:
		return accounts[0].ID, nil
	case len(accounts) == 0 && cmd.Account == "":
		err = errors.New("there is no account for a host yet: set up first, or invite with --role operator")
	case len(accounts) == 0:
		err = fmt.Errorf("--account: there is no account %q", cmd.Account)
	case cmd.Account == "":
		err = errors.New("there are several accounts: name the host's with --account")
	default:
		err = fmt.Errorf("--account: several have that name, so give an id, such as %s or %s", accounts[0].ID, accounts[1].ID)
	}
	return master.AccountID{}, err
}

func (i *Installation) printLink(c console, l app.Link) error {
	words := fmt.Sprintf("Send this link to %s. It works once, until %s.\n\n    %s\n\n", l.Person.Name, localTime(l.Expires), l.URL)
	if l.Mailed {
		words += "The daemon will mail one to " + l.Person.Email + " too.\n"
	}
	return i.print(c, struct {
		userJSON

		Link    string    `json:"link"`
		Expires time.Time `json:"expires"`
		Mailed  bool      `json:"mailed"`
	}{userJSON(l.Person), l.URL, l.Expires, l.Mailed}, words)
}

// OneUser is the arguments of a command about one person.
type OneUser struct {
	Email string `arg:"" help:"The address that they sign in with."`

	Installation
}

func (cmd *OneUser) withPerson(ctx context.Context, c console, f func(*app.App, auth.PersonID) error) error {
	return cmd.with(ctx, c, func(d *daemon.Daemon) error {
		people, err := d.App.People(ctx, commandLine, master.AccountID{}, cmd.Email, master.Page[auth.Person]{})
		if i := slices.IndexFunc(people, func(p auth.Person) bool { return p.Email == auth.FoldEmail(cmd.Email) }); i >= 0 {
			return f(d.App, people[i].ID)
		}
		return cmp.Or(err, fmt.Errorf("nobody signs in as %q; `nightbook users list` shows who does", cmd.Email))
	})
}

type resetUser struct{ OneUser }

func (cmd *resetUser) Run(ctx context.Context, c console) error {
	return cmd.withPerson(ctx, c, func(a *app.App, id auth.PersonID) error {
		link, err := a.NewLink(ctx, commandLine, id)
		if err != nil {
			return err
		}
		return cmd.printLink(c, link)
	})
}

type removeUser struct{ OneUser }

func (cmd *removeUser) Run(ctx context.Context, c console) error {
	return cmd.withPerson(ctx, c, func(a *app.App, id auth.PersonID) error {
		p, err := a.RemovePerson(ctx, commandLine, id)
		if err != nil {
			return err
		}
		return cmd.print(c, userJSON(p), "Removed "+p.Name+", who is now signed out everywhere.\n")
	})
}
