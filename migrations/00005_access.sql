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

CREATE TABLE installation (
    only_row      boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    id            uuid NOT NULL DEFAULT gen_random_uuid(), -- Tells its backups from another database's.
    key_check     bytea NOT NULL, -- Tells a daemon that it was started with another secret key.
    public_url    text NOT NULL DEFAULT '', -- As the daemon that started last had it, for the links that commands print.
    backed_up_at  timestamptz, -- The moment that the newest backup shows.
    -- The moment that the restored backup showed. Until an operator resumes, which
    -- clears it, the installation is paused.
    restored_from timestamptz
);
