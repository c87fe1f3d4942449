package api

import (
	"bytes"
	"io"
	"net/http"
)

const maxBody = 1 << 20

// wholeBody is a request's body, already in memory.
type wholeBody struct {
	io.ReadCloser

	bytes []byte
}

// readBody reads the body before any work begins, so that a slow sender holds
// no transaction open. The body is JSON, whatever curl calls it.
func readBody(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		var body []byte
		var err error
		if r.ContentLength <= maxBody {
			body, err = io.ReadAll(io.LimitReader(r.Body, maxBody+1))
		}
		switch {
		case r.ContentLength > maxBody, len(body) > maxBody:
			newProblem(http.StatusRequestEntityTooLarge, "too-large", "the request's body is over the limit of 1 MB").write(w)
		case err != nil:
			newProblem(http.StatusBadRequest, "invalid", "the request's body was cut off").write(w)
		default:
			r.Header.Set("Content-Type", "application/json")
			r.Body = wholeBody{io.NopCloser(bytes.NewReader(body)), body}
			next.ServeHTTP(w, r)
		}
	})
}
