-- +goose Up

CREATE TABLE connections (
    id             uuid PRIMARY KEY,
    property_id    uuid REFERENCES properties, -- Null if it serves the whole installation.
    room_id        uuid, -- Null if the connection serves the whole property.
    kind           text NOT NULL,
    site           text NOT NULL,
    name           text NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT nightbook_now(),
    remote_host    text NOT NULL DEFAULT '', -- Whose budget its polls spend.
    -- When it is next due, or null if there is nothing to poll. Leasing moves
    -- this on, so a poll whose daemon died simply comes due again.
    poll_at        timestamptz,
    leased_at      timestamptz,
    pace           smallint NOT NULL DEFAULT 0, -- Above zero it gets extra polls, the highest first.
    ticket         bigint NOT NULL DEFAULT 0, -- The last one issued.
    applied_ticket bigint NOT NULL DEFAULT 0,
    succeeded_at   timestamptz,
    -- When the last poll that read everything began. It knows of every sale made before.
    read_at        timestamptz,
    failed_at      timestamptz,
    last_error     text NOT NULL DEFAULT '',
    failures       integer NOT NULL DEFAULT 0, -- In a row.
    failing_since  timestamptz,
    quiet_until    timestamptz, -- From the site's Retry-After.
    FOREIGN KEY (property_id, room_id) REFERENCES rooms (property_id, id)
) WITH (fillfactor = 70);
CREATE INDEX connections_by_property ON connections (property_id, id);
CREATE INDEX connections_due ON connections (poll_at) WHERE poll_at IS NOT NULL;
-- Each host's queue for extra polls.
CREATE INDEX connections_paced ON connections (remote_host, pace DESC, greatest(leased_at, succeeded_at)) WHERE pace > 0;

-- The next free moment in each of a remote host's two lanes.
CREATE UNLOGGED TABLE host_budgets (
    host       text PRIMARY KEY,
    routine_at timestamptz NOT NULL,
    urgent_at  timestamptz NOT NULL
);

CREATE TABLE feeds (
    connection_id      uuid PRIMARY KEY REFERENCES connections ON DELETE CASCADE,
    property_id        uuid NOT NULL,
    ignore_blocks      boolean NOT NULL,
    end_is_last_night  boolean NOT NULL,
    memory             json NOT NULL DEFAULT '{}',
    revision           bigint NOT NULL DEFAULT 0, -- Rises when memory or given changes.

    -- The site's feed, which we read.
    import_url         bytea, -- Sealed.
    import_fingerprint bytea CONSTRAINT one_connection_per_link UNIQUE,
    etag               text NOT NULL DEFAULT '',
    last_modified      text NOT NULL DEFAULT '',
    body               bytea, -- What those validators stand for.
    meaning            bytea, -- A digest of the last poll's entries.
    warnings           text[] NOT NULL DEFAULT '{}',
    -- The same meaning needs no deciding until then, at that property version; and if the
    -- decision rested on no other stay, at later ones too, until the property is rearranged.
    settled_version    bigint,
    settled_alone      boolean NOT NULL DEFAULT false,
    settled_until      timestamptz,

    -- Our feed, which the site reads.
    token              bytea NOT NULL, -- Sealed.
    token_hash         bytea NOT NULL UNIQUE,
    given              datemultirange NOT NULL DEFAULT '{}',
    given_at           timestamptz, -- When given last changed.
    -- Given is still what the feed lists until then, at that property version.
    given_version      bigint,
    given_until        timestamptz,
    fetched_at         timestamptz, -- May lag a minute.
    fetch_times        timestamptz[] NOT NULL DEFAULT '{}' -- The last dozen of the present link, oldest first.
) WITH (fillfactor = 70);

-- +goose StatementBegin
CREATE FUNCTION note_fetch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.fetch_times = OLD.fetch_times[cardinality(OLD.fetch_times) - 10:] || NEW.fetched_at;
    RETURN NEW;
END $$;
-- +goose StatementEnd

-- It rides on the write of fetched_at, so it costs none of its own. Fetches within
-- a minute of one another are one visit.
CREATE TRIGGER note_fetch BEFORE UPDATE OF fetched_at ON feeds FOR EACH ROW
    WHEN (NEW.fetched_at >= coalesce(OLD.fetch_times[cardinality(OLD.fetch_times)] + '1 minute', '-infinity'))
    EXECUTE FUNCTION note_fetch();

-- Polls that changed something, kept as evidence.
CREATE TABLE polls (
    connection_id uuid NOT NULL REFERENCES connections ON DELETE CASCADE,
    ticket        bigint NOT NULL,
    property_id   uuid NOT NULL,
    at            timestamptz NOT NULL,
    body          bytea NOT NULL,
    PRIMARY KEY (connection_id, ticket)
);

-- Each change in what a site was given.
CREATE TABLE fetches (
    connection_id uuid NOT NULL REFERENCES connections ON DELETE CASCADE,
    id            uuid NOT NULL,
    property_id   uuid NOT NULL,
    at            timestamptz NOT NULL,
    nights        datemultirange NOT NULL,
    blind         boolean NOT NULL, -- The site could not be read just before.
    PRIMARY KEY (connection_id, id)
);
