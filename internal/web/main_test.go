package web_test

import (
	"testing"

	"nightbook/internal/account"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/pgtest"
	"nightbook/internal/testkit/webtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type body = apitest.Body

var day = apitest.Day

// home is a daemon with one property and one room, and its host's browser.
type home struct {
	*apitest.Daemon

	property, room string
	host           *webtest.Browser
}

func newHome(t *testing.T) home {
	h := home{Daemon: apitest.Start(t)}
	h.property = h.Property()
	h.room = h.Room(h.property, body{"price": 420000})
	h.host = webtest.SignIn(t, h.Daemon, account.Host, h.property)
	return h
}
