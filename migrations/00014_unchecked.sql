-- +goose Up

-- Since when its polls have had events that could not be read. Null after a whole one.
ALTER TABLE connections ADD COLUMN partial_since timestamptz;

-- Room types that a deleted connection has yet to take off sale at Channex.
CREATE TABLE channex_closures (
    connection_id   uuid PRIMARY KEY, -- It no longer exists.
    property_id     uuid NOT NULL REFERENCES properties,
    api_key         bytea NOT NULL, -- Sealed.
    remote_property text NOT NULL,
    setup           json NOT NULL,
    dropped         text[] NOT NULL,
    push_ends_at    timestamptz, -- A push that was in flight may land until then.
    failures        integer NOT NULL DEFAULT 0,
    -- Leasing moves this on, so an attempt whose daemon died simply comes due again.
    due_at          timestamptz NOT NULL DEFAULT nightbook_now()
);
