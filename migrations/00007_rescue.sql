-- +goose Up

-- Plans are never changed, only succeeded, so that a case keeps the terms that
-- held when it opened.
CREATE TABLE rescue_plans (
    id           uuid PRIMARY KEY,
    property_id  uuid, -- Null for the installation's default.
    made_at      timestamptz NOT NULL DEFAULT nightbook_now(),
    mover        text, -- Null sends the property back to the default.
    host_percent integer NOT NULL CHECK (host_percent BETWEEN 0 AND 100)
);
CREATE INDEX rescue_plans_by_property ON rescue_plans (property_id, made_at);

-- What a feed does not say about a stay.
CREATE TABLE stay_facts (
    stay_id     uuid PRIMARY KEY REFERENCES stays,
    property_id uuid NOT NULL,
    arrived     boolean,
    paid        bigint CHECK (paid >= 0)
);

-- The audit trail, notes included.
CREATE TABLE case_log (
    id          uuid PRIMARY KEY,
    case_id     uuid NOT NULL REFERENCES clashes,
    property_id uuid NOT NULL,
    at          timestamptz NOT NULL DEFAULT nightbook_now(),
    actor       text NOT NULL,
    action      text NOT NULL,
    detail      text NOT NULL,
    about       jsonb NOT NULL DEFAULT '{}' -- The values behind the line, so that it can be told in any language.
);
CREATE INDEX case_log_by_case ON case_log (case_id, id);

CREATE TABLE offers (
    id               uuid PRIMARY KEY,
    case_id          uuid NOT NULL REFERENCES clashes,
    property_id      uuid NOT NULL, -- The case's.
    stay_id          uuid NOT NULL REFERENCES stays,
    host_property_id uuid NOT NULL,
    hold_id          uuid NOT NULL REFERENCES stays,
    swap_stay_id     uuid, -- A guest who was moved out of the offered room.
    state            text NOT NULL CHECK (state IN ('open', 'accepted', 'declined', 'withdrawn', 'lapsed', 'undone')),
    decided_by       text NOT NULL DEFAULT '',
    decided_at       timestamptz
);
CREATE INDEX offers_by_case ON offers (case_id);
CREATE UNIQUE INDEX offers_by_hold ON offers (hold_id);
CREATE INDEX offers_open ON offers (id) WHERE state = 'open';
CREATE INDEX offers_by_host ON offers (host_property_id);

CREATE TABLE guest_links (
    case_id     uuid NOT NULL REFERENCES clashes,
    stay_id     uuid NOT NULL REFERENCES stays,
    property_id uuid NOT NULL,
    token       bytea NOT NULL, -- Sealed.
    token_hash  bytea NOT NULL UNIQUE,
    expires_at  timestamptz NOT NULL,
    PRIMARY KEY (case_id, stay_id)
);

-- Where a guest went instead.
CREATE TABLE walks (
    id          uuid PRIMARY KEY,
    case_id     uuid NOT NULL REFERENCES clashes,
    property_id uuid NOT NULL,
    stay_id     uuid NOT NULL REFERENCES stays,
    nights      datemultirange NOT NULL,
    offer_id    uuid REFERENCES offers,
    place       text NOT NULL,
    amount      bigint NOT NULL, -- What the walk itself put in the ledger,
    refund      boolean NOT NULL, -- as a refund or else as a price difference.
    undone      boolean NOT NULL DEFAULT false
);
CREATE INDEX walks_by_case ON walks (case_id, id);

-- Entries are never changed. A negative one corrects an earlier one.
CREATE TABLE ledger (
    id          uuid PRIMARY KEY,
    case_id     uuid NOT NULL REFERENCES clashes,
    property_id uuid NOT NULL,
    at          timestamptz NOT NULL DEFAULT nightbook_now(),
    kind        text NOT NULL CHECK (kind IN ('price_difference', 'transport', 'refund', 'penalty')),
    amount      bigint NOT NULL,
    host_share  bigint NOT NULL,
    currency    text NOT NULL,
    note        text NOT NULL
);
CREATE INDEX ledger_by_case ON ledger (case_id, id);
CREATE INDEX ledger_by_property ON ledger (property_id, at);
