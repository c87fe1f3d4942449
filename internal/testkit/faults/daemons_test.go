//go:build linux && !race

package faults

import (
	"context"
	"math/rand/v2"
	"net/http"
	"sync"
	"syscall"
	"testing"
	"time"

	"nightbook/internal/testkit/rig"
	"nightbook/master/night"
)

// takings records which daemon takes each poll, push and run of a job.
const takings = `
	CREATE TABLE takings (work text, daemon text, what text);
	CREATE FUNCTION note_taking() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
		INSERT INTO takings VALUES (TG_TABLE_NAME, current_setting('application_name'), concat(to_json(OLD)->'name', to_json(OLD)->'due_at'));
		RETURN NULL;
	END $$;
	CREATE TRIGGER note_taking AFTER UPDATE OF leased_at ON connections FOR EACH ROW EXECUTE FUNCTION note_taking();
	CREATE TRIGGER note_taking AFTER UPDATE OF lease ON pushers FOR EACH ROW EXECUTE FUNCTION note_taking();
	CREATE TRIGGER note_taking AFTER UPDATE OF run ON jobs FOR EACH ROW EXECUTE FUNCTION note_taking()`

func TestThreeDaemonsShareTheWorkAndRepeatNone(t *testing.T) {
	w := newWorld(t, 3)
	w.exec(takings)
	// Until a site has been read, each daemon rightly reads it before a sale. So the count starts afterwards.
	w.open().await(`SELECT bool_and(read_at IS NOT NULL) FROM connections WHERE poll_at IS NOT NULL`)
	began := time.Now()
	for _, r := range w.rooms {
		r.site.polls.Store(0)
	}
	w.rush(w.trade)
	// A daemon keeps a partner while there is more to send, so these come one at a time.
	next := today.Add(730)
	w.eventually(func() error {
		next -= 2
		w.check(w.book(w.rooms[0], night.Span(next, 1)))
		w.await(`SELECT NOT EXISTS (SELECT FROM cursors WHERE stream = 'counts' AND acked < wanted)`)
		return w.Await(w.ctx, 250*time.Millisecond, `
			SELECT count(DISTINCT daemon) FILTER (WHERE work = 'connections') = 3 AND count(DISTINCT daemon) FILTER (WHERE work = 'pushers') > 1 FROM takings`)
	})
	for _, r := range w.rooms {
		// One for each interval less its jitter, one at the start, and one that was already under way.
		if polls, most := int(r.site.polls.Load()), int(time.Since(began)/(900*time.Millisecond))+2; polls > most {
			t.Errorf("a site was polled %d times, and was due %d", polls, most)
		}
	}
	w.want(`SELECT count(*) > 0 AND count(*) = count(DISTINCT what) FROM takings WHERE work = 'jobs'`)
	w.partner.mu.Lock()
	if w.partner.repeats > 0 {
		t.Errorf("%d pushes were repeated", w.partner.repeats)
	}
	w.partner.mu.Unlock()
	w.audit()
}

func TestDaemonsKilledAtRandomUnderLoad(t *testing.T) {
	w := newWorld(t, 3).open()
	w.rush(func() {
		for range 10 {
			w.trade()
			victim := rand.N(len(w.daemons))
			w.daemon(victim).End(syscall.SIGKILL)
			w.start(victim, 0)
		}
		w.trade()
	})
	w.audit()
}

func TestTheDatabaseRestartedAndKilledUnderLoad(t *testing.T) {
	w := newWorld(t, 2).open()
	w.rush(func() {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL, syscall.SIGKILL} {
			w.trade()
			postmaster, err := w.Postmaster()
			w.check(err)
			var started time.Time
			w.check(w.Pool.QueryRow(w.ctx, `SELECT pg_postmaster_start_time()`).Scan(&started))
			children := postmaster.Children()
			w.check(postmaster.Signal(signal))
			if signal == syscall.SIGKILL {
				for _, child := range children {
					_ = child.Signal(signal) // It may have noticed already.
				}
			}
			w.await(`SELECT pg_postmaster_start_time() > $1`, started)
			w.Pool.Reset()
		}
		w.trade()
	})
	w.audit()
}

