package outbound

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
)

// ErrTooLarge means that a body is over the limit given to ReadBody.
var ErrTooLarge = errors.New("the reply is too large")

// Large is the size from which a body is worth rationing.
const Large = 64 << 10

var gzipMagic = []byte{0x1f, 0x8b}

// ReadBody reads and closes a body of at most limit bytes after decompression.
// It returns all of it or nothing, so that half a feed is never taken for one.
// A body that is gzip without saying so is inflated too.
func ReadBody(resp *http.Response, limit int64) ([]byte, error) {
	return ReadLargeBody(resp, limit, func() error { return nil })
}

// ReadLargeBody is ReadBody for callers who ration their memory. It calls
// makeRoom before it reads past [Large], and may call it again.
func ReadLargeBody(resp *http.Response, limit int64, makeRoom func() error) ([]byte, error) {
	defer resp.Body.Close()
	if resp.ContentLength > limit {
		return nil, ErrTooLarge
	}
	body, err := readAtMost(resp.Body, limit, makeRoom)
	if err != nil || !bytes.HasPrefix(body, gzipMagic) {
		return body, err
	}
	inflated, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	return readAtMost(inflated, limit, makeRoom)
}

func readAtMost(r io.Reader, limit int64, makeRoom func() error) ([]byte, error) {
	r = io.LimitReader(r, limit+1)
	data, err := io.ReadAll(io.LimitReader(r, Large))
	if err != nil {
		return nil, err
	}
	if len(data) == Large {
		if err := makeRoom(); err != nil {
			return nil, err
		}
		if data, err = io.ReadAll(io.MultiReader(bytes.NewReader(data), r)); err != nil {
			return nil, err
		}
	}
	if int64(len(data)) > limit {
		return nil, ErrTooLarge
	}
	return data, nil
}
