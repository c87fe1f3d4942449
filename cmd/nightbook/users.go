package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/account/revoke"
	"nightbook/internal/app"
	"nightbook/internal/daemon"
	"nightbook/master"
)

// commandLine is who commands act as. Whoever can run them has the database anyway.
var commandLine = account.Token{Role: account.Operator, Name: "command line"}

type usersCommand struct {
	List   listUsers  `cmd:"" default:"withargs" help:"List the people who can sign in, and those invited."`
	Invite inviteUser `cmd:"" help:"Add a person, and print the link with which they choose a password."`
	Reset  resetUser  `cmd:"" help:"Print a link with which a person chooses a new password."`
	Remove removeUser `cmd:"" help:"Remove a person, with their sessions, tokens, alert destinations and open invitations."`
}

type userJSON struct {
	ID       account.PersonID `json:"id"`
	Name     string           `json:"name"`
	Email    string           `json:"email"`
	Role     account.Role     `json:"role"`
	Account  master.AccountID `json:"account,omitzero"`
	Language string           `json:"language,omitempty"`
	Joined   bool             `json:"joined"`
	Owner    bool             `json:"owner"`
	Created  time.Time        `json:"created"`
}

type listUsers struct{ Installation }

func (cmd *listUsers) Run(ctx context.Context, c console) error {
	return cmd.with(ctx, c, func(d *daemon.Daemon) error {
		people, err := d.App.People(ctx, commandLine, master.AccountID{}, "", master.Page[account.Person]{})
		if err != nil {
			return err
		}
		accounts, err := d.App.Accounts(ctx, commandLine, master.Page[master.Account]{})
		if err != nil {
			return err
		}
		names := map[master.AccountID]string{{}: "all"}
		for _, a := range accounts {
			names[a.ID] = a.Name
		}
		items, rows := []userJSON{}, [][]any{{"EMAIL", "ROLE", "STATE", "NAME", "ACCOUNT"}}
		for _, p := range people {
			state := "invited"
			if p.Joined {
				state = "joined"
			}
			items, rows = append(items, userJSON(p)), append(rows, []any{p.Email, p.Role, state, p.Name, names[p.Account]})
		}
		return printList(&cmd.Installation, c, items, rows)
	})
}

type inviteUser struct {
	Email    string       `arg:"" help:"The address that they will sign in with."`
	Name     string       `required:"" help:"Their name."`
	Role     account.Role `enum:"host,staff,support,operator" default:"host" help:"host, staff, support or operator."`
	Account  string       `placeholder:"NAME" help:"A host's account, by name or id. Not needed while there is only one."`
	Language string       `placeholder:"en|hi" help:"The language of their pages. By default their browser's."`

	Installation
}

func (cmd *inviteUser) Run(ctx context.Context, c console) error {
	return cmd.with(ctx, c, func(d *daemon.Daemon) (err error) {
		p := account.Person{Name: cmd.Name, Email: cmd.Email, Role: cmd.Role, Language: cmd.Language}
		if p.Account, err = accountFor(ctx, d.App, cmd.Role, cmd.Account); err != nil {
			return err
		}
		link, err := d.App.Invite(ctx, commandLine, p)
		if err != nil {
			return err
		}
		return cmd.printLink(c, link)
	})
}

func (i *Installation) printLink(c console, l account.Link) error {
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

func (cmd *OneUser) withPerson(ctx context.Context, c console, f func(*app.App, account.PersonID) error) error {
	return cmd.with(ctx, c, func(d *daemon.Daemon) error {
		people, err := d.App.People(ctx, commandLine, master.AccountID{}, cmd.Email, master.Page[account.Person]{})
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(people, func(p account.Person) bool { return p.Email == account.FoldEmail(cmd.Email) }); i >= 0 {
			return f(d.App, people[i].ID)
		}
		return fmt.Errorf("nobody signs in as %q; `nightbook users list` shows who does", cmd.Email)
	})
}

type resetUser struct{ OneUser }

func (cmd *resetUser) Run(ctx context.Context, c console) error {
	return cmd.withPerson(ctx, c, func(a *app.App, id account.PersonID) error {
		link, err := a.NewLink(ctx, commandLine, id)
		if err != nil {
			return err
		}
		return cmd.printLink(c, link)
	})
}

type removeUser struct{ OneUser }

func (cmd *removeUser) Run(ctx context.Context, c console) error {
	return cmd.withPerson(ctx, c, func(a *app.App, id account.PersonID) error {
		r, err := a.RemovePerson(ctx, commandLine, id)
		if err != nil {
			return err
		}
		words := "Removed " + r.Person.Name + ", who is now signed out everywhere.\n" +
			listAccess("These ended with them:", r.Stops) +
			listAccess("These still work. Their maker is unknown, so end any that were theirs:", r.MakerUnknown)
		return cmd.print(c, userJSON(r.Person), words)
	})
}

func listAccess(heading string, x revoke.Access) string {
	if x.Empty() {
		return ""
	}
	lines := []string{heading}
	for _, t := range x.Tokens {
		lines = append(lines, fmt.Sprintf("  the %s token %q (%s)", t.Role, t.Name, t.ID))
	}
	for _, d := range x.Destinations {
		lines = append(lines, fmt.Sprintf("  alerts by %s to %s", d.Kind, d.Label))
	}
	for _, p := range x.Invitations {
		lines = append(lines, "  the invitation of "+p.Email)
	}
	return strings.Join(lines, "\n") + "\n"
}
