-- +goose Up

CREATE TABLE tokens (
    id         uuid PRIMARY KEY,
    hash       bytea NOT NULL UNIQUE,
    role       text NOT NULL CHECK (role IN ('operator', 'support', 'host', 'seller', 'partner')),
    account_id uuid REFERENCES accounts,
    connection_id uuid REFERENCES connections ON DELETE CASCADE,
    name       text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT nightbook_now(),
    CHECK ((role = 'host') = (account_id IS NOT NULL)),
    CHECK ((role = 'partner') = (connection_id IS NOT NULL))
);

CREATE TABLE idempotency_keys (
    caller     text NOT NULL,
    key        text NOT NULL,
    request    bytea NOT NULL, -- A keyed hash of the method, path and body.
    status     integer NOT NULL DEFAULT 0, -- Set before the row is committed.
    reply      bytea, -- Sealed, since it may hold a token or a feed link.
    created_at timestamptz NOT NULL DEFAULT nightbook_now(),
    PRIMARY KEY (caller, key)
);
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (created_at);

CREATE TABLE installation (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    key_check bytea NOT NULL -- Tells a daemon that it was started with another secret key.
);
