package notify_test

import (
	"testing"
	"time"

	"nightbook/internal/testkit/apitest"
)

func TestACaseByHandIsNotAnnouncedAsADoubleBooking(t *testing.T) {
	const attic = ": Deodar House, Attic"
	d, room := apitest.StartWithRoom(t)
	support := listen(t, d.Client)
	stay := d.Book(room, 0, 2)
	d.Create("/v1/rescues", apitest.Body{"stay": stay, "reason": "Burst pipe"})
	d.RunJobs()
	support.want("A guest needs another room" + attic)
	after(d, 31*time.Minute)
	support.want("Case overdue" + attic)
	d.Cancel(stay)
	after(d, 2*time.Second)
	support.want("Case closed" + attic)
}
