package notify_test

import (
	"bytes"
	"io"
	"mime"
	"net"
	"net/mail"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"nightbook/internal/account"
	"nightbook/internal/settings"
	"nightbook/internal/testkit/apitest"
	"nightbook/internal/testkit/webtest"
)

// mailServer is an SMTP server on loopback. While down it hangs up on every caller.
type mailServer struct {
	net.Listener

	down, full atomic.Bool
	inbox      chan []byte
	mechanism  string // The one way of signing in that it offers.
}

// newMailServer takes PLAIN in the clear, unless adjust says otherwise.
func newMailServer(t *testing.T, adjust ...func(*mailServer, *smtp.Server)) *mailServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	m := &mailServer{Listener: listener, inbox: make(chan []byte, 10), mechanism: sasl.Plain}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &mailSession{server: m}, nil }))
	server.AllowInsecureAuth = true
	for _, f := range adjust {
		f(m, server)
	}
	go func() { _ = server.Serve(m) }()
	t.Cleanup(func() { _ = server.Close() })
	return m
}

func (m *mailServer) Accept() (net.Conn, error) {
	for {
		conn, err := m.Listener.Accept()
		if err != nil || !m.down.Load() {
			return conn, err
		}
		_ = conn.Close()
	}
}

func (m *mailServer) settings(password string) func(*settings.Settings) {
	return func(s *settings.Settings) {
		s.SMTPURL, s.MailFrom = "smtp://nightbook:"+password+"@"+m.Addr().String(), "Nightbook <alerts@example.com>"
	}
}

type mailSession struct {
	server   *mailServer
	loggedIn bool
}

func (s *mailSession) AuthMechanisms() []string           { return []string{s.server.mechanism} }
func (*mailSession) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (*mailSession) Reset()                               {}
func (*mailSession) Logout() error                        { return nil }

func (s *mailSession) Auth(mechanism string) (sasl.Server, error) {
	if mechanism != s.server.mechanism {
		return nil, smtp.ErrAuthUnknownMechanism
	}
	if mechanism == sasl.Login {
		return &loginExchange{session: s}, nil
	}
	return sasl.NewPlainServer(func(_, user, password string) error { return s.signIn(user, password) }), nil
}

func (s *mailSession) signIn(user, password string) error {
	if s.loggedIn = user == "nightbook" && password == "p@ss"; !s.loggedIn {
		return &smtp.SMTPError{Code: 535, Message: "no account has the password " + password}
	}
	return nil
}

// loginExchange is the server's side of LOGIN, which the library lacks.
type loginExchange struct {
	session *mailSession
	user    string
}

func (l *loginExchange) Next(response []byte) (challenge []byte, done bool, err error) {
	switch {
	case len(response) == 0:
		return []byte("Username:"), false, nil
	case l.user == "":
		l.user = string(response)
		return []byte("Password:"), false, nil
	}
	return nil, true, l.session.signIn(l.user, string(response))
}

func (s *mailSession) Mail(string, *smtp.MailOptions) error {
	if !s.loggedIn {
		return smtp.ErrAuthRequired
	} else if s.server.full.Load() {
		return &smtp.SMTPError{Code: 452, Message: "out of space"}
	}
	return nil
}

func (s *mailSession) Data(r io.Reader) error {
	data, err := io.ReadAll(r)
	s.server.inbox <- data
	return err
}

func TestMailArrivesOnceAndInOrderAfterAnOutage(t *testing.T) {
	server := newMailServer(t)
	server.down.Store(true)
	d := apitest.Start(t, server.settings("p%40ss"))
	host := d.Host()
	health := func() apitest.Value { return host.Get("/v1/destinations").Items(1)[0] }
	host.Create("/v1/destinations", body{"kind": "email", "address": "host@example.com"})
	booking := clash(host, "छत")
	d.RunJobs()
	host.Cancel(booking)
	after(d, time.Minute)
	health().Is("waiting", 2).Is("failures", 2).Has("last_error", "the mail server")

	server.full.Store(true)
	server.down.Store(false)
	after(d, time.Hour)
	health().Is("waiting", 2).Has("last_error", "SMTP 452")

	server.full.Store(false)
	after(d.Twin(), 5*time.Minute)
	after(d, 5*time.Minute)
	health().Is("waiting", 0).Is("failures", 0)
	if len(server.inbox) != 2 {
		t.Fatalf("%d messages arrived, want 2", len(server.inbox))
	}
	for _, want := range []string{"Double booking: Deodar House, छत", "Double booking closed: Deodar House, छत"} {
		m, err := mail.ReadMessage(bytes.NewReader(<-server.inbox))
		if err != nil {
			t.Fatal(err)
		}
		if subject, _ := new(mime.WordDecoder).DecodeHeader(m.Header.Get("Subject")); subject != want || m.Header.Get("To") != "<host@example.com>" {
			t.Errorf("got %q, want %q, in %v", subject, want, m.Header)
		}
	}
}

func TestAnOperatorSeesTheMailServersWordsAndAHostOurs(t *testing.T) {
	d := apitest.Start(t, newMailServer(t).settings("s3cret"))
	host := d.Host()
	property := host.Property()
	tryOut(host, body{"kind": "email", "address": "host@example.com"})
	d.RunJobs()
	const theirs = "no account has the password …"
	host.Get("/v1/destinations").Items(1)[0].Has("last_error", "password (SMTP 535)").Is("last_error_detail", "")
	d.Get("/v1/destinations").Items(1)[0].Has("last_error_detail", theirs)
	webtest.SignIn(t, d, account.Operator).Open("/alerts").Want(theirs)
	webtest.SignIn(t, d, account.Host, property).Open("/alerts").Want("SMTP 535").WantNot(theirs)
	if log := d.Log(); !strings.Contains(log, theirs) || strings.Contains(log, "s3cret") {
		t.Errorf("the log is %s", log)
	}
}
