-- +goose Up

-- Where messages go. A destination is leased, fails and waits as a whole, so that
-- its messages keep their order.
CREATE TABLE destinations (
    id           uuid PRIMARY KEY,
    account_id   uuid REFERENCES accounts, -- Null if it is the installation's.
    kind         text NOT NULL CHECK (kind IN ('email', 'ntfy', 'webhook')),
    label        text NOT NULL, -- The mail address, or the URL's host.
    target       bytea NOT NULL, -- The address or URL. Sealed.
    credential   bytea NOT NULL, -- The ntfy token or signing secret. Sealed.
    bookings     boolean NOT NULL,
    language     text NOT NULL DEFAULT 'en', -- Of its messages.
    created_at   timestamptz NOT NULL DEFAULT nightbook_now(),
    lease        bigint NOT NULL DEFAULT 0, -- Rises with each holder.
    leased_until timestamptz NOT NULL DEFAULT '-infinity',
    not_before   timestamptz NOT NULL DEFAULT '-infinity',
    failures     integer NOT NULL DEFAULT 0, -- In a row.
    failed_at    timestamptz,
    last_error   text NOT NULL DEFAULT '',
    delivered_at timestamptz
);
CREATE INDEX destinations_by_account ON destinations (account_id, id);

CREATE TABLE deliveries (
    position       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id             uuid NOT NULL DEFAULT gen_random_uuid(), -- The same on every attempt.
    destination_id uuid NOT NULL REFERENCES destinations ON DELETE CASCADE,
    message        json NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT nightbook_now(),
    refusals       integer NOT NULL DEFAULT 0,
    done_at        timestamptz -- Delivered, or given up.
);
CREATE INDEX deliveries_waiting ON deliveries (destination_id, position) WHERE done_at IS NULL;

-- Problems of one kind and site that one audience hears of together.
CREATE TABLE incidents (
    id           uuid PRIMARY KEY,
    account_id   uuid, -- The audience; null is the installation.
    kind         text NOT NULL,
    site         text NOT NULL,
    opened_at    timestamptz NOT NULL DEFAULT nightbook_now(),
    announced_at timestamptz
);
CREATE INDEX incidents_by_kind ON incidents (account_id, kind, site);

CREATE TABLE incident_problems (
    incident_id uuid NOT NULL REFERENCES incidents ON DELETE CASCADE,
    problem_id  uuid NOT NULL, -- An alert or a case.
    ended       boolean NOT NULL DEFAULT false,
    PRIMARY KEY (incident_id, problem_id)
);
CREATE INDEX incident_problems_by_problem ON incident_problems (problem_id);

-- The version up to which a property's bookings have been announced.
CREATE TABLE booking_cursors (
    property_id uuid PRIMARY KEY,
    version     bigint NOT NULL
);
