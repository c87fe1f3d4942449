package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"nightbook/internal/app"
	"nightbook/master/refusal"
)

const idempotencyHeader = "Idempotency-Key"

var validKey = regexp.MustCompile(`^[ -~]{1,255}$`)

// capture holds a response until it is known to be the one to send.
type capture struct {
	header http.Header
	status int
	body   bytes.Buffer
}

func newCapture() *capture { return &capture{header: http.Header{}, status: http.StatusOK} }

func (c *capture) Header() http.Header         { return c.header }
func (c *capture) WriteHeader(status int)      { c.status = status }
func (c *capture) Write(b []byte) (int, error) { return c.body.Write(b) }

// idempotent runs a POST with an Idempotency-Key at most once. A success or a
// conflict is its final answer; after any other refusal the key is still unused.
func (s *server) idempotent(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := r.Header.Get(idempotencyHeader)
		if r.Method != http.MethodPost || key == "" {
			next.ServeHTTP(w, r)
			return
		}
		key = strings.Trim(key, `"`)
		if !validKey.MatchString(key) {
			s.problemFor(r.Context(), refusal.BadField(idempotencyHeader, "input.bad_idempotency_key")).write(w)
			return
		}
		request := append([]byte(r.URL.RequestURI()+"\n"), canonical(r.Body.(wholeBody).bytes)...)
		reply, replayed, err := s.app.RunIdempotent(r.Context(), caller(r.Context()), key, request, func(ctx context.Context) (app.Reply, bool) {
			c := newCapture()
			next.ServeHTTP(c, r.WithContext(ctx))
			return app.Reply{Status: c.status, Body: c.body.Bytes()}, c.status < http.StatusMultipleChoices || c.status == http.StatusConflict
		})
		switch {
		case errors.Is(err, app.ErrKeyReused):
			newProblem(http.StatusUnprocessableEntity, "key-reused", err.Error()).write(w)
		case err != nil:
			s.problemFor(r.Context(), err).write(w)
		default:
			writeReply(w, reply, replayed)
		}
	})
}

func writeReply(w http.ResponseWriter, reply app.Reply, replayed bool) {
	w.Header().Set("Content-Type", "application/json")
	if reply.Status >= http.StatusBadRequest {
		w.Header().Set("Content-Type", problemType)
	}
	if replayed {
		w.Header().Set("Idempotent-Replayed", "true")
	}
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body)
}

// canonical makes bodies equal that differ only in spacing or in the order of keys.
func canonical(body []byte) []byte {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if !json.Valid(body) || decoder.Decode(&value) != nil {
		return body
	}
	sorted, _ := json.Marshal(value) // What was decoded can be encoded.
	return sorted
}
