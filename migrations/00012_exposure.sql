-- +goose Up

-- The version up to which a property's sales are in sold_rooms, and the one at which its feeds' pace was set.
CREATE TABLE sale_cursors (
    property_id uuid PRIMARY KEY,
    version     bigint NOT NULL DEFAULT 0,
    paced       bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 70);

CREATE TABLE sold_rooms (
    room_id     uuid PRIMARY KEY,
    property_id uuid NOT NULL,
    sold_at     timestamptz NOT NULL, -- Of its latest sale.
    unexamined  datemultirange NOT NULL, -- Sold, and not yet compared with the sites.
    grace_until timestamptz NOT NULL DEFAULT '-infinity' -- Put back once its feeds' pace has been set after it.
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
