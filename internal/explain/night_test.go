package explain_test

import (
	"testing"

	"nightbook/internal/testkit/apitest"
)

func TestANightIsExplainedByItsOwnStaysAndHistory(t *testing.T) {
	d := apitest.Start(t)
	property := d.Property()
	room, other := d.Room(property), d.Room(property)
	d.Connect(room, "airbnb", apitest.Reserved(3, 4, "HMAAAA1111"))
	d.Book(other, 3, 4)
	d.Book(room, 5, 6)

	sold := d.Get("/v1/rooms/"+room+"/nights/"+apitest.Day(3)).Is("night.available", 0).Is("history.0.action", "sold")
	sold.Has("reasons.0.message", "Airbnb").Is("reasons.1", "")
	d.Get("/v1/rooms/"+room+"/nights/"+apitest.Day(4)).Is("night.available", 1).Is("reasons.0", "")
}
