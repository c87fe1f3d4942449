-- +goose Up

-- A connection that we push to.
CREATE TABLE pushers (
    connection_id uuid PRIMARY KEY REFERENCES connections ON DELETE CASCADE,
    lease         bigint NOT NULL DEFAULT 0, -- Rises with each holder.
    lease_until   timestamptz,
    paused        text NOT NULL DEFAULT '', -- Why, if it is.
    markup        integer NOT NULL DEFAULT 0, -- In hundredths of a per cent.
    max_units     integer NOT NULL DEFAULT 0, -- Zero is no cap.
    keep_last     boolean NOT NULL DEFAULT false,
    compare_at    timestamptz,
    compared_at   timestamptz
) WITH (fillfactor = 70);

-- One kind of news for one connection. Each fails and waits by itself.
CREATE TABLE streams (
    connection_id uuid NOT NULL REFERENCES pushers ON DELETE CASCADE,
    stream        text NOT NULL CHECK (stream IN ('counts', 'rates', 'stays')),
    property_id   uuid, -- The connection's.
    not_before    timestamptz NOT NULL DEFAULT '-infinity',
    sent_at       timestamptz,
    failures      integer NOT NULL DEFAULT 0,
    failing_since timestamptz,
    failed_at     timestamptz,
    last_error    text NOT NULL DEFAULT '',
    stuck         boolean NOT NULL DEFAULT false, -- The host has been told.
    PRIMARY KEY (connection_id, stream)
) WITH (fillfactor = 70);
CREATE INDEX streams_by_property ON streams (property_id);

-- The outbox is state: the version that a stream has acknowledged, and the one
-- that its property has reached. There is no foreign key, so that a booking never
-- waits on a connection's rows, nor fails because they have just been deleted.
CREATE TABLE cursors (
    connection_id uuid NOT NULL,
    stream        text NOT NULL,
    property_id   uuid NOT NULL,
    acked         bigint NOT NULL DEFAULT 0,
    wanted        bigint NOT NULL,
    changed_at    timestamptz NOT NULL,
    waiting_since timestamptz, -- Null when acked has caught up.
    failed_at     timestamptz, -- Sends a subscription's failing property to the back.
    PRIMARY KEY (connection_id, stream, property_id)
) WITH (fillfactor = 70);
CREATE INDEX cursors_waiting ON cursors (connection_id) WHERE waiting_since IS NOT NULL;
CREATE INDEX cursors_of_events ON cursors (property_id) WHERE stream = 'stays';

-- Nights to send although they have not changed.
CREATE TABLE redos (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    connection_id uuid NOT NULL,
    stream        text NOT NULL,
    property_id   uuid NOT NULL,
    room_id       uuid, -- Null means every night of every room.
    nights        datemultirange NOT NULL DEFAULT '{}',
    refusal       text NOT NULL DEFAULT '', -- What the partner said, if it refused them.
    created_at    timestamptz NOT NULL DEFAULT nightbook_now(),
    due_at        timestamptz NOT NULL DEFAULT nightbook_now(),
    FOREIGN KEY (connection_id, stream) REFERENCES streams ON DELETE CASCADE
);
CREATE INDEX redos_by_connection ON redos (connection_id, stream, property_id);

-- What could be sent now. Prices wait for a quiet second, or fifteen busy ones, so
-- that a burst of edits leaves as one.
CREATE VIEW due_pushes AS
SELECT w.* FROM (
    SELECT connection_id, stream, property_id,
        CASE stream WHEN 'rates' THEN least(changed_at + '1s', waiting_since + '15s') ELSE waiting_since END AS ready_at,
        false AS bulk
    FROM cursors WHERE waiting_since IS NOT NULL
    UNION ALL
    SELECT connection_id, stream, property_id, due_at, room_id IS NULL FROM redos) w
JOIN streams s USING (connection_id, stream)
WHERE w.ready_at <= nightbook_now() AND s.not_before <= nightbook_now();

