package web

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"nightbook/internal/app"
)

// once runs act. A form that includes the "once" template is acted on one time
// however often it is sent, and all or nothing: act's writes share a
// transaction, so it must make no network call after the first.
func (s *server) once(v *visit, act handler) error {
	if !v.typed.Has(onceField) || !v.signedIn() {
		return act(v)
	}
	request := []byte(v.r.URL.Path + "?" + v.typed.Encode())
	key := sha256.Sum256(request)
	var actErr error
	stored, _, err := s.app.RunIdempotent(v.ctx, v.who, hex.EncodeToString(key[:]), request, func(keyed context.Context) (app.Reply, bool) {
		plain := v.ctx
		v.ctx = keyed
		actErr = act(v)
		v.ctx = plain
		body, _ := json.Marshal(v.reply)
		return app.Reply{Status: v.reply.Status, Body: body}, actErr == nil
	})
	if err != nil {
		return err
	}
	if stored.Status == 0 {
		return actErr
	}
	return json.Unmarshal(stored.Body, &v.reply) // It may be the answer to the tap before.
}
