package account

import (
	"errors"
	"net/http"
	"net/netip"
	"strings"
	"testing"
)

func TestObviousPasswordsAreRefused(t *testing.T) {
	asha := Person{Name: "Asha Rawat", Email: "deodar@example.com"}
	for password, want := range map[string]error{
		"pine tea 9": nil, "छत पर गरम चाय": nil, "asha likes long walks": nil,
		"छत पर चाय": ErrPasswordLength, strings.Repeat("pine tea ", 23): ErrPasswordLength,
		"9876543210": ErrPasswordObvious, "Password@123": ErrPasswordObvious, "asha@12345": ErrPasswordObvious, "AshaRawat1": ErrPasswordObvious,
		"deodar2027!": ErrPasswordObvious, "qwerty12345": ErrPasswordObvious, "xyxyxyxyxy": ErrPasswordObvious,
	} {
		if got := checkPassword(password, asha); !errors.Is(got, want) {
			t.Errorf("%q: got %v, want %v", password, got, want)
		}
	}
}

func TestAHashOutlivesItsCostAndItsKeyboard(t *testing.T) {
	const joined, apart = "\u095bरूरी पासवर्ड", "\u091c\u093cरूरी पासवर्ड"
	stored, err := Known.hash(t.Context(), joined, cost{kibibytes: 64, passes: 1}, []byte("sixteen bytes ok"))
	if err != nil || !strings.HasPrefix(stored, "$argon2id$v=19$m=64,t=1,p=1$") {
		t.Fatal(stored, err)
	}
	if err := Stranger.Verify(t.Context(), apart, stored); err != nil {
		t.Errorf("the other spelling: %v", err)
	}
	if err := Stranger.Verify(t.Context(), apart+" ", stored); !errors.Is(err, ErrWrongPassword) {
		t.Errorf("another password: %v", err)
	}
	if err := Stranger.Verify(t.Context(), joined, stored[:20]); err == nil || errors.Is(err, ErrWrongPassword) {
		t.Errorf("a damaged hash: %v", err)
	}
}

func TestOnlyProxiesSayWhereAVisitorIs(t *testing.T) {
	proxies := []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("10.0.0.0/8")}
	for _, c := range []struct{ peer, forwarded, want string }{
		{"192.0.2.1:5", "198.51.100.1", "192.0.2.1/32"},
		{"127.0.0.1:5", "", "127.0.0.1/32"},
		{"127.0.0.1:5", "203.0.113.9, 198.51.100.1, 10.0.0.2", "198.51.100.1/32"},
		{"[::ffff:127.0.0.1]:5", "198.51.100.1:4711", "198.51.100.1/32"},
		{"127.0.0.1:5", "198.51.100.1, unknown", "127.0.0.1/32"},
		{"127.0.0.1:5", "2001:db8:1:2:3::4", "2001:db8:1:2::/64"},
	} {
		r := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": {c.forwarded}}}
		if got := VisitorOf(r, proxies).Network.String(); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestDevicesAreNamedInOurOwnWords(t *testing.T) {
	for agent, want := range map[string]string{
		"Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 Chrome/140.0 Mobile Safari/537.36": "Chrome, Android",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Safari/604.1":        "Safari, iPhone",
		"<script>": "",
	} {
		if got := deviceOf(agent); got != want {
			t.Errorf("%s: got %q", agent, got)
		}
	}
}