// It waits out the real ten seconds, beside the other tests.
func TestTheDatabaseFrozen(t *testing.T) {
	w := newWorld(t, 1).open()
	r, nights := w.rooms[0], night.Span(today.Add(20), 2)
	postmaster, err := w.Postmaster()
	w.check(err)
	w.check(postmaster.Signal(syscall.SIGSTOP))
	frozen := append(postmaster.Children(), postmaster)
	signalAll := func(signal syscall.Signal) {
		for _, p := range frozen {
			_ = p.Signal(signal) // It may have ended.
		}
	}
	signalAll(syscall.SIGSTOP)
	defer signalAll(syscall.SIGCONT)

	ctx, cancel := context.WithTimeout(w.ctx, patience)
	defer cancel()
	var asking sync.WaitGroup
	ask := func(method, path string, fields rig.Fields) {
		asking.Go(func() {
			reply, err := w.daemon(0).Do(ctx, method, path, fields)
			if err != nil || reply.Status != http.StatusServiceUnavailable || reply.Header.Get("Retry-After") == "" {
				t.Errorf("%s %s was answered %d %v, %v", method, path, reply.Status, reply.Header, err)
			}
		})
	}
	for range 20 { // More than there are connections, so that some wait on each thing that can stall.
		ask(http.MethodGet, r.feed, nil)
		ask(http.MethodGet, "/login", nil)
		ask(http.MethodPost, "/v1/bookings", rig.Booking(r.id, nights))
	}
	asking.Wait()
	signalAll(syscall.SIGCONT)
	w.check(w.book(r, nights))
	w.audit()
}

// The daemon freezes in the middle of a poll, a push and a booking that has the property's lock.
func TestADaemonPausedPastItsLeases(t *testing.T) {
	w := newWorld(t, 1).open()
	sleeper, r, nights := w.daemon(0), w.rooms[0], night.Span(today.Add(20), 2)
	w.await(`SELECT bool_and(succeeded_at IS NOT NULL) FROM connections WHERE poll_at IS NOT NULL`)
	polling, pushing, thaw := make(chan struct{}), make(chan struct{}), make(chan struct{})
	answer := sync.OnceFunc(func() { close(thaw) })
	defer answer()
	polled, pushed := sync.OnceFunc(func() { close(polling) }), sync.OnceFunc(func() { close(pushing) })
	r.site.misbehave(func(out http.ResponseWriter, _ *http.Request) {
		polled()
		<-thaw
		_, _ = out.Write(calendar(night.Span(today.Add(40), 2))) // A sale that is cancelled by the time it wakes.
	})
	w.partner.misbehave(func(_ http.ResponseWriter, req *http.Request) {
		pushed()
		<-thaw
		w.partner.take(req)
	})
	w.check(w.book(w.rooms[1], nights))
	<-polling
	<-pushing

	lock, err := w.Pool.Begin(w.ctx)
	w.check(err)
	defer lock.Rollback(w.ctx)
	_, err = lock.Exec(w.ctx, `SELECT FROM properties FOR NO KEY UPDATE`)
	w.check(err)
	late := make(chan rig.Reply)
	go func() {
		reply, _ := sleeper.Do(w.ctx, http.MethodPost, "/v1/bookings", rig.Booking(r.id, nights))
		late <- reply
	}()
	w.await(`SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE 'UPDATE properties%'`)
	w.check(sleeper.Signal(syscall.SIGSTOP))
	w.check(lock.Rollback(w.ctx))

	r.site.behave()
	w.partner.behave()
	w.start(0, 0)
	w.check(w.book(r, nights))
	w.audit()

	answer()
	w.check(sleeper.Signal(syscall.SIGCONT))
	if reply := <-late; reply.Status != http.StatusServiceUnavailable && reply.Status != http.StatusConflict {
		t.Errorf("the booking that slept was answered %d %s", reply.Status, reply.Body)
	}
	w.daemons[0].Swap(sleeper).End(syscall.SIGTERM)
	w.check(w.book(r, night.Span(today.Add(30), 2)))
	w.audit()
	w.want(`SELECT count(*) = 0 FROM stays WHERE check_in = $1`, today.Add(40))
}
