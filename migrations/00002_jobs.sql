-- +goose Up

-- When each periodic job is next due, and whether a daemon is running it.
CREATE TABLE jobs (
    name         text PRIMARY KEY,
    schedule     text NOT NULL,
    due_at       timestamptz NOT NULL,
    -- Counts the runs begun. Only the latest may record its outcome.
    run          bigint NOT NULL DEFAULT 0,
    leased_until timestamptz,
    -- Since the last success.
    failures     integer NOT NULL DEFAULT 0,
    succeeded_at timestamptz
);
