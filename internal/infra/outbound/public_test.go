package outbound

import "testing"

func TestLooksPublic(t *testing.T) {
	for host, want := range map[string]bool{
		"calendar.example.com": true, "Example.CO.IN.:8443": true, "93.184.216.34": true, "[2606:2800:220:1::1]": true, "local.example.com": true,
		"localhost:8080": false, "nas": false, "nas.": false, "pi.LOCAL": false, "box.home.arpa": false, "app.localhost": false, "db.internal": false,
		"127.0.0.1:8080": false, "0.0.0.0": false, "192.168.1.20": false, "100.64.0.1": false, "[::1]": false, "[fd00::1]": false, "": false,
	} {
		if got := LooksPublic("http://" + host); got != want {
			t.Errorf("%q: got %t", host, got)
		}
	}
}