-- +goose StatementBegin
CREATE FUNCTION follow_version() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- Looking first costs far less than an INSERT of nothing.
    IF EXISTS (SELECT FROM streams WHERE property_id = NEW.id OR property_id IS NULL) THEN
        INSERT INTO cursors AS c (connection_id, stream, property_id, wanted, changed_at, waiting_since)
        SELECT connection_id, stream, NEW.id, NEW.version, nightbook_now(), nightbook_now()
        FROM streams WHERE property_id = NEW.id OR property_id IS NULL
        ON CONFLICT (connection_id, stream, property_id) DO UPDATE SET wanted = excluded.wanted, changed_at = excluded.changed_at,
            waiting_since = coalesce(c.waiting_since, excluded.waiting_since);
        NOTIFY nightbook_push;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- So every write to a calendar and its place in the outbox share a commit, and the
-- calendar need not know who is listening.
CREATE TRIGGER follow_version AFTER UPDATE OF version ON properties FOR EACH ROW EXECUTE FUNCTION follow_version();

-- Our own partner API.
CREATE TABLE partners (
    connection_id    uuid PRIMARY KEY REFERENCES connections ON DELETE CASCADE,
    app              text UNIQUE, -- The booking app, for a subscription.
    callback_url     bytea, -- Sealed, as are the secrets.
    secret           bytea NOT NULL,
    old_secret       bytea,
    old_secret_until timestamptz
);

CREATE TABLE partner_bookings (
    connection_id uuid NOT NULL REFERENCES partners ON DELETE CASCADE,
    ref           text NOT NULL,
    property_id   uuid NOT NULL,
    version       bigint NOT NULL,
    has_guest     boolean NOT NULL, -- The partner's last word on the stay gave one.
    PRIMARY KEY (connection_id, ref)
);

-- The highest version that a partner has sent for each field of a night.
CREATE TABLE partner_nights (
    connection_id uuid NOT NULL REFERENCES partners ON DELETE CASCADE,
    room_id       uuid NOT NULL,
    night         date NOT NULL,
    property_id   uuid NOT NULL,
    versions      bigint[] NOT NULL, -- Of units, price, closed and min_stay; -1 if never sent.
    PRIMARY KEY (connection_id, room_id, night)
);

-- The one connection that may set a room's units.
CREATE TABLE capacity_owners (
    room_id       uuid PRIMARY KEY,
    property_id   uuid NOT NULL,
    connection_id uuid NOT NULL REFERENCES partners ON DELETE CASCADE
);

CREATE TABLE channex_connections (
    connection_id   uuid PRIMARY KEY REFERENCES connections ON DELETE CASCADE,
    property_id     uuid NOT NULL,
    api_key         bytea NOT NULL, -- Sealed.
    key_fingerprint bytea NOT NULL,
    remote_property text NOT NULL CONSTRAINT one_connection_per_remote_property UNIQUE,
    setup           json NOT NULL, -- The mapping, and what Channex said of the property.
    hook_secret     bytea NOT NULL, -- Sealed.
    hook_id         text, -- Empty if Channex refused one; null until we have asked.
    prompted        boolean NOT NULL DEFAULT false,
    drained_at      timestamptz, -- Every revision made before this has been taken in.
    dropped         text[] NOT NULL DEFAULT '{}', -- Room types no longer mapped, and still to be closed.
    sent_until      date, -- The end of the nights that Channex has had.
    tasks           text[] NOT NULL DEFAULT '{}' -- The latest task ids, newest first.
);
CREATE INDEX channex_by_key ON channex_connections (key_fingerprint);

CREATE TABLE channex_bookings (
    connection_id uuid NOT NULL REFERENCES channex_connections ON DELETE CASCADE,
    booking_id    text NOT NULL,
    property_id   uuid NOT NULL,
    revisions     text[] NOT NULL, -- All that have been seen.
    booking       json NOT NULL, -- The newest, without card data.
    rooms         integer NOT NULL, -- The most that any revision had.
    unmapped      boolean NOT NULL,
    PRIMARY KEY (connection_id, booking_id)
);
