package channels

import (
	"math"
	"sync/atomic"
	"time"

	"nightbook/internal/infra/gate"
	"nightbook/internal/infra/queue"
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

// pollWorkers counts one daemon's polls, so that slow sites hold up only those who chose them.
type pollWorkers struct {
	working          atomic.Int32
	slow, slowRoutes gate.Limit[string]
}

// leased is a connection that this daemon is to poll.
type leased struct {
	Connection

	account master.AccountID
}

// free returns how many more polls may begin.
func (w *pollWorkers) free() int { return maxWorkers - int(w.working.Load()) }

// notStalled is the SQL condition that the connection c is not among [pollWorkers.stalled], passed as $1.
const notStalled = `($1::text[] IS NULL OR NOT EXISTS (
	SELECT FROM properties p WHERE p.id = c.property_id AND ARRAY[p.account_id::text, p.account_id || c.remote_host] && $1))`

// stalled names the accounts and routes that have their fill of slow polls.
func (w *pollWorkers) stalled() []string {
	return append(w.slow.Full(maxSlowPerAccount), w.slowRoutes.Full(maxSlowPerRoute)...)
}

// task takes a worker for a poll. It is given back when the poll ends or turns out slow.
func (w *pollWorkers) task(l leased, poll func()) queue.Task {
	w.working.Add(1)
	return func() error {
		done := make(chan struct{})
		defer close(done)
		slowed := time.AfterFunc(slowAfter, func() {
			leaveAccount, _ := w.slow.Enter(l.account.String(), math.MaxInt)
			defer leaveAccount()
			leaveRoute, _ := w.slowRoutes.Enter(l.account.String()+l.RemoteHost, math.MaxInt)
			defer leaveRoute()
			w.working.Add(-1)
			<-done
		})
		poll()
		if slowed.Stop() {
			w.working.Add(-1)
		}
		return nil
	}
}
