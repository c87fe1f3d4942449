package outbound_test

import (
	"bytes"
	"compress/gzip"
	"maps"
	"net/http"
	"testing"
)

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func TestReadBody(t *testing.T) {
	const limit = 5000
	fits, over := bytes.Repeat([]byte("x"), limit), bytes.Repeat([]byte("x"), limit+1)
	declared := http.Header{"Content-Encoding": {"gzip"}}
	badChecksum := gzipped(fits)
	badChecksum[len(badChecksum)-5] ^= 1

	tests := []struct {
		name    string
		header  http.Header
		body    []byte
		failure string
	}{
		{"plain", nil, fits, ""},
		{"gzip", declared, gzipped(fits), ""},
		{"undeclared gzip", nil, gzipped(fits), ""},
		{"gzip twice", declared, gzipped(gzipped(fits)), ""},
		{"a byte over", nil, over, "too large"},
		{"over once inflated", declared, gzipped(over), "too large"},
		{"over once inflated, undeclared", nil, gzipped(over), "too large"},
		{"refused by its length, unread", http.Header{"Content-Length": {"5001"}}, nil, "too large"},
		{"cut off", http.Header{"Content-Length": {"100"}}, fits[:50], "cut off"},
		{"cut-off gzip", nil, gzipped(fits)[:20], "cut off"},
		{"bad checksum", declared, badChecksum, "corrupt"},
		{"not gzip after all", declared, fits, "corrupt"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			s := newSite(t, func(w http.ResponseWriter, _ *http.Request) {
				maps.Copy(w.Header(), test.header)
				_, _ = w.Write(test.body)
			})
			want := fits
			got, err := fetch(newClient(), s.URL+secretLink, limit)
			if test.failure != "" {
				wantExplained(t, err, test.failure)
				want = nil
			}
			if !bytes.Equal(got, want) {
				t.Errorf("got %d bytes and %v, want %d", len(got), err, len(want))
			}
		})
	}
}
