package backlog_test

import (
	"testing"

	"nightbook/internal/testkit/backlog"
	"nightbook/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestEveryHostHasWholeCases(t *testing.T) {
	b := backlog.Start(t, 3)
	b.Support.Cases(3)
	b.Host.Cases(1)
	for _, c := range b.Support.Get("/v1/rescues?state=closed&limit=500").Items(3 * backlog.ClosedPerHost)[:6] {
		b.Support.Get("/v1/rescues/"+c.ID()).Has("parties.0.stay.guest.name", "Guest ")
	}
}
