package web

import (
	"slices"

	"nightbook/internal/account"
	"nightbook/master"
)

// link is an entry in a menu. Its section also names its icon.
type link struct {
	Section, Path, Label string
	Current              bool
}

// menu is a role's pages. A phone has the first few in its bar, and the rest under More.
type menu struct {
	First, Rest []link
	More        bool // The page is one of the rest.
}

const linksInBar = 4

var sections = map[account.Role][]string{
	account.Host:     {"today", "calendar", "stays", "connections", "tasks", "rescues", "properties", "alerts", "people", "tokens"},
	account.Staff:    {"today"},
	account.Support:  {"rescues", "today", "health", "properties", "stays", "alerts"},
	account.Operator: {"today", "calendar", "rescues", "connections", "stays", "tasks", "health", "properties", "alerts", "accounts", "people", "tokens"},
}

// menu returns the reader's pages. left is what [visit.leftAccount] gave.
func (v *visit) menu(section string, left *master.Account) menu {
	names := sections[v.who.Role]
	if left != nil && v.who.Role == account.Host {
		names = sectionsAfterLeaving
	}
	if section == "month" {
		section = "calendar"
	}
	if !slices.Contains(names, section) && slices.ContainsFunc(tabs, func(t tab) bool { return t.section == section }) {
		section = "properties"
	}
	var links []link
	for _, name := range names {
		links = append(links, link{name, "/" + name, v.T("nav." + name), name == section})
	}
	inBar := min(linksInBar, len(links))
	m := menu{First: links[:inBar], Rest: links[inBar:]}
	m.More = section != "" && !slices.ContainsFunc(m.First, func(l link) bool { return l.Current })
	return m
}

func showMore(v *visit) error {
	left, err := v.leftAccount()
	if err != nil {
		return err
	}
	return v.render("more", v.menu("", left).Rest)
}
