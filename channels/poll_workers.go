package channels

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"nightbook/internal/infra/gate"
	"nightbook/master"
)

const (
	// maxWorkers is how many polls a daemon works on at once. One that lasts longer than
	// slowAfter is only waiting for its site, and gives up its place.
	maxWorkers = 128
	slowAfter  = time.Second
	// Past these many slow polls, no more are begun: for an account on one remote host,
	// for an account, and at all.
	maxSlowPerRoute   = 64
	maxSlowPerAccount = 256
	maxPollsInFlight  = 1024
)

// pollWorkers runs one daemon's polls, so that slow sites hold up only those who chose them.
type pollWorkers struct {
	sync.WaitGroup

	working, inFlight atomic.Int32
	slow, slowRoutes  gate.Limit[string]
}

// leased is a connection that this daemon is to poll.
type leased struct {
	Connection

	account master.AccountID
}

// room returns how many more polls may begin.
func (c *pollWorkers) room() int {
	return int(min(maxWorkers-c.working.Load(), maxPollsInFlight-c.inFlight.Load()))
}

// notStalled is the SQL condition that the connection c is not among [crew.stalled], passed as $1.
const notStalled = `($1::text[] IS NULL OR NOT EXISTS (
	SELECT FROM properties p WHERE p.id = c.property_id AND ARRAY[p.account_id::text, p.account_id || c.remote_host] && $1))`

// stalled names the accounts and routes that have their fill of slow polls.
func (c *pollWorkers) stalled() []string {
	return append(c.slow.Full(maxSlowPerAccount), c.slowRoutes.Full(maxSlowPerRoute)...)
}

func (c *pollWorkers) start(l leased, poll func()) {
	c.working.Add(1)
	c.inFlight.Add(1)
	done := make(chan struct{})
	slowed := time.AfterFunc(slowAfter, func() {
		leaveAccount, _ := c.slow.Enter(l.account.String(), math.MaxInt)
		defer leaveAccount()
		leaveRoute, _ := c.slowRoutes.Enter(l.account.String()+l.RemoteHost, math.MaxInt)
		defer leaveRoute()
		c.working.Add(-1)
		<-done
	})
	c.Go(func() {
		poll()
		if close(done); slowed.Stop() {
			c.working.Add(-1)
		}
		c.inFlight.Add(-1)
	})
}
