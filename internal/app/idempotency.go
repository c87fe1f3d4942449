package app

import (
	"bytes"
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"nightbook/internal/account"
	"nightbook/internal/infra/prune"
	"nightbook/master"
	"nightbook/master/refusal"
)

// ErrKeyReused says that an idempotency key has been used for another request.
var ErrKeyReused = errors.New("this Idempotency-Key was used for a different request; send a new key for each new request")

// PruneIdempotencyKeys selects the keys whose requests will no longer be repeated.
var PruneIdempotencyKeys = prune.Rule{Table: "idempotency_keys", Life: 2 * prune.Day, Where: `created_at < cutoff`}

// Reply is a request's answer, as it is stored for repeats.
type Reply struct {
	Status int
	Body   []byte
}

// keyedRequest is a request with an idempotency key. Its transaction begins at its
// first write, so that it can look at the sites beforehand, and stays open until
// the reply can be stored in it.
type keyedRequest struct {
	caller, key string
	request     []byte
	tx          pgx.Tx
	repeat      bool
}

type keyedKey struct{}

func keyedIn(ctx context.Context) *keyedRequest {
	k, _ := ctx.Value(keyedKey{}).(*keyedRequest)
	return k
}

// begin claims the key. A repeat that arrives meanwhile waits here for the first
// request's commit.
func (k *keyedRequest) begin(ctx context.Context, pool *pgxpool.Pool) error {
	if k.tx == nil {
		tx, err := pool.Begin(ctx)
		if err != nil {
			return err
		}
		tag, err := tx.Exec(ctx, `INSERT INTO idempotency_keys (caller, key, request) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
			k.caller, k.key, k.request)
		if err != nil {
			return errors.Join(err, tx.Rollback(ctx))
		}
		k.tx, k.repeat = tx, tag.RowsAffected() == 0
	}
	if k.repeat {
		return refusal.New(refusal.Conflict, "input.idempotency_key_used") // RunIdempotent answers with the first reply instead.
	}
	return nil
}

// RunIdempotent runs a request at most once for the caller's key, and answers a repeat
// with the first reply. That reply is stored in the request's own transaction,
// if run says to keep it; otherwise the key stays unused and nothing is written.
func (a *App) RunIdempotent(ctx context.Context, who account.Token, key string, request []byte,
	run func(context.Context) (reply Reply, keep bool),
) (reply Reply, replayed bool, err error) {
	k := &keyedRequest{caller: who.Caller(), key: key, request: a.box.Fingerprint(request)}
	if reply, err = a.storedReply(ctx, a.pool, k); !errors.Is(err, pgx.ErrNoRows) {
		return reply, true, err
	}
	defer func() {
		if k.tx != nil {
			_ = k.tx.Rollback(context.WithoutCancel(ctx)) // Does nothing after a commit.
		}
	}()
	reply, keep := run(context.WithValue(ctx, keyedKey{}, k))
	if !keep && !k.repeat {
		return reply, false, nil
	}
	err = k.begin(ctx, a.pool)
	if k.repeat {
		reply, err = a.storedReply(ctx, k.tx, k)
		return reply, true, err
	}
	if err != nil {
		return Reply{}, false, err
	}
	_, err = k.tx.Exec(ctx, `UPDATE idempotency_keys SET status = $3, reply = $4 WHERE caller = $1 AND key = $2`,
		k.caller, k.key, reply.Status, a.box.Seal(reply.Body))
	if err != nil {
		return Reply{}, false, err
	}
	return reply, false, k.tx.Commit(ctx)
}

func (a *App) storedReply(ctx context.Context, q master.Querier, k *keyedRequest) (Reply, error) {
	var reply Reply
	var request, sealed []byte
	err := q.QueryRow(ctx, `SELECT request, status, reply FROM idempotency_keys WHERE caller = $1 AND key = $2`, k.caller, k.key).
		Scan(&request, &reply.Status, &sealed)
	if err != nil {
		return reply, err
	}
	if !bytes.Equal(request, k.request) {
		return reply, ErrKeyReused
	}
	reply.Body, err = a.box.Open(sealed)
	return reply, err
}
