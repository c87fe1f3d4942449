package notify_test

import (
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"nightbook/internal/account"
	"nightbook/internal/infra/secret"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

// ntfyServer keeps ntfy.sh's rules on loopback: its topic names, and 250 messages until it is reset.
type ntfyServer struct {
	url  string
	mu   sync.Mutex
	used int
	got  []string // Each is a title, and then the text.
}

func newNtfyServer(t *testing.T) *ntfyServer {
	n, topic := &ntfyServer{}, regexp.MustCompile(`^/[-_A-Za-z0-9]{1,64}$`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		title, _ := new(mime.WordDecoder).DecodeHeader(r.Header.Get("Title"))
		n.mu.Lock()
		defer n.mu.Unlock()
		switch {
		case !topic.MatchString(r.URL.Path):
			http.Error(w, `{"code":40401,"http":404}`, http.StatusNotFound)
		case n.used >= 250:
			http.Error(w, `{"code":42908,"http":429}`, http.StatusTooManyRequests)
		default:
			n.used, n.got = n.used+1, append(n.got, title+"\n"+string(text))
		}
	}))
	t.Cleanup(server.Close)
	n.url = server.URL
	return n
}

func (n *ntfyServer) setUsed(used int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.used = used
}

// want checks how many messages have come since the last look, and what the last of them says.
func (n *ntfyServer) want(t *testing.T, count int, texts ...string) {
	t.Helper()
	n.mu.Lock()
	defer n.mu.Unlock()
	got := n.got
	n.got = nil
	if len(got) != count {
		t.Fatalf("%d messages came, want %d: %q", len(got), count, got)
	}
	for _, text := range texts {
		if !strings.Contains(got[count-1], text) {
			t.Fatalf("%q does not say %q", got[count-1], text)
		}
	}
}

func TestOnlyAnNtfyTopicIsAccepted(t *testing.T) {
	d, n := apitest.Start(t), newNtfyServer(t)
	for _, topic := range []string{"my topic", "deodar.house", "देवदार", "a/b", "deodar#1", strings.Repeat("a", 65)} {
		d.Do("POST /v1/destinations", body{"kind": "ntfy", "url": n.url + "/" + topic}).Want(422).Is("errors.0.field", "url")
	}
	for _, topic := range []string{"Deodar_house-1/", strings.Repeat("a", 64) + "?tags=house"} {
		tryOut(d.Client, body{"kind": "ntfy", "url": n.url + "/" + topic})
	}
	d.RunJobs()
	n.want(t, 2, testSubject)
}

func TestAStoredTopicThatCannotWorkIsStoppedAndShown(t *testing.T) {
	d, n, proxy := apitest.Start(t), newNtfyServer(t), newReceiver(t)
	store := func(url string, delivered *time.Time) string {
		id := d.Create("/v1/destinations", body{"kind": "ntfy", "url": n.url + "/valid"}).ID()
		_, err := d.Pool.Exec(t.Context(), `UPDATE destinations SET target = $2, delivered_at = $3 WHERE id = $1`,
			id, secret.New(d.Settings.SecretKey).Seal([]byte(url)), delivered)
		if err != nil {
			t.Fatal(err)
		}
		return id
	}
	bad := store(n.url+"/deodar.house", nil)
	store(proxy.url+"/behind/a/proxy", new(d.Now()))
	d.RunJobs()
	webtest.SignIn(t, d, account.Operator).Open("/alerts").Want("Stopped", "no such topic")
	clash(d.Client, "Attic")
	d.OK("POST /v1/destinations/"+bad+"/test", nil).Is("stopped", "")
	after(d, time.Minute)
	d.Get("/v1/destinations").Items(2)[0].Has("stopped", "2027").Is("waiting", 0).Has("last_error", "no such topic")
	if got := proxy.take(); len(got) != 1 {
		t.Errorf("the topic that works got %d messages", len(got))
	}
}

func TestRoutineMessagesLeaveRoomForAnUrgentOne(t *testing.T) {
	d, n := apitest.Start(t), newNtfyServer(t)
	room := d.Room(d.Property(), body{"name": "Loft"})
	for topic := range strings.FieldsSeq("a b c d e f g h i j") {
		d.Create("/v1/destinations", body{"kind": "ntfy", "url": n.url + "/" + topic, "bookings": true})
	}
	for day := range 26 {
		d.Book(room, day, day+1)
		after(d, 10*time.Second)
	}
	n.want(t, 50, "New booking: Deodar House, Loft")
	webtest.SignIn(t, d, account.Operator).Open("/alerts").Want("21 routine messages wait until 1 Mar, 1:15 pm,")
	after(d, 15*time.Minute)
	n.want(t, 10, "21 updates", "- New booking: Deodar House, Loft", "And 1 more")

	d.Book(room, 40, 41)
	after(d, 10*time.Second)
	n.want(t, 0)
	d.Connect(room, "airbnb", apitest.Reserved(40, 41, "HMAAAA1111"))
	after(d, 10*time.Second)
	n.want(t, 10, "Double booking: Deodar House, Loft\n", "Before this:\n- New booking")
}

func TestAServerWithADailyLimitKeepsAHundredForUrgentMessages(t *testing.T) {
	d, n := apitest.Start(t), newNtfyServer(t)
	room := d.Room(d.Property(), body{"name": "Loft"})
	for topic := range strings.FieldsSeq("a b c d e f g h i j k l m n o p q r s t") {
		d.Create("/v1/destinations", body{"kind": "ntfy", "url": n.url + "/" + topic, "bookings": true})
	}
	n.setUsed(250) // By another program at the same address.
	d.Book(room, 5, 6)
	d.RunJobs()
	d.Get("/v1/destinations").Items(20)[0].Is("waiting", 1)
	after(d, time.Hour)
	d.Get("/v1/destinations").Items(20)[0].Is("held_until", "2027-03-02T00:00:00Z")

	n.setUsed(0)
	after(d, 16*time.Hour)
	n.want(t, 20, "New booking")
	for day := 10; day < 24; day++ {
		d.Book(room, day, day+1)
		after(d, 20*time.Minute)
	}
	n.want(t, 130)
	d.Connect(room, "airbnb", apitest.Reserved(10, 11, "HMAAAA1111"))
	after(d, 10*time.Second)
	n.want(t, 20, "Double booking")
}
