-- +goose Up

-- A site that imports no calendar. It has a row in feeds too, whose given is what
-- the host has ticked.
CREATE TABLE manuals (
    connection_id    uuid PRIMARY KEY REFERENCES connections ON DELETE CASCADE,
    property_id      uuid NOT NULL,
    -- Its tasks are right until then, at that property version.
    reviewed_version bigint NOT NULL DEFAULT 0,
    reviewed_until   timestamptz NOT NULL DEFAULT '-infinity'
) WITH (fillfactor = 70);

-- A task's nights never change, so its id names exactly what the host saw.
CREATE TABLE tasks (
    id            uuid PRIMARY KEY,
    connection_id uuid NOT NULL REFERENCES manuals ON DELETE CASCADE,
    property_id   uuid NOT NULL,
    action        text NOT NULL CHECK (action IN ('close', 'reopen')),
    nights        datemultirange NOT NULL,
    state         text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'done', 'merged', 'withdrawn')),
    asked_at      timestamptz NOT NULL, -- Carried over from the task that it replaced.
    told_at       timestamptz NOT NULL, -- When the host was last alerted,
    reminders     integer NOT NULL,     -- and how often since it last gained a night.
    ended_at      timestamptz,
    done_by       text NOT NULL DEFAULT ''
);
CREATE UNIQUE INDEX tasks_one_open ON tasks (connection_id, action) WHERE state = 'open';
CREATE INDEX tasks_by_connection ON tasks (connection_id, id);
CREATE INDEX tasks_by_property ON tasks (property_id, id);

ALTER TABLE properties ADD refuse_unchecked boolean NOT NULL DEFAULT false;

-- The site's last dozen fetches, oldest first.
ALTER TABLE feeds ADD fetch_times timestamptz[] NOT NULL DEFAULT '{}';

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

-- The version up to which a property's sales are in sold_rooms.
CREATE TABLE sale_cursors (
    property_id uuid PRIMARY KEY,
    version     bigint NOT NULL
) WITH (fillfactor = 70);

CREATE TABLE sold_rooms (
    room_id     uuid PRIMARY KEY,
    property_id uuid NOT NULL,
    sold_at     timestamptz NOT NULL, -- Of its latest sale.
    unexamined  datemultirange NOT NULL, -- Sold, and not yet compared with the sites.
    grace_until timestamptz NOT NULL DEFAULT '-infinity'
) WITH (fillfactor = 70);

-- A room's sold nights that a connection is still selling. The row goes when none is left.
CREATE TABLE exposures (
    room_id       uuid NOT NULL REFERENCES sold_rooms ON DELETE CASCADE,
    connection_id uuid NOT NULL REFERENCES connections ON DELETE CASCADE,
    property_id   uuid NOT NULL,
    nights        datemultirange NOT NULL,
    alerted       datemultirange NOT NULL, -- Those that the host has been told of.
    since         timestamptz NOT NULL,
    -- It holds until then, or until what the connection has heard is no longer this.
    until         timestamptz NOT NULL,
    heard         bigint NOT NULL,
    PRIMARY KEY (room_id, connection_id)
);
CREATE INDEX exposures_by_connection ON exposures (connection_id);

-- A number that changes when a connection is told something.
CREATE VIEW hearing AS
SELECT connection_id, revision AS heard, false AS caught_up FROM feeds
UNION ALL
SELECT connection_id, acked, acked = wanted FROM cursors WHERE stream = 'counts';

ALTER TABLE connections
    ADD pace smallint NOT NULL DEFAULT 0, -- Above zero it gets extra polls, the highest first.
    ADD leased_at timestamptz;
